package dev.thaw.protocol.deadletter;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.json.Json;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A row as a JSON object of exact texts. Unlike Avro, it also holds values that do not fit their columns. */
final class RowJson {

    private RowJson() {}

    static JsonNode write(Table table, @Nullable Row row) {
        if (row == null) {
            return Json.MAPPER.nullNode();
        }
        ObjectNode json = Json.MAPPER.createObjectNode();
        for (int i = 0; i < table.columns().size(); i++) {
            Object value = row.get(i);
            json.put(table.columns().get(i).sourceName(), value == null ? null : Values.text(value));
        }
        return json;
    }

    /** A column that was added since has its default. */
    static @Nullable Row read(Table table, JsonNode json) {
        if (json.isNull()) {
            return null;
        }
        ObjectNode rest = json.deepCopy();
        List<@Nullable Object> values = new ArrayList<>();
        table.columns().forEach(column -> values.add(take(column, rest)));
        return new Row(values);
    }

    static @Nullable Object value(Column column, JsonNode text) {
        return text.isTextual() ? column.sourceType().fromText(text.asText()) : null;
    }

    /** A name may have been used again. Fields and columns are both in order of age, so each column takes the first that fits. */
    private static @Nullable Object take(Column column, ObjectNode rest) {
        Optional<String> name = rest.propertyStream()
                .map(Map.Entry::getKey)
                .filter(key -> key.equals(column.sourceName())
                        || column.lineage().formerSourceNames().contains(key))
                .findFirst();
        return name.isPresent() ? value(column, rest.remove(name.get())) : column.fill();
    }
}
