package dev.thaw.simulation;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.bridge.SourceProbe;
import dev.thaw.core.ThawException;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.monitor.Trimmer;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.protocol.wire.SchemaLookup;
import dev.thaw.relay.RelayProbes;
import dev.thaw.runtime.role.Probe;
import dev.thaw.runtime.role.Role;
import dev.thaw.runtime.role.SplitTasks;
import dev.thaw.runtime.role.TableTasks;
import dev.thaw.simulated.SimulatedKafka;
import dev.thaw.simulated.World;
import dev.thaw.sink.clickhouse.TargetProbe;
import dev.thaw.sink.snowflake.MergeProbe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What the tables of one schedule share: Kafka, an instance of each role with its real scheduler and probe, split workers and the trimmer. */
final class SimulatedRoles implements AutoCloseable {
    private static final String NAME = "simulation";
    private static final int SCHEMA_IDS_PER_TABLE = 1_000;
    private static final int MOST_ROUNDS = 500;

    /** What a schedule came across. Schedules that never do prove little. */
    enum Seen {
        LANE_GIVEN_UP,
        CHECKPOINT_STANDS,
        SPLIT_LOADED_BY_A_WORKER,
        BACKLOG_TRIMMED,
        DUAL_TRIMMED
    }

    final World world;
    final SimulatedKafka kafka;

    /** What the operator and the producers see. */
    final Migration migration;

    final Set<Enum<?>> seen = new HashSet<>();
    final int tableCount;

    private final int lanes;
    private final List<SimulatedThaw> tables = new ArrayList<>();
    private final Map<RoleName, SimulatedInstance> instances = new EnumMap<>(RoleName.class);
    private final List<SimulatedInstance> splitWorkers;
    private Trimmer trimmer;

    /** One table keeps its lanes. Several have fewer lanes than there are tasks. */
    SimulatedRoles(long seed) {
        world = new World(seed, null);
        kafka = new SimulatedKafka(world);
        migration = connect();
        tableCount = 1 + world.random.nextInt(3);
        lanes = tableCount == 3 && world.random.nextInt(3) == 0 ? 2 : 1;
        Stream.of(RoleName.values())
                .filter(name -> name != RoleName.PARITY_MONITOR)
                .forEach(name -> instances.put(name, new SimulatedInstance(world, process -> start(name, process))));
        splitWorkers = Stream.generate(() -> new SimulatedInstance(world, this::startSplitWorker))
                .limit(2)
                .toList();
    }

    /** The name of the table that is added next. */
    String nextName() {
        return "t" + tables.size();
    }

    /** Returns the id of the table's first schema. The ids that follow it are the table's too. */
    int add(SimulatedThaw table) {
        tables.add(table);
        return (tables.size() - 1) * SCHEMA_IDS_PER_TABLE + 1;
    }

    private SimulatedThaw table(TargetName target) {
        return tables.stream()
                .filter(one -> one.target.equals(target))
                .findFirst()
                .orElseThrow();
    }

    private List<Table> definitions() {
        return tables.stream().map(one -> one.world.table).toList();
    }

    /** The registry tells each process something else about a producer's schema, and others go on while it answers. */
    private Migration connect() {
        Map<Object, Boolean> knows = new HashMap<>();
        SchemaLookup registry = id -> {
            SimulatedThaw owner = tables.get((int) id / SCHEMA_IDS_PER_TABLE);
            if (!id.equals(owner.schemaId) && knows.putIfAbsent(id, world.random.nextBoolean()) == null) {
                SimulatedProcess.giveWay();
            }
            return Optional.of(ChangeEncoder.schema(owner.world.table).toString())
                    .filter(schema -> knows.getOrDefault(id, true));
        };
        return new Migration(NAME, kafka, registry, world, world::pass);
    }

    private SimulatedInstance.Tasks start(RoleName name, SimulatedProcess process) {
        Migration own = connect();
        Set<TargetName> running = new HashSet<>();
        Role role = (lease, control) -> {
            assertThat(running.add(control.target()))
                    .as("the only run of its task")
                    .isTrue();
            try {
                table(control.target()).role(name, own, process).run(lease, control);
            } finally {
                running.remove(control.target());
            }
            if (lease.isContended()) {
                seen.add(Seen.LANE_GIVEN_UP);
            }
        };
        TableTasks tasks =
                new TableTasks(own, name, process.playing(name.toString(), role), probe(name, own), lanes, process);
        definitions().forEach(tasks::add);
        return new SimulatedInstance.Tasks(tasks.scheduler(), () -> {
            tasks.look(Duration.ZERO);
            tasks.beat(Optional.empty());
        });
    }

    private Probe probe(RoleName name, Migration own) {
        Duration interval = SimulatedThaw.BRIDGE.interval();
        return switch (name) {
            case BRIDGE ->
                new SourceProbe(
                        own,
                        () -> new SimulatedAccount(world, NAME, tables),
                        new SourceProbe.Settings(
                                interval, target -> interval, SimulatedThaw.BRIDGE.settle(), SimulatedThaw.MAX_LAG));
            case SINK_CLICKHOUSE ->
                new TargetProbe(
                        wanted -> wanted.stream()
                                .map(Table::target)
                                .collect(toMap(
                                        target -> target,
                                        target -> table(target).clickhouse.state())),
                        world,
                        SimulatedThaw.MAX_LAG.multipliedBy(1 + world.random.nextInt(20)));
            case SINK_SNOWFLAKE -> new MergeProbe(world, SimulatedThaw.SNOWFLAKE_SINK);
            case FORWARDER -> RelayProbes.forwarder();
            case RELAY -> RelayProbes.relay(kafka);
            case PARITY_MONITOR -> throw new AssertionError("The schedules compare by themselves.");
        };
    }

    private SimulatedInstance.Tasks startSplitWorker(SimulatedProcess process) {
        Migration own = connect();
        Role worker = (lease, control) -> table(control.target()).loadSplit(lease, own, control);
        SplitTasks tasks =
                new SplitTasks(own, process.playing("a split worker", worker), 1 + world.random.nextInt(2), process);
        tasks.serve(definitions());
        return new SimulatedInstance.Tasks(tasks.scheduler(), tasks::look);
    }

    /** Gives a role its turn on behalf of one table. Each lane works in each turn, so with more lanes there are fewer turns. */
    void run(RoleName name, int steps) {
        if (world.random.nextInt(lanes) == 0) {
            step(name, steps);
        }
    }

    /** Now and then it kills the role between two steps. */
    private void step(RoleName name, int steps) {
        for (int i = 0; i < steps; i++) {
            world.pass(Duration.ofMillis(world.random.nextInt(300)));
            instances.get(name).step();
            if (world.fails(60)) {
                instances.get(name).kill();
            }
            if (name == RoleName.BRIDGE && tables.stream().anyMatch(SimulatedThaw::hasSplits)) {
                SimulatedInstance worker = splitWorkers.get(world.random.nextInt(splitWorkers.size()));
                // A claim lapses in that time.
                world.pass(Duration.ofSeconds(world.fails(8) ? 11 : 0));
                int stored = storedRows();
                worker.step();
                if (storedRows() > stored) {
                    seen.add(Seen.SPLIT_LOADED_BY_A_WORKER);
                }
                if (world.fails(10)) {
                    worker.kill();
                }
            }
        }
    }

    private int storedRows() {
        return tables.stream()
                .mapToInt(one -> one.clickhouse.identities().size())
                .sum();
    }

    /** Lets these roles work undisturbed until the condition holds. */
    void runUntil(BooleanSupplier condition, RoleName... names) {
        boolean stormy = world.stormy;
        setStormy(false);
        for (int rounds = 0; !condition.getAsBoolean(); rounds++) {
            assertThat(rounds)
                    .as(() -> "the rounds that " + List.of(names) + " need to catch up, with the problems "
                            + Stream.of(names)
                                    .flatMap(name -> instances.get(name).problems().stream())
                                    .toList())
                    .isLessThan(MOST_ROUNDS);
            Stream.of(names).forEach(name -> step(name, 4));
        }
        setStormy(stormy);
    }

    void setStormy(boolean stormy) {
        world.stormy = stormy;
        tables.forEach(one -> one.world.stormy = stormy);
    }

    /** One round of the trimmer, which now and then has just started again. */
    void trim() {
        if (trimmer == null || world.fails(12)) {
            trimmer = new Trimmer(
                    connect(),
                    Duration.ofSeconds(1),
                    () -> definitions().stream().collect(toCollection(LinkedHashSet::new)));
        }
        try {
            trimmer.round();
        } catch (ThawException e) {
            e.rethrowUnless(ThawException.Kind.UNAVAILABLE);
        }
    }

    @Override
    public void close() {
        instances.values().forEach(SimulatedInstance::kill);
        splitWorkers.forEach(SimulatedInstance::kill);
    }
}
