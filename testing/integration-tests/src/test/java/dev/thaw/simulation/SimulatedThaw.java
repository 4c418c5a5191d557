package dev.thaw.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.bridge.Bridge;
import dev.thaw.bridge.SimulatedSplits;
import dev.thaw.bridge.connector.ConnectorRecords;
import dev.thaw.bridge.source.ChangeStream;
import dev.thaw.bridge.source.SourceEvent;
import dev.thaw.bridge.source.SourceReader;
import dev.thaw.core.config.Environment;
import dev.thaw.json.VersionedJson;
import dev.thaw.liveness.Lease;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.Heartbeat;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.gate.Ledger;
import dev.thaw.relay.Forwarder;
import dev.thaw.relay.Relay;
import dev.thaw.runtime.role.Role;
import dev.thaw.simulated.SimulatedClickHouse;
import dev.thaw.simulated.SimulatedKafka;
import dev.thaw.simulated.SimulatedSession;
import dev.thaw.simulated.SimulatedSnowflake;
import dev.thaw.simulated.World;
import dev.thaw.simulation.SimulatedRoles.Seen;
import dev.thaw.sink.clickhouse.ClickHouseSink;
import dev.thaw.sink.snowflake.SnowflakeSink;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** One table of a schedule: the real roles' work on it, over services in memory, and what can be seen of that. */
final class SimulatedThaw {
    /** The probes go by it. */
    static final Duration MAX_LAG = Duration.ofSeconds(2);

    static final GateLimits LIMITS = new GateLimits(Duration.ofDays(1), Duration.ZERO, Duration.ZERO);

    private static final Environment NOWHERE = new Environment(Map.of());

    /** A list has room for two or three changes, so that some holds are listed and some are not. A split has two rows. */
    static final Bridge.Settings BRIDGE =
            new Bridge.Settings(Duration.ofMillis(300), Duration.ofMillis(50), 0, 2, null, 600);

    /** Batches come in several parts, and some are cut short. */
    static final SnowflakeSink.Settings SNOWFLAKE_SINK =
            new SnowflakeSink.Settings(BRIDGE.interval(), BRIDGE.settle(), 2, 6);

    /** Many windows fill more than one batch. */
    private static final ClickHouseSink.Settings CLICKHOUSE_SINK =
            new ClickHouseSink.Settings(MAX_LAG, Duration.ofMillis(200), 1, 1, 3);

    /** What the operator and the producer see. */
    final Migration migration;

    final TargetName target;
    final World world;
    final SimulatedSnowflake snowflake;
    final SimulatedClickHouse clickhouse;
    final int schemaId;

    /** Null unless the table's writes come through the relay. */
    final SimulatedFeed feed;

    boolean viewIsOpen;

    private final SimulatedRoles roles;
    private final SimulatedKafka kafka;
    private final SimulatedSplits splits;
    private Ledger ledger = Ledger.EMPTY;

    /** Who puts a table's writes into the live log. */
    enum Writer {
        PRODUCER,
        RELAY;

        static Writer any(Random random) {
            return random.nextInt(3) == 0 ? RELAY : PRODUCER;
        }
    }

    SimulatedThaw(SimulatedRoles roles, Table table, Writer writer) {
        this.roles = roles;
        this.kafka = roles.kafka;
        this.migration = roles.migration;
        this.target = table.target();
        this.world = new World(roles.world, table);
        this.snowflake = new SimulatedSnowflake(world);
        this.clickhouse = new SimulatedClickHouse(world);
        this.splits = new SimulatedSplits(world, snowflake, clickhouse);
        this.schemaId = roles.add(this);
        this.feed = writer == Writer.RELAY ? new SimulatedFeed(world, kafka) : null;
    }

    /** Sets the table up as it is defined by now. */
    void init() {
        migration
                .controlLog()
                .append(new ControlRecord.Defined(
                        world.table,
                        schemaId,
                        Map.of(),
                        ControlRecord.Signature.now(world),
                        null,
                        feed == null ? null : feed.definition()));
        if (feed != null) {
            migration.progress(world.table).post(ProgressStore.RELAY, feed.handedOver());
        }
    }

    Role role(RoleName name, Migration own, Executor threads) {
        return switch (name) {
            case BRIDGE -> (lease, control) -> bridge(lease, own, control);
            case SINK_CLICKHOUSE -> (lease, control) -> sinkIntoClickHouse(lease, own, control, threads);
            case SINK_SNOWFLAKE -> (lease, control) -> sinkIntoSnowflake(lease, own, control);
            case FORWARDER -> new Forwarder(own);
            case RELAY -> new Relay(own, null, NOWHERE, Duration.ZERO);
            case PARITY_MONITOR -> throw new AssertionError("The schedules compare by themselves.");
        };
    }

    /** The connector's reader and its records are the real ones. Only Debezium's engine is left out. */
    private void bridge(Lease lease, Migration own, TableControl control) {
        SimulatedSession session = snowflake.session(control.table());
        ChangeStream changes = (active, plan, consumer) -> {
            SourceReader reader = new SourceReader(session, plan, world::pass);
            ConnectorRecords records = new ConnectorRecords(plan, "changes", 0);
            while (active.getAsBoolean()) {
                reader.next().stream()
                        .flatMap(this::inPieces)
                        .map(records::write)
                        .map(records::read)
                        .forEach(consumer);
            }
        };
        try (FencedWriter writer = own.fence(world.table, RoleName.BRIDGE)) {
            new Bridge(own, NOWHERE, table -> BRIDGE)
                    .run(
                            lease,
                            control,
                            writer,
                            new Bridge.Sources(
                                    session,
                                    changes,
                                    session,
                                    clickhouse,
                                    null,
                                    splits.loader(own, control.table(), 0),
                                    () -> world.call(() -> viewIsOpen = true)));
        }
    }

    /** A large window comes in many events, and so in many chunks. A mirror's readers must not notice that. */
    private Stream<SourceEvent> inPieces(SourceEvent event) {
        return event instanceof SourceEvent.Rows rows && world.table.writers() == Writers.SNOWFLAKE
                ? rows.changes().stream().map(change -> new SourceEvent.Rows(List.of(change)))
                : Stream.of(event);
    }

    void loadSplit(Lease lease, Migration own, TableControl control) {
        splits.loader(own, control.table(), 0).loadOne(lease, row -> {});
    }

    private void sinkIntoClickHouse(Lease lease, Migration own, TableControl control, Executor threads) {
        clickhouse.inserted = control.table();
        try (FencedWriter writer = own.fence(world.table, RoleName.SINK_CLICKHOUSE)) {
            new ClickHouseSink(own, NOWHERE, CLICKHOUSE_SINK)
                    .run(
                            lease,
                            control,
                            writer,
                            clickhouse,
                            clickhouse,
                            new ClickHouseSink.Threads(Runnable::run, threads));
        }
    }

    private void sinkIntoSnowflake(Lease lease, Migration own, TableControl control) {
        try (FencedWriter writer = own.fence(world.table, RoleName.SINK_SNOWFLAKE)) {
            SimulatedSession session = snowflake.session(control.table());
            session.requireWritable();
            new SnowflakeSink(own, NOWHERE, SNOWFLAKE_SINK)
                    .run(
                            lease,
                            control,
                            writer,
                            session,
                            new SnowflakeProgress(snowflake.positions(), null, "", false, 0));
        }
    }

    void run(RoleName name, int steps) {
        roles.run(name, steps);
    }

    void runUntil(BooleanSupplier condition, RoleName... names) {
        roles.runUntil(condition, names);
    }

    void see(Enum<?> hardCase) {
        roles.seen.add(hardCase);
    }

    boolean hasSplits() {
        return control().phase() == Phase.BACKFILL
                && progress(SnapshotPlan.ENTRY).isPresent();
    }

    /** Does the part of the monitor's topology, which publishes the ledger that the trimmer and the bridge's probe go by. */
    void publish(Findings findings, Checkpoint checkpoint, Positions upTo) {
        ledger = ledger.apply(
                findings.reading(new ParityEvent.Start(ledger.readings(), mark()), checkpoint, upTo, Minutes.ALL),
                LIMITS.maxLag());
        kafka.send(new ProducerRecord<>(
                Topics.verdicts(migration.name()), 0, target.toString().getBytes(UTF_8), VersionedJson.write(ledger)));
    }

    Ledger ledger() {
        return ledger;
    }

    String mark() {
        return progress(ProgressStore.TARGET).map(TargetWatch::mark).orElse("");
    }

    Optional<Heartbeat> heartbeat(RoleName role) {
        return progress(ProgressStore.health(role))
                .flatMap(health -> Heartbeat.of(migration.verdicts(), role, health, target));
    }

    /** The time of the bridge's checkpoint, as far as its heartbeat extends that. Snowflake must not have changed in between. */
    private Instant shippedUntil(Checkpoint stored) {
        Instant until = heartbeat(RoleName.BRIDGE)
                .flatMap(heartbeat -> heartbeat.extend(target, stored))
                .orElse(stored)
                .time();
        if (until.isAfter(stored.time())) {
            see(Seen.CHECKPOINT_STANDS);
            assertThat(snowflake.changedAt().isAfter(stored.time())
                            && !snowflake.changedAt().isAfter(until))
                    .as("a change that the bridge's heartbeat denies")
                    .isFalse();
        }
        return until;
    }

    /** Whether any record has been deleted from the topic. */
    boolean isTrimmed(String topic) {
        return IntStream.range(0, world.table.partitions())
                .anyMatch(partition -> kafka.beginning(new TopicPartition(topic, partition)) > 0);
    }

    /** Lets every role catch up. */
    void settle(BooleanSupplier alsoUntil) {
        runUntil(
                () -> feed == null
                        || feed.isRelayed(progress(ProgressStore.RELAY).orElseThrow()),
                RoleName.RELAY);
        runUntil(() -> control().lastCutover() < 0 || isAllForwarded(), RoleName.FORWARDER);
        runUntil(this::hasSnowflakeCaughtUp, RoleName.SINK_SNOWFLAKE);
        runUntil(() -> hasCaughtUp() && alsoUntil.getAsBoolean(), RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
        if (isTrimmed(migration.topics(world.table).backlog())) {
            see(Seen.BACKLOG_TRIMMED);
        }
        if (isTrimmed(migration.topics(world.table).dual())) {
            see(Seen.DUAL_TRIMMED);
        }
    }

    private boolean hasSnowflakeCaughtUp() {
        return !snowflake.exists()
                || !control().authority().needsSnowflakeSink()
                || snowflake.positions().reached(migration.logEnd(world.table).now())
                || progress(ProgressStore.SNOWFLAKE)
                        .map(SnowflakeProgress::stoppedAt)
                        .equals(Optional.of(control().revision()));
    }

    /** Whether the bridge has reached Snowflake's present, and the ClickHouse sink the end of what there is. */
    boolean hasCaughtUp() {
        Positions end = migration.logEnd(world.table).now();
        if (!control().authority().underWay()) {
            return swept().reached(end, 0);
        }
        Checkpoint checkpoint = bridge().checkpoint();
        return checkpoint != null
                && !shippedUntil(checkpoint).isBefore(snowflake.lastCommit())
                && !isRepairDue()
                && swept().reached(end, bridge().backlogEnd());
    }

    TableControl control() {
        return migration.controlLog().current(target);
    }

    <T> Optional<T> progress(ProgressStore.Entry<T> entry) {
        return migration.progress(world.table).getSettled(entry);
    }

    BridgeProgress bridge() {
        return progress(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
    }

    /** How far ClickHouse can be compared. */
    SinkOffsets swept() {
        return progress(ProgressStore.CLICKHOUSE)
                .orElse(ClickHouseProgress.start(world.table.partitions()))
                .settled();
    }

    boolean isAllForwarded() {
        return progress(ProgressStore.FORWARDER)
                .filter(forwarder -> forwarder.marked() == control().lastCutover()
                        && forwarder
                                .forwardedTo()
                                .reached(migration.logEnd(world.table).ofDual()))
                .isPresent();
    }

    boolean isRepairDue() {
        return control().repairRequested() > bridge().repaired();
    }

    /** All that Kafka has. */
    String everyRecord() {
        return kafka.text();
    }

    /** Those that have been trimmed too. */
    List<DeadLetter> deadRecords() {
        return kafka.records(new TopicPartition(migration.topics(world.table).deadLetter(), 0)).stream()
                .map(DeadLetter::read)
                .filter(letter -> letter.kind() == DeadLetter.Kind.RECORD)
                .toList();
    }
}
