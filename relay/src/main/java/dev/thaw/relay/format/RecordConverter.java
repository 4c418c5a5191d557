package dev.thaw.relay.format;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Version;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.protocol.wire.SchemaRegistry.AvroSchema;
import dev.thaw.relay.format.Event.Operation;
import dev.thaw.relay.format.PayloadReader.Payload;
import dev.thaw.snowflake.KafkaConnectorTable;
import java.time.Clock;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Says what a record of the user's topic does to the table. Not safe for several threads. */
public final class RecordConverter {
    private final Table table;
    private final CurrentRows current;
    private final Clock clock;
    private final Settled settled;
    private final PayloadReader payloads;
    private final RowMapper rows;
    private final RecordKeys keys;
    private final EventReader events;
    private final KeyChanges keyChanges = new KeyChanges();
    private final FieldNames names;
    private final ConnectorShape shape;

    /** The old key of each record of the last poll that is one half of a change of the key. */
    private final Map<ConsumerRecord<byte[], byte[]>, Identity> oldKeys = new HashMap<>();

    /** The Kafka key of each partition's last record, if that was a delete. */
    private final Map<Integer, byte[]> justDeleted = new HashMap<>();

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
        this.table = table;
        this.current = current;
        this.clock = clock;
        this.settled = new Settled(stored.settled());
        this.payloads = new PayloadReader(feed.topic().format(), registry, clock);
        this.names = new FieldNames(table, feed.topic());
        this.shape = new ConnectorShape(table);
        this.rows = new RowMapper(table, feed, names, shape, settled);
        this.keys = new RecordKeys(table, payloads, rows, settled);
        this.events = new EventReader(table, feed.topic().format(), names, shape);
        this.indirect = stored.indirect() || feed.topic().timezone() != null;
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

    /** The same records in the order in which to convert them: where a key changes, the delete before the insert. */
    public List<ConsumerRecord<byte[], byte[]>> inOrder(List<ConsumerRecord<byte[], byte[]>> records) {
        oldKeys.clear();
        if (records.stream().noneMatch(record -> KeyChanges.has(record, KeyChanges.OLD_KEY))) {
            return records;
        }
        Map<ConsumerRecord<byte[], byte[]>, String> halves = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            oldKey(record).ifPresent(key -> {
                oldKeys.put(record, key);
                halves.put(record, table.keyOf(key));
            });
        }
        return keyChanges.deletesFirst(records, halves);
    }

    private Optional<Identity> oldKey(ConsumerRecord<byte[], byte[]> record) {
        return Optional.ofNullable(oldKeys.get(record))
                .or(() -> KeyChanges.has(record, KeyChanges.NEW_KEY)
                        ? keyOf(record)
                        : keys.ofHeader(record, KeyChanges.OLD_KEY));
    }

    /**
     * The changes, each to one key and in order.
     *
     * @throws UnfitException if the record cannot be stored. An outage throws something else
     */
    public List<Change> changes(ConsumerRecord<byte[], byte[]> record) {
        byte[] deletedBefore = justDeleted.remove(record.partition());
        Payload payload = payloads.value(record);
        Event event = events.read(payload, record);
        // ClickHouse's Kafka engine would store a flattened delete as a row, and pass over a tombstone.
        indirect |= payload.indirect()
                || event.dialect().isDebezium()
                || (event.operation() == Operation.TOMBSTONE && !table.appendOnly())
                || (record.value() == null && shape.hasMetadata());
        List<Change> changes = switch (event.operation()) {
            case INSERT, UPSERT -> List.of(new Change(null, row(record, event, null)));
            case UPDATE -> update(record, event);
            case DELETE -> delete(record, event);
            // Debezium sends one after each delete. On a compacted topic it may be all that is left.
            case TOMBSTONE ->
                deletedBefore != null && Arrays.equals(deletedBefore, record.key()) ? List.of() : delete(record, event);
            case NONE -> List.of();
        };
        changes.forEach(change -> change.completed(table, Version.live(0, 0)));
        return changes;
    }

    private List<Change> delete(ConsumerRecord<byte[], byte[]> record, Event event) {
        table.requireChangeable();
        Identity identity = KeyChanges.has(record, KeyChanges.NEW_KEY) && oldKeys.containsKey(record)
                ? requireNonNull(oldKeys.get(record))
                : deleted(record, event);
        if (KeyChanges.has(record, KeyChanges.NEW_KEY)) {
            keyChanges.deleted(table.keyOf(identity), () -> current.find(identity));
        }
        if (event.operation() == Operation.DELETE && record.key() != null) {
            justDeleted.put(record.partition(), record.key());
        }
        return List.of(new Change(identity, null));
    }

    private Identity deleted(ConsumerRecord<byte[], byte[]> record, Event event) {
        return rows.identity(event.before(), event.dialect())
                .filter(identity -> !keys.mayBeFilledIn(identity, record, event.dialect()))
                .orElseGet(() -> keys.require(record, event.dialect()));
    }

    private List<Change> update(ConsumerRecord<byte[], byte[]> record, Event event) {
        table.requireChangeable();
        Identity before = rows.identity(event.before(), event.dialect()).orElse(null);
        Row after = row(record, event, before);
        return before == null || table.keyOf(before).equals(table.keyOf(table.identityOf(after)))
                ? List.of(new Change(before, after))
                : List.of(new Change(before, null), new Change(null, after));
    }

    /** @param before the identity that the record says the row had */
    private Row row(ConsumerRecord<byte[], byte[]> record, Event event, @Nullable Identity before) {
        Map<?, ?> fields = event.after();
        if (shape.hasMetadata()) {
            Map<Object, @Nullable Object> all = new LinkedHashMap<>(fields);
            all.put(
                    KafkaConnectorTable.METADATA,
                    shape.metadata(record, payloads, names.encodingOf(KafkaConnectorTable.METADATA)));
            fields = all;
        }
        Row row = rows.row(fields, event.dialect(), leftOut(record, event, before), clock.instant());
        if (event.operation() == Operation.UPSERT) {
            keys.compare(record, row, event.dialect());
        }
        return row;
    }

    private LeftOut leftOut(ConsumerRecord<byte[], byte[]> record, Event event, @Nullable Identity before) {
        IntFunction<@Nullable Object> sent = column -> rows.value(event.before(), column, event.dialect());
        if (!table.appendOnly() && KeyChanges.has(record, KeyChanges.OLD_KEY)) {
            Optional<Identity> oldKey = oldKey(record);
            Optional<Row> moved = oldKey.map(table::keyOf).flatMap(keyChanges::inserted);
            return new LeftOut(
                    record, event, sent, () -> moved, () -> moved.or(() -> oldKey.flatMap(current::findStored)));
        }
        Supplier<Optional<Identity>> key = () -> table.appendOnly() || event.operation() == Operation.INSERT
                ? Optional.empty()
                : Optional.ofNullable(before).or(() -> rows.identity(event.after(), event.dialect()));
        return new LeftOut(
                record,
                event,
                sent,
                () -> key.get().flatMap(current::find),
                () -> key.get().flatMap(current::findStored));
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
        if (!table.hasKey()) {
            return Optional.empty();
        }
        try {
            Event event = events.read(payloads.value(record), record);
            return switch (event.operation()) {
                case INSERT, UPDATE, UPSERT -> rows.identity(event.after(), event.dialect());
                case DELETE, TOMBSTONE -> Optional.of(deleted(record, event));
                case NONE -> Optional.empty();
            };
        } catch (UnfitException e) {
            return Optional.empty();
        }
    }

    /** The stored layout, with what this has met since. Commit it together with the changes. */
    public RelayProgress.Layout layout() {
        return new RelayProgress.Layout(indirect, settled.stored());
    }
}
