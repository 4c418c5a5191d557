package dev.thaw.relay.handover;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.table.UnfitException;
import dev.thaw.json.Json;
import dev.thaw.model.Formats;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.ColumnDefault;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.Values;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Version;
import dev.thaw.snowflake.KafkaConnectorTable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Converts a few records as the relay would, to set them beside the rows that the earlier reader loaded. */
public record RowSamples(
        Table table, TopicFeed feed, Function<ConsumerRecord<byte[], byte[]>, List<Change>> converter) {
    private static final int SHOWN = 60;

    /**
     * The row that a record writes, if any, with NULL where that has the time of its loading.
     *
     * @throws UnfitException if the relay would dead-letter it
     */
    Optional<Row> of(ConsumerRecord<byte[], byte[]> record) {
        return converter.apply(record).stream()
                .flatMap(change -> Stream.ofNullable(
                        change.completed(table, Version.live(0, 0)).after()))
                .findFirst()
                .map(this::timeless);
    }

    private Row timeless(Row row) {
        Row left = row;
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            String sql = feed.defaults().get(column.sourceName());
            if (sql != null && new ColumnDefault(column, sql).isNow()) {
                left = table.keepsOffsetOf(i) ? left.with(i, null).with(i + 1, null) : left.with(i, null);
            }
        }
        return left;
    }

    /** Each loader puts other facts there. */
    Row withoutMetadata(Row row) {
        return table.columns().stream()
                .filter(RowSamples::isMetadata)
                .findFirst()
                .map(column -> row.with(table.columns().indexOf(column), null))
                .orElse(row);
    }

    private static boolean isMetadata(Column column) {
        return column.sourceName().equals(KafkaConnectorTable.METADATA);
    }

    /** How the relay's row for a record differs from the one that the connector loaded, if it does. */
    Optional<String> difference(ConsumerRecord<byte[], byte[]> record, Row loaded) {
        String place = record.topic() + "-" + record.partition() + "@" + record.offset();
        try {
            Row theirs = timeless(loaded);
            return of(record)
                    .flatMap(ours -> table.comparedColumns().stream()
                            .flatMap(column -> difference(column, place, theirs, ours).stream())
                            .findFirst());
        } catch (UnfitException e) {
            return Optional.of(
                    "It would dead-letter " + place + ", which the connector loaded: " + e.getMessage() + ".");
        }
    }

    private Optional<String> difference(Column column, String place, Row loaded, Row converted) {
        Object theirs = loaded.get(table.columns().indexOf(column));
        Object ours = converted.get(table.columns().indexOf(column));
        if (!isMetadata(column)) {
            return column.same(theirs, ours)
                    ? Optional.empty()
                    : Optional.of(describe(column.sourceName(), place, text(column, theirs), text(column, ours)));
        }
        // The connector's settings decide which fields it has, and only these two are converted.
        JsonNode their = tree(text(column, theirs));
        JsonNode our = tree(text(column, ours));
        return Stream.of("key", "headers")
                .filter(field -> their.has(field) && !their.get(field).equals(our.get(field)))
                .map(field -> describe(
                        column.sourceName() + ":" + field,
                        place,
                        their.get(field).toString(),
                        our.has(field) ? our.get(field).toString() : "nothing"))
                .findFirst();
    }

    private static String text(Column column, @Nullable Object value) {
        return value == null ? "NULL" : Values.text(column.sourceType().normalize(value));
    }

    private static JsonNode tree(String json) {
        try {
            return Json.MAPPER.readTree(json);
        } catch (JsonProcessingException e) {
            return Json.MAPPER.missingNode();
        }
    }

    private static String describe(String what, String place, String theirs, String ours) {
        int from = Math.max(0, Arrays.mismatch(theirs.toCharArray(), ours.toCharArray()) - SHOWN / 2);
        Function<String, String> excerpt =
                text -> (from > 0 ? "..." : "") + Formats.excerpt(text.substring(from), SHOWN);
        return "The connector loaded " + what + " of " + place + " as " + excerpt.apply(theirs)
                + ", and the relay would store " + excerpt.apply(ours) + ".";
    }
}
