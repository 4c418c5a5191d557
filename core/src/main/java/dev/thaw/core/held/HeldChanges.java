package dev.thaw.core.held;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.core.Stored;
import dev.thaw.core.log.RowChange;
import dev.thaw.core.log.RowJson;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Hold} as it is in the dead-letter topic.
 *
 * @param id its offset there
 * @param rows JSON lines, each with an {@code identity} and its row {@code before} and {@code after}; empty unless the hold is listed
 */
public record HeldChanges(long id, Hold hold, String rows) {

    public static String line(Table table, RowChange change) {
        ObjectNode json = Stored.JSON.createObjectNode();
        ArrayNode identity = json.putArray("identity");
        change.identity().values().forEach(value -> identity.add(value == null ? null : Values.text(value)));
        json.set("before", RowJson.write(table, change.before()));
        json.set("after", RowJson.write(table, change.after()));
        return json + "\n";
    }

    public List<RowChange> changes(Table table) {
        try (MappingIterator<JsonNode> lines =
                Stored.JSON.readerFor(JsonNode.class).readValues(rows)) {
            return lines.readAll().stream()
                    .map(line -> {
                        Identity identity =
                                new Identity(IntStream.range(0, table.identity().size())
                                        .<@Nullable Object>mapToObj(i -> RowJson.value(
                                                table.identityColumns().get(i),
                                                line.get("identity").path(i)))
                                        .toList());
                        return new RowChange(
                                identity,
                                RowJson.read(table, line.get("before")),
                                RowJson.read(table, line.get("after")));
                    })
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String cause() {
        return hold.cause();
    }

    public boolean isListed() {
        return hold.extent() == Hold.Extent.LISTED;
    }
}
