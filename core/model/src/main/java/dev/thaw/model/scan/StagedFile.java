package dev.thaw.model.scan;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.RowIdType;

/** A Parquet file that Snowflake has unloaded. */
public record StagedFile(String name, long rows) {
    /** What the files call the column at this place of the definition. */
    public static String columnName(int index) {
        return "C" + index;
    }

    /** Whether the files have the column. */
    public static boolean has(Column column) {
        return !column.lineage().dropped() && !(column.sourceType() instanceof RowIdType);
    }
}
