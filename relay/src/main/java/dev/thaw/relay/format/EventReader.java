package dev.thaw.relay.format;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.relay.format.Event.Operation;
import dev.thaw.relay.format.PayloadReader.Payload;
import dev.thaw.snowflake.KafkaConnectorTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Tells a plain row, Debezium's envelope, a row that Debezium has flattened and a tombstone apart. */
final class EventReader {
    private static final String DELETED = "__deleted";
    private static final String OPERATION = "__op";
    private static final List<String> ENVELOPE = List.of("op", "before", "after", "source");

    /** What {@code ExtractNewRecordState} can add to a row. */
    private static final Pattern ADDED = Pattern.compile(
            "__(deleted|op|table|db|schema|name|connector|version|snapshot|sequence|lsn|txId|xmin|file|pos|row|gtid|server_id|change_lsn|commit_lsn|ts_[mun]s|(source|transaction)_\\w+)");

    private final FieldNames names;
    private final boolean debezium;
    private final boolean hasContent;

    /** Snowflake's connector adds a row for a tombstone too. */
    private final boolean keepsTombstones;

    /** A table that has a column for the mark of a delete keeps its deleted rows, as it did under its earlier loader. */
    private final boolean keepsDeleted;

    EventReader(Table table, TopicConfig.Format format, FieldNames names, ConnectorShape shape) {
        this.names = names;
        this.debezium = format == TopicConfig.Format.DEBEZIUM;
        this.hasContent = shape.hasContent();
        this.keepsTombstones = shape.hasMetadata() && table.appendOnly() && !debezium;
        this.keepsDeleted = names.isColumn(DELETED);
    }

    Event read(Payload payload, ConsumerRecord<byte[], byte[]> record) {
        Object tree = payload.tree();
        if (hasContent) {
            return plain(Map.of(KafkaConnectorTable.CONTENT, requireNonNullElse(tree, Map.of())));
        } else if (tree == null && (record.value() == null || debezium || payload.indirect())) {
            return tombstone(record);
        }
        Map<?, ?> fields = fields(tree, "the value");
        if (debezium && isEnvelope(fields)) {
            return envelope(fields, payload);
        }
        return debezium || fields.containsKey(DELETED) || fields.containsKey(OPERATION)
                ? flattened(fields, payload)
                : plain(fields);
    }

    private static Event plain(Map<?, ?> fields) {
        return new Event(Operation.UPSERT, Map.of(), fields, Dialect.PLAIN);
    }

    private Event tombstone(ConsumerRecord<byte[], byte[]> record) {
        if (keepsTombstones && !keepsDeleted) {
            return plain(Map.of());
        }
        // Without a key it only repeats the delete before it, since no topic with such records is compacted.
        boolean saysNothing = keepsDeleted || (debezium && record.key() == null);
        return new Event(
                saysNothing ? Operation.NONE : Operation.TOMBSTONE,
                Map.of(),
                Map.of(),
                debezium ? Dialect.DEBEZIUM : Dialect.PLAIN);
    }

    /** A flat row may have columns with the envelope's names. */
    private boolean isEnvelope(Map<?, ?> fields) {
        return fields.get("op") instanceof String
                && ENVELOPE.stream().anyMatch(name -> fields.containsKey(name) && !names.isColumn(name));
    }

    private static Event envelope(Map<?, ?> envelope, Payload payload) {
        Dialect dialect = Dialect.ofDebezium(
                payload, envelope.get("source") instanceof Map<?, ?> source ? source.get("connector") : null);
        Map<?, ?> before = envelope.get("before") == null ? Map.of() : fields(envelope.get("before"), "`before`");
        return switch (String.valueOf(envelope.get("op"))) {
            case "c", "r" -> new Event(Operation.INSERT, Map.of(), fields(envelope.get("after"), "`after`"), dialect);
            case "u" -> new Event(Operation.UPDATE, before, fields(envelope.get("after"), "`after`"), dialect);
            case "d" -> new Event(Operation.DELETE, before, Map.of(), dialect);
            case "m" -> new Event(Operation.NONE, Map.of(), Map.of(), dialect);
            case "t" ->
                throw new UnfitException("it is a truncate, which Thaw does not carry out: empty the table yourself");
            default ->
                throw new UnfitException(
                        "it is not Debezium's envelope, whose `op` is c, r, u or d. If `op` is a field of the row, give it a column");
        };
    }

    private Event flattened(Map<?, ?> fields, Payload payload) {
        Map<?, ?> row = new LinkedHashMap<>(fields);
        row.keySet()
                .removeIf(key -> key instanceof String name
                        && name.startsWith("__")
                        && ADDED.matcher(name).matches()
                        && !names.isColumn(name));
        Dialect dialect = Dialect.ofDebezium(payload, fields.get("__source_connector"));
        return !keepsDeleted && isDelete(fields)
                ? new Event(Operation.DELETE, row, Map.of(), dialect)
                : new Event(Operation.UPSERT, Map.of(), row, dialect);
    }

    private boolean isDelete(Map<?, ?> fields) {
        Object mark = fields.get(DELETED);
        if (mark == null) {
            return "d".equals(fields.get(OPERATION)) && !names.isColumn(OPERATION);
        } else if (ColumnReaders.truth(mark) instanceof Boolean deleted) {
            return deleted;
        }
        throw new UnfitException(
                "the field " + DELETED + " is neither true nor false. Have the producer send one of them");
    }

    private static Map<?, ?> fields(@Nullable Object tree, String what) {
        if (tree instanceof Map<?, ?> fields) {
            return fields;
        }
        throw new UnfitException(what + " is not an object with fields. Have the producer send one");
    }
}
