package dev.thaw.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.bridge.Bridge;
import dev.thaw.bridge.SimulatedSplits;
import dev.thaw.bridge.connector.ConnectorRecords;
import dev.thaw.bridge.source.ChangeStream;
import dev.thaw.bridge.source.SourceReader;
import dev.thaw.core.config.Environment;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.protocol.wire.SchemaLookup;
import dev.thaw.relay.Forwarder;
import dev.thaw.simulated.SimulatedClickHouse;
import dev.thaw.simulated.SimulatedKafka;
import dev.thaw.simulated.SimulatedSession;
import dev.thaw.simulated.SimulatedSnowflake;
import dev.thaw.simulated.World;
import dev.thaw.sink.clickhouse.ClickHouseSink;
import dev.thaw.sink.snowflake.SnowflakeSink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The real bridge, sinks and forwarder, on services in memory. */
final class SimulatedThaw implements AutoCloseable {
    static final int SCHEMA_ID = 1;

    private static final Environment NOWHERE = new Environment(Map.of());

    /** A list has room for two or three changes, so that some holds are listed and some are not. A split has two rows. */
    private static final Bridge.Settings BRIDGE =
            new Bridge.Settings(Duration.ofMillis(300), Duration.ofMillis(50), 0, 2, null, 600);

    /** Batches come in several parts, and some are cut short. */
    private static final SnowflakeSink.Settings SNOWFLAKE_SINK =
            new SnowflakeSink.Settings(BRIDGE.interval(), BRIDGE.settle(), 2, 6);

    /** What the operator and the producer see. */
    final Migration migration;

    private final World world;
    private final List<SimulatedRole> splitWorkers = new ArrayList<>();
    private final SimulatedKafka kafka;
    private final SimulatedSplits splits;
    private final SimulatedSnowflake snowflake;
    private final SimulatedClickHouse clickhouse;
    private final Map<RoleName, SimulatedRole> roles = new EnumMap<>(RoleName.class);

    SimulatedThaw(World world, SimulatedSnowflake snowflake, SimulatedClickHouse clickhouse) {
        this.world = world;
        this.splits = new SimulatedSplits(world, snowflake, clickhouse);
        this.kafka = new SimulatedKafka(world);
        this.snowflake = snowflake;
        this.clickhouse = clickhouse;
        this.migration = connect(() -> {});
        migration
                .controlLog()
                .append(new ControlRecord.Defined(
                        world.table, SCHEMA_ID, Map.of(), ControlRecord.Signature.now(world)));
        add(RoleName.BRIDGE, this::bridge);
        for (int i = 0; i < 2; i++) {
            splitWorkers.add(new SimulatedRole(RoleName.BRIDGE, this::connect, this::loadSplit));
        }
        add(RoleName.SINK_CLICKHOUSE, this::sinkIntoClickHouse);
        add(RoleName.SINK_SNOWFLAKE, this::sinkIntoSnowflake);
        add(RoleName.FORWARDER, (lease, own, control) -> new Forwarder(own).run(lease, control));
    }

    private void add(RoleName name, SimulatedRole.Body body) {
        roles.put(name, new SimulatedRole(name, this::connect, body));
    }

    /** The registry tells each process something else about a producer's schema, and others go on while it answers. */
    private Migration connect(Runnable whileAsking) {
        Map<Object, Boolean> knows = new HashMap<>(Map.of(SCHEMA_ID, true));
        SchemaLookup registry = id -> {
            if (knows.putIfAbsent(id, world.random.nextBoolean()) == null) {
                whileAsking.run();
            }
            return Optional.of(ChangeEncoder.schema(world.table).toString()).filter(schema -> knows.get(id));
        };
        return new Migration("simulation", kafka, registry, world, world::pass);
    }

    /** The connector's reader and its records are the real ones. Only Debezium's engine is left out. */
    private void bridge(Lease lease, Migration own, TableControl control) {
        SimulatedSession session = snowflake.session(control.table());
        ChangeStream changes = (active, plan, consumer) -> {
            SourceReader reader = new SourceReader(session, plan, world::pass);
            ConnectorRecords records = new ConnectorRecords(plan, "changes", 0);
            while (active.getAsBoolean()) {
                reader.next().map(records::write).map(records::read).ifPresent(consumer);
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
                                    splits.loader(own, control.table(), 0)));
        }
    }

    private void loadSplit(Lease lease, Migration own, TableControl control) {
        splits.loader(own, control.table(), 0).loadOne(lease, row -> {});
    }

    private void sinkIntoClickHouse(SimulatedRole lease, Migration own, TableControl control) {
        clickhouse.inserted = control.table();
        try (FencedWriter writer = own.fence(world.table, RoleName.SINK_CLICKHOUSE)) {
            new ClickHouseSink(own, NOWHERE, Duration.ofSeconds(2), Duration.ofMillis(200), 1, 1)
                    .run(
                            lease,
                            control,
                            writer,
                            clickhouse,
                            clickhouse,
                            new ClickHouseSink.Threads(Runnable::run, lease::spawn));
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

    /** Lets a role take some steps, and now and then kills it between two. */
    void run(RoleName name, int steps) {
        for (int i = 0; i < steps; i++) {
            world.pass(Duration.ofMillis(world.random.nextInt(300)));
            roles.get(name).step();
            if (world.fails(60)) {
                roles.get(name).kill();
            }
            if (name == RoleName.BRIDGE
                    && progress(SnapshotPlan.ENTRY).isPresent()
                    && control().phase() == Phase.BACKFILL) {
                SimulatedRole worker = splitWorkers.get(world.random.nextInt(splitWorkers.size()));
                world.pass(Duration.ofSeconds(world.fails(8) ? 11 : 0));
                worker.step();
                if (world.fails(10)) {
                    worker.kill();
                }
            }
        }
    }

    /** Lets these roles work undisturbed until the condition holds. */
    void runUntil(BooleanSupplier condition, RoleName... names) {
        boolean stormy = world.stormy;
        world.stormy = false;
        for (int rounds = 0; !condition.getAsBoolean(); rounds++) {
            assertThat(rounds)
                    .as("the rounds that %s need to catch up", List.of(names))
                    .isLessThan(500);
            Stream.of(names).forEach(name -> run(name, 4));
        }
        world.stormy = stormy;
    }

    /** Lets every role catch up. */
    void settle(BooleanSupplier alsoUntil) {
        runUntil(() -> control().lastCutover() < 0 || isAllForwarded(), RoleName.FORWARDER);
        runUntil(this::hasSnowflakeCaughtUp, RoleName.SINK_SNOWFLAKE);
        runUntil(() -> hasCaughtUp() && alsoUntil.getAsBoolean(), RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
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
                && !checkpoint.time().isBefore(snowflake.lastCommit())
                && !isRepairDue()
                && swept().reached(end, bridge().backlogEnd());
    }

    TableControl control() {
        return migration.controlLog().current(world.table.target());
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

    List<DeadLetter> deadRecords() {
        List<DeadLetter> letters = new ArrayList<>();
        String topic = migration.topics(world.table).deadLetter();
        kafka.onDemandReader().read(topic, 0, kafka.end(topic), record -> letters.add(DeadLetter.read(record)));
        letters.removeIf(letter -> letter.kind() != DeadLetter.Kind.RECORD);
        return letters;
    }

    @Override
    public void close() {
        roles.values().forEach(SimulatedRole::kill);
        splitWorkers.forEach(SimulatedRole::kill);
    }
}
