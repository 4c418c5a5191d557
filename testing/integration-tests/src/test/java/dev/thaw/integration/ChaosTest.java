package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RebuildProgress.Stage;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SplitProgress;
import dev.thaw.sandbox.Sandbox;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Kills and pauses real processes all through a migration, in a sandbox of its own. The short run plays all roles in
 * one process. The long one ({@code -Pchaos}) gives each role a process, and picks its faults at random.
 * Between the faults, people misuse a second table: see {@link ChaosMisuse}. A third has no key: see {@link ChaosMultiset}.
 * A fourth is fed by the relay, and rebuilt: see {@link ChaosRelay}. Two more are mirrors with a reader: see {@link ChaosMirrors}.
 */
@Tag("slow")
@ResourceLock(Services.ANOTHER_SANDBOX)
@Order(-1) // It keeps the cores busy while the tests that start early wait.
class ChaosTest {
    private static final boolean LONG = Boolean.getBoolean("chaos.long");
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int HISTORY = LONG ? 400_000 : 60_000;
    private static final int ORDERS_PER_FAULT = LONG ? 4_500 : 1_000;
    private static final int LONG_FAULTS_IN_BACKFILL = 22;
    private static final int LONG_FAULTS_PER_PHASE = 14;
    private static final String ALL_ROLES = "all";
    private static final String ONCE = "SELECT COUNT(*), COUNT(DISTINCT %1$s), SUM(%1$s) FROM %2$s WHERE %1$s >= 0";

    private final Random random = new Random(SEED);
    private final Map<String, ThawProcess> processes = new HashMap<>();
    private final Map<String, Integer> faults = new TreeMap<>();
    private final Map<Phase, Integer> faultsByPhase = new TreeMap<>();
    private final Map<String, Integer> misuses = new TreeMap<>();
    private Sandbox sandbox;
    private Scenario it;
    private ChaosWriter writer;
    private ChaosMisuse misuse;
    private ChaosMultiset multiset;
    private ChaosRelay relay;
    private ChaosMirrors mirrors;
    private Environment withFaultyRegistry;

    @BeforeEach
    void start(@TempDir Path directory) {
        sandbox = Sandbox.start(directory.resolve("sandbox"));
        it = new Scenario(directory, new Environment(sandbox.environment()));
    }

    @AfterEach
    void stop() throws Exception {
        processes.values().forEach(ThawProcess::close);
        try {
            it.close();
        } finally {
            sandbox.close();
        }
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void noRowIsLostOrDoubledWhateverIsKilledOrPaused() throws Exception {
        it.orders()
                .insertOrders(HISTORY)
                .snowflake("CREATE TABLE $S.MISUSED " + ChaosMisuse.COLUMNS
                        + "; INSERT INTO $S.MISUSED SELECT * FROM $S.ORDERS WHERE ID < " + ChaosMisuse.HISTORY);
        ChaosMultiset.create(it);
        ChaosMirrors.create(it);
        relay = new ChaosRelay(it, SEED);
        configure(300);
        it.init()
                .clickhouse(
                        "ALTER TABLE $C.misused MODIFY SETTING enable_block_number_column = 1, enable_block_offset_column = 1");
        Map<Integer, AtomicInteger> denials = new ConcurrentHashMap<>();
        withFaultyRegistry = it.closeLater(ProducerSchemas.denying(
                        it.environment,
                        id -> denials.getOrDefault(id, new AtomicInteger()).getAndDecrement() > 0))
                .environment();
        misuse = new ChaosMisuse(it, SEED, denials);
        multiset = new ChaosMultiset(it, SEED);
        mirrors = it.closeLater(new ChaosMirrors(it, LONG ? 50 : 200));
        relay.countInserts();
        // A setting, since SYSTEM STOP MERGES would not outlive a restart.
        it.clickhouse("""
                ALTER TABLE $C.orders MODIFY SETTING max_bytes_to_merge_at_max_space_in_pool = 0, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000;
                CREATE TABLE $C.counted (n UInt64) ENGINE = SummingMergeTree ORDER BY () SETTINGS non_replicated_deduplication_window = 1000;
                CREATE MATERIALIZED VIEW $C.counter TO $C.counted AS SELECT countIf(id >= 0 AND _version > 0 AND NOT _deleted) AS n FROM $C.orders""");
        writer = it.closeLater(new ChaosWriter(it.producer(), HISTORY, SEED, LONG ? 150 : 30));
        (LONG ? Stream.of(RoleName.values()).map(RoleName::toString) : Stream.of(ALL_ROLES)).forEach(this::launch);
        patiently().until(() -> storedRows() > 0);

        misuse("replace source");
        suffer(LONG_FAULTS_IN_BACKFILL, List.of("kill all", "kill CLICKHOUSE"), List.of("registry", "complete"));
        // The slow backfill has had its faults.
        configure(0);
        inflict("kill " + (LONG ? RoleName.BRIDGE : ALL_ROLES));
        patiently().until(() -> it.status().phase() == Phase.DUAL_WRITE);
        suffer(LONG_FAULTS_PER_PHASE, List.of("pause all"), List.of("tamper", "empty source", "retry"));
        rebuild(Stage.SWITCHING);
        misuse.writeARowThatStays();
        cutOverWithKills();
        suffer(LONG_FAULTS_PER_PHASE, List.of("kill KAFKA"), List.of("tamper", "complete", "empty source"));
        misuse.judge();
        multiset.judge();
        rebuild(Stage.COPYING);
        misuse.rollBack();
        it.thaw("rollback", "--yes", "--wait", "10m", "--table", "orders", "--table", "clicks,events")
                .exits(0);
        suffer(LONG_FAULTS_PER_PHASE, List.of(), List.of());
        writer.finish();
        it.thaw("verify", "--wait", "10m").exits(0);
        judgeSnowflake();
        judgeClickHouse();
        misuse.judge();
        multiset.judge();

        it.thaw("cutover", "--yes", "--wait", "10m").exits(0);
        misuse("drop source");
        misuse.complete();
        it.thaw("complete", "--yes", "--wait", "10m", "--table", "orders", "--table", "clicks,events")
                .exits(0);
        suffer(LONG_FAULTS_PER_PHASE / 2, List.of(), List.of("replace source"));
        writer.allow(ORDERS_PER_FAULT);
        writer.finish();
        patiently().untilAsserted(this::judgeClickHouse);
        misuse.judge();
        multiset.judge();
        if (LONG) {
            rebuild(Stage.DRAINING);
        }
        relay.judge();
        mirrors.judge();
        assertThat(faultsByPhase.get(Phase.BACKFILL)).isGreaterThanOrEqualTo(LONG ? LONG_FAULTS_IN_BACKFILL : 1);
        System.out.println(
                "Chaos with seed " + SEED + ": " + writer.writtenOnce().split("\t")[0] + " rows, faults " + faults
                        + ", by phase " + faultsByPhase + ", misuse " + misuses);
        for (ThawProcess process : processes.values()) {
            process.signal("TERM");
        }
        assertThat(processes.values())
                .allSatisfy(process -> assertThat(process.exitCode()).isZero());
    }

    private void configure(int backfillRate) {
        it.config("""
                backfillRate: %s
                tables:
                  - {source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED, orderBy: [PLACED]}
                  - {source: $S.MISUSED, target: $C.misused, key: [ID], time: PLACED, orderBy: [PLACED]}
                  - %s
                  - %s
                  - %s""".formatted(backfillRate, ChaosMultiset.CONFIG, relay.config(), ChaosMirrors.CONFIG));
    }

    /** The long run has a rebuild killed at each stage, and another fault during the run that follows. */
    private void rebuild(Stage inShortRun) {
        for (Stage stage : LONG ? List.of(Stage.COPYING, Stage.DRAINING, Stage.SWITCHING) : List.of(inShortRun)) {
            faults.merge("kill rebuild", 1, Integer::sum);
            relay.rebuild(stage, () -> configure(0), () -> {
                try {
                    if (LONG) {
                        inflict(randomFault());
                    }
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            });
        }
    }

    private void judgeSnowflake() {
        assertThat(it.snowflake(ONCE.formatted("ID", "$S.ORDERS"))).isEqualTo(writer.writtenOnce());
        assertThat(it.snowflake("SELECT ID, NOTE FROM $S.ORDERS WHERE ID < 0 ORDER BY ID"))
                .isEqualTo(writer.hotRows());
    }

    private void judgeClickHouse() {
        assertThat(it.clickhouse(ONCE.formatted("id", "$C.orders"))).isEqualTo(writer.writtenOnce());
        assertThat(it.clickhouse("SELECT sum(n) FROM $C.counted"))
                .isEqualTo(writer.writtenOnce().split("\t")[0]);
        assertThat(it.clickhouse("SELECT id, note FROM $C.orders FINAL WHERE id < 0 ORDER BY id"))
                .isEqualTo(writer.hotRows());
        assertThat(
                        it.clickhouse(
                                "SELECT count() FROM system.parts WHERE database = '$C' AND table = 'orders' AND min_block_number != max_block_number"))
                .isEqualTo("0");
        assertThat(it.status().counts().deadLetters()).isZero();
        assertThat(it.status().counts().foreignWrites().count()).isZero();
    }

    /** The command is killed as soon as its control record is written, and so is the forwarder that acts on it. */
    private void cutOverWithKills() throws Exception {
        writer.allow(ORDERS_PER_FAULT);
        try (ThawProcess cutover = new ThawProcess(it, "cutover", "--yes", "--wait", "10m")) {
            patiently()
                    .until(() -> !cutover.isAlive()
                            || it.context().control(it.table()).phase() == Phase.CUT_OVER);
        }
        assertThat(it.status().phase()).isEqualTo(Phase.CUT_OVER);
        faults.merge("kill cutover", 1, Integer::sum);
        inflict("kill " + (LONG ? RoleName.FORWARDER : ALL_ROLES));
        it.thaw("cutover", "--yes", "--wait", "10m").exits(0);
    }

    /** The long run has every kind of misuse in each phase, tampering first and then in any order. A fault follows each. */
    private void suffer(int longRun, List<String> shortFaults, List<String> shortMisuse) throws Exception {
        List<String> kinds = new ArrayList<>(ChaosMisuse.KINDS);
        Collections.shuffle(kinds, random);
        kinds.addAll(0, List.of("tamper", "tamper"));
        Iterator<String> due = (LONG ? kinds : shortMisuse).iterator();
        for (int i = 0; i < (LONG ? longRun : shortFaults.size()) || due.hasNext(); i++) {
            if (due.hasNext()) {
                misuse(due.next());
            }
            if (i < (LONG ? longRun : shortFaults.size())) {
                inflict(LONG ? randomFault() : shortFaults.get(i));
            }
        }
    }

    private void misuse(String kind) {
        List<String> sinks = LONG
                ? List.of(RoleName.SINK_CLICKHOUSE.toString(), RoleName.SINK_SNOWFLAKE.toString())
                : List.of(ALL_ROLES);
        ChaosMisuse.Sinks stop = () -> {
            sinks.forEach(role -> processes.get(role).close());
            return () -> sinks.forEach(this::launch);
        };
        if (misuse.commit(kind, stop)) {
            misuses.merge(kind, 1, Integer::sum);
        }
    }

    private String randomFault() {
        int kind = random.nextInt(20);
        // The ClickHouse sink has the most to get wrong.
        List<RoleName> serving = Stream.of(RoleName.values())
                .filter(role ->
                        role == RoleName.RELAY || role.serves(it.context().control(it.table())))
                .toList();
        RoleName role = random.nextInt(4) == 0 ? RoleName.SINK_CLICKHOUSE : serving.get(random.nextInt(serving.size()));
        return kind < 11
                ? "kill " + role
                : kind < 14
                        ? "pause " + role
                        : kind < 17 ? "kill CLICKHOUSE" : kind < 19 ? "kill KAFKA" : "kill SNOWFLAKE";
    }

    private void inflict(String fault) throws Exception {
        faults.merge(fault, 1, Integer::sum);
        multiset.write();
        relay.write();
        if (it.context().control(it.table()).phase() != Phase.BACKFILL && (!LONG || random.nextInt(3) == 0)) {
            mirrors.write();
        }
        writer.allow(ORDERS_PER_FAULT);
        awaitRowsFlowing();
        faultsByPhase.merge(it.context().control(it.table()).phase(), 1, Integer::sum);
        String victim = fault.split(" ")[1];
        ThawProcess process = processes.get(victim);
        if (process == null) {
            sandbox.kill(Sandbox.Service.valueOf(victim));
            sandbox.restart(Sandbox.Service.valueOf(victim));
            return;
        }
        RoleName role = victim.equals(ALL_ROLES)
                ? RoleName.SINK_CLICKHOUSE
                : RoleName.valueOf(victim.toUpperCase(Locale.ROOT).replace('-', '_'));
        String instance = health(role).instance();
        boolean pause = fault.startsWith("pause");
        process.signal(pause ? "STOP" : "KILL");
        launch(victim);
        patiently().until(() -> !health(role).instance().equals(instance));
        if (pause) {
            // It wakes once its replacement is at work, and gets time to do harm.
            writer.allow(ORDERS_PER_FAULT / 10);
            awaitWork(role);
            process.signal("CONT");

            writer.allow(ORDERS_PER_FAULT);
            awaitWork(role);
            process.close();
        }
    }

    /** So that a fault hits a system that has recovered from the last one, and is busy. */
    private void awaitRowsFlowing() {
        long rows = storedRows();
        patiently().pollInterval(Duration.ofMillis(20)).until(() -> storedRows() != rows);
        writer.allow(ORDERS_PER_FAULT / 10);
    }

    private void awaitWork(RoleName role) {
        Instant since = Instant.now().plusSeconds(2);
        // A role that may have no work for this table shows only its heartbeat.
        boolean idle = switch (role) {
            case PARITY_MONITOR, SINK_CLICKHOUSE ->
                it.context().control(it.table()).phase() == Phase.BACKFILL;
            case FORWARDER, RELAY -> true;
            case BRIDGE, SINK_SNOWFLAKE -> false;
        };
        patiently().until(() -> (idle ? health(role).at() : health(role).workedAt()).isAfter(since));
    }

    /** By the splits and then by the sink. A snapshot that is scanned again counts from 0. */
    private long storedRows() {
        ProgressStore store = it.context().migration().progress(it.table());
        long loaded = store.get(SnapshotPlan.ENTRY).stream()
                .flatMap(plan -> plan.progress(store).stream())
                .mapToLong(SplitProgress::done)
                .sum();
        return loaded
                + store.get(ProgressStore.CLICKHOUSE)
                        .map(ClickHouseProgress::rows)
                        .orElse(0L);
    }

    private Health health(RoleName role) {
        return patiently()
                .until(() -> it.context().evidence(it.table()).health().get(role), Objects::nonNull);
    }

    private void launch(String role) {
        Environment environment = role.equals(ALL_ROLES) || role.equals(RoleName.SINK_SNOWFLAKE.toString())
                ? withFaultyRegistry
                : it.environment;
        processes.put(
                role,
                role.equals(ALL_ROLES)
                        ? new ThawProcess(it, environment, "run")
                        : new ThawProcess(it, environment, "run", role));
    }

    static ConditionFactory patiently() {
        return Scenario.eventually().atMost(Duration.ofMinutes(LONG ? 15 : 3)).ignoreExceptions();
    }
}
