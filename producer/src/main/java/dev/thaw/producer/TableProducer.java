package dev.thaw.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Version;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.wire.ChangeEncoder;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a table that Thaw is moving, and follows the cutover by itself. Safe for several threads.
 *
 * <p>A row is a map from column name to value, and has every column: neither warehouse fills in a default. A name is
 * the column's in Snowflake or in ClickHouse. The values are numbers, strings, booleans, byte arrays and {@code
 * java.time} values; JSON is a string. A write is safe once its future has completed. One producer's writes to a key
 * keep their order.
 *
 * <p>Each method throws {@link UnfitException}, and sends nothing, if a value cannot be stored exactly on both sides.
 */
public final class TableProducer implements AutoCloseable {
    /** So many rows with no key go to one partition in a row, which keeps Kafka's batches full. */
    private static final int ROWS_PER_PARTITION = 500;

    private final KafkaClients kafka;
    private final DefinitionReader definitions;
    private final TopicRouter router;
    private final AtomicInteger appended = new AtomicInteger();
    private volatile Shape shape;

    /** The table's definition, and what follows from it. */
    private record Shape(Table table, ChangeEncoder encoder, Map<String, Integer> columns) {
        static Shape of(DefinitionReader.Definition definition) {
            Table table = definition.table();
            Map<String, Integer> columns = new HashMap<>();
            for (int i = table.hasKey() ? 0 : 1; i < table.columns().size(); i++) {
                columns.putIfAbsent(table.columns().get(i).targetName(), i);
                columns.put(table.columns().get(i).sourceName(), i);
            }
            for (int i = 0; i < table.columns().size(); i++) {
                int index = i;
                table.columns().get(i).formerNames().forEach(name -> columns.putIfAbsent(name, index));
            }
            return new Shape(table, new ChangeEncoder(table, definition.schemaId()), columns);
        }
    }

    private TableProducer(KafkaClients kafka, DefinitionReader definitions, Topics topics, Clock clock) {
        this.kafka = kafka;
        this.definitions = definitions;
        DefinitionReader.Definition latest = definitions.latest();
        this.shape = Shape.of(latest);
        if (latest.isReleased()) {
            throw ThawException.misconfigured(topics.target()
                    + " has been released, so Thaw takes no more writes for it. Insert into ClickHouse.");
        } else if (shape.table.writers() != Writers.KAFKA) {
            throw ThawException.misconfigured(
                    shape.table + " has `writers: snowflake`, so it takes no writes from Kafka.");
        }
        this.router = new TopicRouter(kafka, topics, shape.table.partitions(), clock);
    }

    /** Connects with the KAFKA_ variables of the environment. */
    public static TableProducer open(String migration, String target) {
        return open(migration, target, Environment.system(), Map.of());
    }

    /**
     * @param migration the {@code name} in thaw.yaml
     * @param target the table's {@code target} there
     * @param kafka any Kafka client properties
     */
    public static TableProducer open(
            String migration, String target, Environment environment, Map<String, String> kafka) {
        Topics topics = new Topics(migration, TargetName.parse(target));
        Clock clock = Clock.systemUTC();
        KafkaClients clients = new KafkaClients(environment, kafka, clock);
        DefinitionReader definitions = new DefinitionReader(clients, migration, topics.target());
        try {
            return new TableProducer(clients, definitions, topics, clock);
        } catch (RuntimeException e) {
            definitions.close();
            clients.close();
            throw e;
        }
    }

    /**
     * Inserts a row, or replaces the one with its key. {@link #update} ends the old row sooner if a column of {@code orderBy}
     * changes. In a table with no key, each call adds a row.
     */
    public CompletableFuture<RecordMetadata> upsert(Map<String, ?> row) {
        return write(now -> send(now, new Change(null, row(now, row))));
    }

    /**
     * Replaces a row. If the key changes too, this is a delete and an insert, which may land one before the other.
     *
     * @param old needs only the columns of {@code key}. With those of {@code orderBy}, the old row ends sooner
     */
    public CompletableFuture<RecordMetadata> update(Map<String, ?> old, Map<String, ?> row) {
        return write(now -> update(now, old, row));
    }

    private CompletableFuture<RecordMetadata> update(Shape now, Map<String, ?> old, Map<String, ?> row) {
        Identity before = identity(now, old);
        Row after = row(now, row);
        if (now.table.keyOf(before).equals(now.table.keyOf(now.table.identityOf(after)))) {
            return send(now, new Change(before, after));
        }
        return send(now, new Change(null, after))
                .thenCombine(send(now, new Change(before, null)), (inserted, deleted) -> inserted);
    }

    /** @param row needs only the columns of {@code key}. With those of {@code orderBy}, the row ends sooner */
    public CompletableFuture<RecordMetadata> delete(Map<String, ?> row) {
        return write(now -> send(now, new Change(identity(now, row), null)));
    }

    /** The topic that the next write goes to. */
    public String topic() {
        return router.topic();
    }

    /** Waits until every write so far has succeeded or failed. */
    public void flush() {
        router.flush();
    }

    private CompletableFuture<RecordMetadata> send(Shape now, Change change) {
        Row after = change.completed(now.table, Version.live(0, 0)).after();
        byte[] value = now.encoder.encode(change);
        if (!now.table.hasKey()) {
            KafkaClients.requireSendable(value.length);
            return router.send(
                    Math.floorMod(appended.getAndIncrement() / ROWS_PER_PARTITION, now.table.partitions()),
                    null,
                    value);
        }
        Identity identity = after == null ? requireNonNull(change.before()) : now.table.identityOf(after);
        byte[] key = now.table.keyOf(identity).getBytes(UTF_8);
        KafkaClients.requireSendable(key.length + value.length);
        return router.send(now.table.partitionOf(identity), key, value);
    }

    /** A row that does not fit may fit the table as it has become since this producer last looked. */
    private CompletableFuture<RecordMetadata> write(Function<Shape, CompletableFuture<RecordMetadata>> send) {
        Shape tried = shape;
        try {
            return send.apply(tried);
        } catch (UnfitException e) {
            DefinitionReader.Definition latest = definitions.latest();
            if (latest.table().equals(tried.table)) {
                throw e;
            }
            shape = Shape.of(latest);
            return send.apply(shape);
        }
    }

    private static Row row(Shape now, Map<String, ?> given) {
        Map<Integer, @Nullable Object> byColumn = byColumn(now, given);
        List<@Nullable Object> values = new ArrayList<>();
        for (Column column : now.table.columns()) {
            int index = values.size();
            if (byColumn.containsKey(index)) {
                values.add(column.accept(byColumn.get(index)));
            } else if (column.sourceType().isDerived()) {
                values.add(index == 0 ? null : UtcOffsetType.of(byColumn.get(index - 1)));
            } else if (now.table.isOptional(index) || !column.isInSource()) {
                values.add(column.accept(column.fill()));
            } else {
                throw missing(column);
            }
        }
        return new Row(values);
    }

    private static UnfitException missing(Column column) {
        return new UnfitException("column " + column.sourceName() + " is missing: give a value or null");
    }

    /** An application may be older than the table's sorting key, so only the key is needed. */
    private static Identity identity(Shape now, Map<String, ?> given) {
        now.table.requireChangeable();
        Map<Integer, @Nullable Object> byColumn = byColumn(now, given);
        List<@Nullable Object> values = new ArrayList<>();
        for (int index : now.table.identity()) {
            Column column = now.table.columns().get(index);
            if (!byColumn.containsKey(index) && now.table.key().contains(index)) {
                throw missing(column);
            }
            values.add(byColumn.containsKey(index) ? column.accept(byColumn.get(index)) : null);
        }
        return now.table.withPlaceholders(values);
    }

    private static Map<Integer, @Nullable Object> byColumn(Shape now, Map<String, ?> given) {
        Map<Integer, @Nullable Object> byColumn = new HashMap<>(given.size() * 2);
        given.forEach((name, value) -> {
            Integer index = now.columns.get(name);
            if (index == null && now.table.skipped().stream().anyMatch(name::equalsIgnoreCase)) {
                throw new UnfitException(
                        "column " + name + " is skipped, so its value would reach neither warehouse: leave it out");
            } else if (index == null || byColumn.containsKey(index)) {
                throw new UnfitException(
                        index == null ? now.table + " has no column " + name : "column " + name + " is given twice");
            }
            byColumn.put(index, value);
        });
        return byColumn;
    }

    /** Waits for the writes that are under way. */
    @Override
    public void close() {
        router.close();
        definitions.close();
        kafka.close();
    }
}
