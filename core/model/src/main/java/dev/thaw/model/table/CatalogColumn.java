package dev.thaw.model.table;

import dev.thaw.model.type.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * A column as Snowflake describes it. The type is text, since it may be one that Thaw cannot move.
 *
 * @param byDefault the SQL by which Snowflake fills it in an insert that leaves it out
 */
public record CatalogColumn(
        String name,
        String type,
        boolean nullable,
        boolean primaryKey,
        @Nullable String byDefault,
        String comment) {
    public static CatalogColumn of(String name, String type, boolean nullable) {
        return new CatalogColumn(name, type, nullable, false, null, "");
    }

    /** Whether both warehouses agree on which of its values are equal. */
    public boolean comparesAlike() {
        return ColumnType.parse(type).filter(ColumnType::comparesAlike).isPresent() && !type.contains(" COLLATE ");
    }
}
