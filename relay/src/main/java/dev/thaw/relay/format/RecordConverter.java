package dev.thaw.relay.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.type.Binary;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Version;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.protocol.wire.SchemaRegistry.AvroSchema;
import dev.thaw.relay.format.PayloadReader.Payload;
import dev.thaw.snowflake.KafkaConnectorTable;
import java.time.Clock;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Says what a record of the user's topic does to the table. Not safe for several threads. */
public final class RecordConverter {
    /** What Debezium sends for a large value that PostgreSQL left out of its log. */
    private static final String UNAVAILABLE = "__debezium_unavailable_value";

    private final Table table;
    private final PayloadReader payloads;
    private final RowMapper rows;
    private final CurrentRows current;
    private final Clock clock;
    private final boolean debezium;
    private final boolean hasMetadata;
    private final boolean hasContent;
    private final Map<String, String> spellings = new TreeMap<>();
    private boolean indirect;

    /**
     * @param registry see {@link PayloadReader}
     * @param stored what earlier runs have learnt about the topic's records
     */
    public RecordConverter(
            Table table,
            TopicFeed feed,
            Function<Object, Optional<AvroSchema>> registry,
            RelayProgress.Layout stored,
            CurrentRows current,
            Clock clock) {
        this.current = current;
        this.spellings.putAll(stored.fields());
        this.indirect = stored.indirect();
        this.table = table;
        this.clock = clock;
        this.payloads = new PayloadReader(feed.topic().format(), registry, clock);
        this.rows = new RowMapper(table, feed, spellings);
        this.hasMetadata = new ConnectorShape(table).hasMetadata();
        this.hasContent = new ConnectorShape(table).hasContent();
        this.debezium = feed.topic().format() == TopicConfig.Format.DEBEZIUM && !hasContent;
    }

    /** For a table that has a feed. The decoder tells a missing schema from a registry that is the wrong one. */
    public static RecordConverter of(
            TableControl control,
            ChangeDecoder decoder,
            SchemaRegistry registry,
            RelayProgress.Layout stored,
            CurrentRows current,
            Clock clock) {
        return new RecordConverter(
                control.table(),
                requireNonNull(control.defined().feed()),
                id -> decoder.lookUp(id).flatMap(text -> registry.resolve(id)),
                stored,
                current,
                clock);
    }

    /**
     * The changes, each to one key and in order.
     *
     * @throws UnfitException if the record cannot be stored exactly. An outage throws something else
     */
    public List<Change> changes(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null && debezium) {
            // A tombstone only repeats the delete before it.
            return List.of();
        } else if (record.value() == null && !hasContent) {
            throw new UnfitException("it has no value, and only Debezium's envelope can delete a row");
        }
        Payload payload = record.value() == null ? new Payload(null, false, false) : payloads.read(record);
        indirect |= payload.indirect();
        List<Change> changes = debezium
                ? ofEnvelope(record, payload)
                : List.of(new Change(
                        null,
                        row(
                                record,
                                hasContent
                                        ? Collections.singletonMap(KafkaConnectorTable.CONTENT, payload.tree())
                                        : fields(payload.tree(), "the value"),
                                FieldValues.PLAIN)));
        changes.forEach(change -> change.completed(table, Version.live(0, 0)));
        return changes;
    }

    private List<Change> ofEnvelope(ConsumerRecord<byte[], byte[]> record, Payload payload) {
        if (payload.tree() == null) {
            return List.of();
        }
        Map<?, ?> envelope = fields(payload.tree(), "the value");
        FieldValues reader = reader(payload);
        String operation = String.valueOf(envelope.get("op"));
        if (operation.matches("[ud]")) {
            table.requireChangeable();
        }
        return switch (operation) {
            case "c", "r" -> List.of(new Change(null, after(record, envelope, reader)));
            case "u" ->
                update(
                        envelope.get("before") == null ? null : before(envelope, reader),
                        after(record, envelope, reader));
            case "d" -> List.of(new Change(before(envelope, reader), null));
            case "m" -> List.of();
            case "t" ->
                throw new UnfitException("it is a truncate, which Thaw does not carry out: empty the table yourself");
            default -> throw new UnfitException("it is not Debezium's envelope, with `op`, `before` and `after`");
        };
    }

    private FieldValues reader(Payload payload) {
        return debezium && !payload.hasSchema() ? FieldValues.BARE_DEBEZIUM : FieldValues.PLAIN;
    }

    private Identity before(Map<?, ?> envelope, FieldValues reader) {
        return rows.identity(fields(envelope.get("before"), "`before`"), reader);
    }

    private Row after(ConsumerRecord<byte[], byte[]> record, Map<?, ?> envelope, FieldValues reader) {
        Row row = row(record, fields(envelope.get("after"), "`after`"), reader);
        Set<Object> placeholders =
                Set.of(UNAVAILABLE, FieldValues.json(UNAVAILABLE), Binary.of(UNAVAILABLE.getBytes(UTF_8)));
        for (int i = 0; i < row.values().size(); i++) {
            if (row.get(i) != null && placeholders.contains(row.get(i))) {
                row = row.with(
                        i,
                        current.find(table.identityOf(row))
                                .orElseThrow(() -> new UnfitException(
                                        "Debezium left out a large value: give the table REPLICA IDENTITY FULL"))
                                .get(i));
            }
        }
        return row;
    }

    private List<Change> update(@Nullable Identity before, Row after) {
        return before == null || table.keyOf(before).equals(table.keyOf(table.identityOf(after)))
                ? List.of(new Change(before, after))
                : List.of(new Change(before, null), new Change(null, after));
    }

    private Row row(ConsumerRecord<byte[], byte[]> record, Map<?, ?> fields, FieldValues reader) {
        Map<Object, @Nullable Object> all = new LinkedHashMap<>(fields);
        if (hasMetadata) {
            all.put(KafkaConnectorTable.METADATA, ConnectorShape.metadata(record));
        }
        return rows.row(all, reader, clock.instant());
    }

    private static Map<?, ?> fields(@Nullable Object tree, String what) {
        if (tree instanceof Map<?, ?> fields) {
            return fields;
        }
        throw new UnfitException(what + " is not an object with fields");
    }

    /** The partition of the live log for a change. Rows with no key keep the order of the partition that they come from. */
    public int partitionOf(Change change, ConsumerRecord<byte[], byte[]> record) {
        return table.hasKey()
                ? table.partitionOf(
                        change.writes(table, Version.live(0, 0)).get(0).identity())
                : record.partition() % table.partitions();
    }

    /**
     * The key of the row that a record writes, if that can be read, and also if the rest does not fit. It asks for no row. The relay
     * calls it out of order, for records before and after the one that it converts.
     */
    public Optional<Identity> keyOf(ConsumerRecord<byte[], byte[]> record) {
        try {
            if (!table.hasKey() || record.value() == null) {
                return Optional.empty();
            }
            Payload payload = payloads.read(record);
            Map<?, ?> fields = fields(payload.tree(), "the value");
            return Optional.of(rows.identity(
                    debezium ? fields(fields.get(fields.get("after") == null ? "before" : "after"), "the row") : fields,
                    reader(payload)));
        } catch (UnfitException e) {
            return Optional.empty();
        }
    }

    /** The stored layout, with what this has met since. Commit it together with the changes. */
    public RelayProgress.Layout layout() {
        return new RelayProgress.Layout(new TreeMap<>(spellings), indirect, Map.of());
    }
}
