package dev.thaw.model.version;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import org.jspecify.annotations.Nullable;

/** An identity's row at the start and at the end of a window. Null stands for no row. */
public record RowChange(
        Identity identity, @Nullable Row before, @Nullable Row after) {
    /** See {@link Table#label}. */
    public String label(Table table) {
        return table.label(identity, after == null ? before : after);
    }
}
