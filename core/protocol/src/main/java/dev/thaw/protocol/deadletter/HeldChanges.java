package dev.thaw.protocol.deadletter;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.json.Json;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.Values;
import dev.thaw.model.version.RowChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Hold} as it is in the dead-letter topic.
 *
 * @param id its offset there
 * @param rows JSON lines, each with an {@code identity} and its row {@code before} and {@code after}; empty unless the hold is listed
 */
public record HeldChanges(long id, Hold hold, String rows) {

    public static String line(Table table, RowChange change) {
        ObjectNode json = Json.MAPPER.createObjectNode();
        ArrayNode identity = json.putArray("identity");
        change.identity().values().forEach(value -> identity.add(value == null ? null : Values.text(value)));
        json.set("before", RowJson.write(table, change.before()));
        json.set("after", RowJson.write(table, change.after()));
        return json + "\n";
    }

    public List<RowChange> changes(Table table) {
        try (MappingIterator<JsonNode> lines =
                Json.MAPPER.readerFor(JsonNode.class).readValues(rows)) {
            return lines.readAll().stream().map(line -> change(table, line)).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static RowChange change(Table table, JsonNode line) {
        List<@Nullable Object> identity = new ArrayList<>();
        for (Column column : table.identityColumns()) {
            identity.add(RowJson.value(column, line.get("identity").path(identity.size())));
        }
        Row before = RowJson.read(table, line.get("before"));
        return new RowChange(new Identity(identity), before, RowJson.read(table, line.get("after")));
    }

    public String cause() {
        return hold.cause();
    }

    public boolean isListed() {
        return hold.extent() == Hold.Extent.LISTED;
    }
}
