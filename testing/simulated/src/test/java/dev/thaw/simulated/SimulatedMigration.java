package dev.thaw.simulated;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.liveness.Lease;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.StaleRows;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.ruling.RecordValidator;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.protocol.wire.Chunk;
import dev.thaw.protocol.wire.SchemaLookup;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * One table's migration on services that never fail, for the tests of a single role. Such a test runs its own role, and has this
 * class do the work of the producer, the operator and the other roles, each at the moment that it chooses.
 */
public final class SimulatedMigration {
    public static final Table ORDERS = orders(Writers.KAFKA, List.of("ID"));
    public static final Table MIRRORED_ORDERS = orders(Writers.SNOWFLAKE, List.of("ID"));
    public static final Table ORDERS_WITHOUT_KEY = orders(Writers.KAFKA, List.of());

    /** A time at which no order is placed unless a test moves it there. */
    public static final Instant ELSEWHERE = Instant.parse("2020-02-02T02:02:02Z");

    private static final int SCHEMA_ID = 1;
    private static final Duration STEP = Duration.ofMillis(50);
    private static final int MAX_STEPS = 5_000;

    public final Table table;
    public final World world;
    public final SimulatedKafka kafka;
    public final SimulatedSnowflake snowflake;
    public final SimulatedClickHouse clickhouse;
    public final Migration migration;
    public final ProgressStore progress;
    public final Topics topics;

    public SimulatedMigration(Table table) {
        this.table = table;
        world = new World(0, table);
        world.stormy = false;
        kafka = new SimulatedKafka(world);
        snowflake = new SimulatedSnowflake(world);
        clickhouse = new SimulatedClickHouse(world);
        clickhouse.inserted = table;
        migration = connect(id -> Optional.empty());
        progress = migration.progress(table).within(Duration.ZERO);
        topics = migration.topics(table);
        migration
                .controlLog()
                .append(new ControlRecord.Defined(table, SCHEMA_ID, Map.of(), ControlRecord.Signature.now(world)));
    }

    /** As another process would, with nothing in memory. The registry has the table's own schema, and these others. */
    public Migration connect(SchemaLookup others) {
        SchemaLookup registry = id ->
                id.equals(SCHEMA_ID) ? Optional.of(ChangeEncoder.schema(table).toString()) : others.find(id);
        return new Migration("test", kafka, registry, world, world::pass);
    }

    /** {@code ID}, {@code PLACED} and {@code NOTE}, sorted by a column that can change. */
    private static Table orders(Writers writers, List<String> key) {
        TableConfig config = TableConfig.of(
                        SourceName.parse("D.S.ORDERS"), TargetName.parse("d.orders"), writers, key, Map.of())
                .sortedBy(List.of("PLACED"), "PLACED");
        List<CatalogColumn> columns = List.of(
                CatalogColumn.of("ID", "NUMBER(18,0)", false),
                CatalogColumn.of("PLACED", "TIMESTAMP_NTZ(3)", false),
                CatalogColumn.of("NOTE", "VARCHAR", true));
        return new Definition(config, columns).table(2, null, true, Column::targetType);
    }

    /** Orders are placed one a minute. */
    public Row order(long id, String note) {
        return order(id, Instant.parse("2024-01-01T00:00:00Z").plusSeconds(60 * id), note);
    }

    public Row order(long id, Instant placed, String note) {
        return table.hasKey() ? Row.of(id, placed, note) : Row.of(null, id, placed, note);
    }

    /** With ids from 0. */
    public Row[] orders(int count, String note) {
        return LongStream.range(0, count).mapToObj(id -> order(id, note)).toArray(Row[]::new);
    }

    /** An order's id and note, such as {@code 1 old}. */
    public String text(Row row) {
        return row.get(table.hasKey() ? 0 : 1) + " " + row.get(row.values().size() - 1);
    }

    public Version upsert(Row row) {
        return send(new Change(null, row), SCHEMA_ID);
    }

    public void update(Row before, Row after) {
        send(new Change(table.identityOf(before), after), SCHEMA_ID);
    }

    public void delete(Row row) {
        send(new Change(table.identityOf(row), null), SCHEMA_ID);
    }

    public Version send(Change change, int schemaId) {
        Identity identity = change.after() == null ? change.before() : table.identityOf(change.after());
        return send(
                table.hasKey() ? table.partitionOf(identity) : 0, new ChangeEncoder(table, schemaId).encode(change));
    }

    public Version send(int partition, byte[] value) {
        return Version.live(
                partition,
                Waiting.result(kafka.send(new ProducerRecord<>(topics.dual(), partition, null, value)))
                        .offset());
    }

    /** A job's statement, which merges on the key if there is one. */
    public void writeInSnowflake(Row... rows) {
        Map<Object, Row> writes = new HashMap<>();
        Stream.of(rows).forEach(row -> writes.put(table.hasKey() ? row.get(0) : snowflake.newKey(), row));
        snowflake.commit(writes, snowflake.positions());
    }

    /** Deletes one stored row for each of these. */
    public void deleteInSnowflake(Row... rows) {
        List<Row> left = new ArrayList<>(List.of(rows));
        Map<Object, Row> writes = new HashMap<>();
        snowflake.byKey(0).forEach((key, row) -> {
            if (left.remove(row)) {
                writes.put(key, null);
            }
        });
        assertThat(left).as("rows that Snowflake does not have").isEmpty();
        snowflake.commit(writes, snowflake.positions());
    }

    /** Does the Snowflake sink's work. */
    public void mergeIntoSnowflake() {
        Positions end = logEnd();
        snowflake.session(table).apply(live(snowflake.positions(), end), snowflake.positions(), end);
    }

    /** Does the ClickHouse sink's work, the sweep included. */
    public void storeInClickHouse() {
        Optional<ClickHouseProgress> stored = progress.get(ProgressStore.CLICKHOUSE);
        ClickHouseProgress before = stored.orElse(ClickHouseProgress.start(table.partitions()));
        SinkOffsets end = new SinkOffsets(logEnd(), kafka.end(topics.backlog()));
        boolean loading = progress.get(SnapshotPlan.ENTRY)
                .filter(SnapshotPlan::occupiesTarget)
                .isPresent();
        if (bridge().first() == null || loading || (stored.isPresent() && end.equals(before.applied()))) {
            return;
        }
        clickhouse.insert(live(before.applied().live().max(bridge().first().positions()), end.live()));
        clickhouse.insert(backlog(before.applied().backlog()));
        if (table.needsSweep()) {
            clickhouse.movedKeys(null, ofKey -> clickhouse.insert(StaleRows.tombstones(ofKey)));
        }
        progress.post(ProgressStore.CLICKHOUSE, before.after(end, end, 0, 0));
    }

    /** Does the bridge's work, with a checkpoint at Snowflake's present that ships these rows. */
    public Checkpoint ship(Row... rows) {
        BridgeProgress before = bridge();
        SourceOffset offset = new SourceOffset(
                world.instant(), snowflake.positions(), snowflake.createdAt().toString());
        Checkpoint begun = new Checkpoint(before.issued() + 1, offset, 0);
        Chunk chunk = new Chunk(
                new ChangeEncoder(table, SCHEMA_ID),
                bytes -> kafka.send(new ProducerRecord<>(topics.backlog(), 0, null, bytes)));
        for (Row row : rows) {
            Identity identity = table.identityOf(row);
            chunk.add(new Write(identity, row, begun.version(table.partitionOf(identity))));
        }
        chunk.flush();
        Checkpoint checkpoint = begun.endingAt(kafka.end(topics.backlog()));
        progress.post(
                ProgressStore.BRIDGE,
                new BridgeProgress(
                        requireNonNullElse(before.first(), offset),
                        checkpoint,
                        null,
                        checkpoint.number(),
                        checkpoint.backlogEnd(),
                        requireNonNullElse(before.backfillEnd(), checkpoint.backlogEnd()),
                        before.shippedRows() + rows.length,
                        0,
                        -1,
                        ForeignWrites.NONE,
                        null,
                        List.of(),
                        null));
        return checkpoint;
    }

    /** Goes through these phases, without the gate. */
    public void moveTo(Phase... phases) {
        for (Phase phase : phases) {
            if (control().phase() != phase) {
                migration.controlLog().transition(control(), phase, List.of(), null);
            }
        }
    }

    /** A lease under which time passes, and which ends for good once the condition holds. The test fails if it never does. */
    public Lease leaseUntil(BooleanSupplier condition) {
        return new Lease() {
            private int steps;
            private boolean over;

            @Override
            public boolean isActive() {
                assertThat(steps++).as("the steps that the role has taken").isLessThan(MAX_STEPS);
                world.pass(STEP);
                over = over || condition.getAsBoolean();
                return !over;
            }

            @Override
            public boolean await(BooleanSupplier awaited) {
                boolean active = isActive();
                while (active && !awaited.getAsBoolean()) {
                    active = isActive();
                }
                return active;
            }

            @Override
            public void worked() {}
        };
    }

    public TableControl control() {
        return migration.controlLog().current(table.target());
    }

    public BridgeProgress bridge() {
        return progress.get(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
    }

    public Positions logEnd() {
        return migration.logEnd(table).now();
    }

    private List<Write> live(Positions from, Positions to) {
        List<Write> writes = new ArrayList<>();
        RecordValidator validator = migration.validator(control());
        validator.refresh();
        try (LiveLog log = migration.liveLog(table)) {
            log.read(from, to, record -> writes.addAll(validator.keptWrites(record)));
        }
        return writes;
    }

    /** What the bridge has shipped, from this offset on. */
    public List<Write> backlog(long from) {
        List<Write> writes = new ArrayList<>();
        ChangeDecoder decoder = migration.decoder(control());
        kafka.records(new TopicPartition(topics.backlog(), 0)).stream()
                .filter(chunk -> chunk.offset() >= from)
                .forEach(chunk -> decoder.readChunk(chunk.value(), writes::add));
        return writes;
    }

    public List<DeadLetter> deadLetters() {
        return kafka.records(new TopicPartition(topics.deadLetter(), 0)).stream()
                .map(DeadLetter::read)
                .toList();
    }

    /** The {@link #text} of each row under {@code FINAL}, sorted. */
    public List<String> inClickHouse() {
        return clickhouse.rowsUnderFinal().values().stream()
                .map(this::text)
                .sorted()
                .toList();
    }
}
