package dev.thaw.core.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.core.Stored;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Values;
import org.jspecify.annotations.Nullable;

/** A row as a JSON object of exact texts. Unlike Avro, it also holds values that do not fit their columns. */
public final class RowJson {

    private RowJson() {}

    public static JsonNode write(Table table, @Nullable Row row) {
        if (row == null) {
            return Stored.JSON.nullNode();
        }
        ObjectNode json = Stored.JSON.createObjectNode();
        for (int i = 0; i < table.columns().size(); i++) {
            Object value = row.get(i);
            json.put(table.columns().get(i).sourceName(), value == null ? null : Values.text(value));
        }
        return json;
    }

    /** A column that was added since is NULL. */
    public static @Nullable Row read(Table table, JsonNode json) {
        return json.isNull()
                ? null
                : new Row(table.columns().stream()
                        .<@Nullable Object>map(column -> value(column, json.path(column.sourceName())))
                        .toList());
    }

    public static @Nullable Object value(Column column, JsonNode text) {
        return text.isTextual() ? Values.fromText(column.sourceType(), text.asText()) : null;
    }
}
