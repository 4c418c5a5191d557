package dev.thaw.sandbox.snowflake.catalog;

import dev.thaw.sandbox.snowflake.syntax.Definition.ColumnDefinition;
import dev.thaw.sandbox.snowflake.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table.
 *
 * @param id its name in DuckDB, which ignores case and so cannot be given the real one
 */
public record Column(
        String id,
        String name,
        DataType type,
        boolean nullable,
        @Nullable String defaultValue,
        @Nullable String comment) {
    public static Column of(ColumnDefinition it) {
        return new Column(Table.newId("c"), it.name(), it.type(), it.nullable(), it.defaultValue(), it.comment());
    }

    public Column withName(String newName) {
        return new Column(id, newName, type, nullable, defaultValue, comment);
    }

    public Column withType(DataType newType) {
        return new Column(id, name, newType, nullable, defaultValue, comment);
    }

    public Column withNullable(boolean allowed) {
        return new Column(id, name, type, allowed, defaultValue, comment);
    }
}
