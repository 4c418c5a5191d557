package dev.thaw.core.log;

import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import org.jspecify.annotations.Nullable;

/** An identity's row at the start and at the end of a window. Null stands for no row. */
public record RowChange(
        Identity identity, @Nullable Row before, @Nullable Row after) {}
