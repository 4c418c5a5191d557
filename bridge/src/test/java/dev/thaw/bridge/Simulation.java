package dev.thaw.bridge;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Config;
import dev.thaw.core.config.TableConfig;
import dev.thaw.core.control.ControlRecord;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.gate.Gate;
import dev.thaw.core.log.Change;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.parity.Ledger;
import dev.thaw.core.parity.ParityEvent;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.Hazards;
import dev.thaw.core.state.Health;
import dev.thaw.core.state.TargetWatch;
import dev.thaw.core.table.CatalogColumn;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.Definition;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.SourceName;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.TargetName;
import dev.thaw.core.table.Writers;
import dev.thaw.reconcile.Judgement;
import dev.thaw.reconcile.Mismatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One random schedule of a migration. The services are models, and each decision is the product's own: versions, echo
 * removal, verdicts, repairs, transitions and the gate. Keys below {@link #HOT_KEYS} are fought over, and the others are
 * written once.
 */
final class Simulation {
    private static final int STEPS = 120;
    private static final int HOT_KEYS = 3;
    private static final Config.GateLimits LIMITS =
            new Config.GateLimits(Duration.ofHours(1), Duration.ZERO, Duration.ZERO);
    private static final Table TABLE = table("ID NUMBER(18,0)", "AT TIMESTAMP_NTZ(3)", "NOTE VARCHAR");
    private static final ControlRecord.Signature SIGNATURE = new ControlRecord.Signature("simulation", Instant.EPOCH);

    private final Random random;
    private final boolean foreignWriter;
    private final boolean vandal;
    private final SimulatedKafka kafka = new SimulatedKafka(TABLE);
    private final SimulatedSnowflake snowflake = new SimulatedSnowflake(TABLE);
    private final SimulatedClickHouse clickhouse = new SimulatedClickHouse();
    private final SimulatedBridge bridge = new SimulatedBridge(TABLE, kafka, snowflake);

    private TableControl control = TableControl.of(new ControlRecord.Defined(TABLE, 1, Map.of(), SIGNATURE));
    private final List<TableControl> seenByOperators = new ArrayList<>(List.of(control));
    private Ledger ledger = Ledger.EMPTY;
    private long clock;

    private final Map<Object, Row> produced = new HashMap<>();
    private final List<Identity> writtenOnce = new ArrayList<>();
    private boolean onMain;
    /** The notes of rows that were sent after the markers of the cutover that stands. */
    private final Set<Object> afterMarkers = new HashSet<>();

    private ClickHouseProgress.Place applied;
    private ClickHouseProgress.Place attempted;

    Simulation(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        foreignWriter = random.nextBoolean();
        vandal = random.nextInt(3) == 0;
    }

    /** Returns the number of cutovers. */
    long run() {
        for (int step = 0; step < STEPS; step++) {
            clock++;
            switch (random.nextInt(16)) {
                case 0, 1, 2 -> produce();
                case 3 -> writeStraightToSnowflake();
                case 4, 5 -> sinkIntoSnowflake(random.nextInt(5));
                case 6, 7 ->
                    bridge.run(snowflake.now() - random.nextInt(Math.min(3, snowflake.now() + 1)), random.nextInt(6));
                case 8, 9, 10 -> sinkIntoClickHouse(random.nextInt(8), random.nextInt(4) == 0);
                case 11 -> kafka.forward(control, random.nextInt(2));
                case 12 -> disturbClickHouse();
                case 13, 14 -> probe(random.nextInt(3) == 0);
                default -> operate();
            }
        }
        judge();
        return control.history().stream()
                .filter(step -> step.transition().to() == Phase.CUT_OVER)
                .count();
    }

    private void produce() {
        onMain |= kafka.isAllForwarded() && random.nextInt(4) == 0;
        boolean once = random.nextInt(4) == 0;
        Row row = row(once ? 100 + clock : random.nextInt(HOT_KEYS), "kafka " + clock);
        Row old = produced.get(row.get(0));
        Row after = old != null && random.nextInt(4) == 0 ? null : row;
        produced.put(row.get(0), after);
        kafka.send(
                TABLE.partitionOf(TABLE.identityOf(row)),
                new Change(old == null ? null : TABLE.identityOf(old), after),
                onMain);
        if (once) {
            writtenOnce.add(TABLE.identityOf(row));
        }
        if (control.phase() == Phase.CUT_OVER && kafka.isSettled(control)) {
            afterMarkers.add(row.get(2));
        }
    }

    private void writeStraightToSnowflake() {
        if (foreignWriter) {
            // Often a row that was there before, which undoes a live write.
            List<Row> earlier = snowflake.rows(Math.max(0, snowflake.now() - 1 - random.nextInt(2))).values().stream()
                    .filter(row -> (long) row.get(0) < HOT_KEYS)
                    .toList();
            Row row = earlier.isEmpty() || random.nextBoolean()
                    ? row(random.nextInt(HOT_KEYS), "foreign " + clock)
                    : earlier.get(random.nextInt(earlier.size()));
            snowflake.commit(
                    Collections.singletonMap(row.get(0), random.nextInt(3) == 0 ? null : row),
                    snowflake.positions(snowflake.now()));
        }
    }

    private void sinkIntoSnowflake(int records) {
        Positions from = snowflake.positions(snowflake.now());
        Positions to = advance(from, records, control::stopsSnowflakeAt);
        Map<Object, Row> lastOfKey = new HashMap<>();
        for (Write write : kafka.writes(from, to)) {
            lastOfKey.put(write.identity().values().get(1), write.row());
            assertThat(write.row() != null && afterMarkers.contains(write.row().get(2)))
                    .as("Snowflake went past the cutover")
                    .isFalse();
        }
        snowflake.commit(lastOfKey, to);
    }

    /** A crash leaves part of the batch in the table, and the next run inserts what it does not find there. */
    private void sinkIntoClickHouse(int records, boolean crash) {
        if (bridge.first == null) {
            return;
        }
        applied = applied == null ? new ClickHouseProgress.Place(bridge.first.positions(), 0) : applied;
        boolean recovering = attempted != null;
        if (!recovering) {
            attempted = new ClickHouseProgress.Place(
                    advance(applied.live(), records, revision -> false),
                    Math.min(bridge.backlog.size(), applied.backlog() + random.nextInt(records + 1)));
        }
        Stream.concat(
                        kafka.writes(applied.live(), attempted.live()).stream(),
                        bridge.backlog.subList((int) applied.backlog(), (int) attempted.backlog()).stream())
                .filter(write -> !recovering || write.isNewerThan(clickhouse.latest(write.identity())))
                .filter(write -> !crash || random.nextBoolean())
                .toList()
                .forEach(clickhouse::insert);
        if (!crash) {
            applied = attempted;
            attempted = null;
        }
    }

    private Positions advance(Positions from, int records, LongPredicate stopAt) {
        Positions to = from;
        for (int i = 0; i < records; i++) {
            to = kafka.next(to, random.nextInt(SimulatedKafka.PARTITIONS), stopAt);
        }
        return to;
    }

    private void disturbClickHouse() {
        if (vandal && random.nextBoolean()) {
            Row row = row(random.nextInt(HOT_KEYS), "damaged");
            clickhouse.damage(TABLE.identityOf(row), random.nextBoolean() ? row : null);
        } else {
            clickhouse.merge();
        }
    }

    /** Returns whether there was a reading, and it found nothing. */
    private boolean probe(boolean repair) {
        Checkpoint checkpoint = bridge.checkpoint;
        if (checkpoint == null || applied == null || !applied.reached(checkpoint)) {
            return false;
        }
        Positions upTo = control.phase() == Phase.CUT_OVER ? applied.live() : checkpoint.positions();
        List<Mismatch> found = compare(checkpoint, upTo);
        assertThat(vandal || found.isEmpty()).as("a false alarm: %s", found).isTrue();

        clock++;
        List<ParityEvent.Finding> findings = found.stream()
                .limit(1)
                .map(first -> new ParityEvent.Finding(0, found.size(), List.of(), true))
                .toList();
        ledger = ledger.apply(
                new ParityEvent.Reading(new ParityEvent.Start(ledger.readings(), ""), checkpoint, upTo, Minutes.ALL, List.of(), findings, findings.size(), null),
                LIMITS.maxLag());
        assertThat(isGateOpen(control))
                .as("the gate, with %s", found)
                .isEqualTo(found.isEmpty() && control.phase() == Phase.DUAL_WRITE);
        if (repair && bridge.isBetweenWindows()) {
            bridge.repair(found);
        }
        return found.isEmpty();
    }

    private List<Mismatch> compare(Checkpoint checkpoint, Positions upTo) {
        Map<Identity, Row> expected = snowflake.rows(SimulatedBridge.time(checkpoint));
        Map<Identity, Write> lastLive = new HashMap<>();
        kafka.writes(checkpoint.positions(), upTo).forEach(write -> lastLive.put(write.identity(), write));
        List<Mismatch> found = new ArrayList<>();
        Stream.concat(
                        Stream.concat(expected.keySet().stream(), clickhouse.identities().stream())
                                .distinct()
                                .map(identity -> Judgement.atCheckpoint(
                                        TABLE,
                                        checkpoint,
                                        identity,
                                        expected.get(identity),
                                        clickhouse.latest(identity))),
                        lastLive.values().stream()
                                .map(write -> Judgement.ofLiveWrite(TABLE, write, clickhouse.latest(write.identity()))))
                .forEach(outcome -> {
                    if (outcome instanceof Judgement.Outcome.Wrong wrong) {
                        found.add(wrong.mismatch());
                    } else if (outcome instanceof Judgement.Outcome.Superseded later) {
                        Judgement.ofLaterRow(TABLE, later.by(), issued(checkpoint, later.by()))
                                .ifPresent(found::add);
                    }
                });
        return found;
    }

    private Write issued(Checkpoint checkpoint, Write stored) {
        Version version = stored.version();
        return (version.isLive() ? kafka.writes(checkpoint.positions(), kafka.end()) : bridge.backlog)
                .stream()
                        .filter(write -> write.identity().equals(stored.identity()))
                        .filter(write -> write.version()
                                .equals(
                                        version.isLive()
                                                ? Version.live(version.partition(), version.position())
                                                : version))
                        .findAny()
                        .orElse(null);
    }

    /** An operator acts on what the control log said at some time, which may be long ago. */
    private void operate() {
        TableControl seen =
                random.nextInt(4) == 0 ? seenByOperators.get(random.nextInt(seenByOperators.size())) : control;
        if (seen.phase() == Phase.DUAL_WRITE ? isGateOpen(seen) : bridge.checkpoint != null) {
            move(seen, seen.phase() == Phase.DUAL_WRITE ? Phase.CUT_OVER : Phase.DUAL_WRITE);
        }
    }

    private void move(TableControl seen, Phase to) {
        TableControl before = control;
        control = control.apply(
                ++clock,
                new ControlRecord.Transition(
                        TABLE.target(),
                        seen.revision(),
                        to,
                        List.of(),
                        null,
                        new ControlRecord.Signature("simulation", Instant.ofEpochSecond(clock))));
        assertThat(control != before)
                .as("a transition takes effect only if nothing came between")
                .isEqualTo(seen == before);
        seenByOperators.add(control);
        if (control != before) {
            afterMarkers.clear();
        }
    }

    private boolean isGateOpen(TableControl seen) {
        Instant now = Instant.ofEpochSecond(clock);
        Map<RoleName, Health> health = new EnumMap<>(RoleName.class);
        Stream.of(RoleName.values()).forEach(role -> health.put(role, new Health("", now, now, false, null)));
        Moment first = new Moment(Instant.EPOCH, Positions.start(0), "");
        BridgeProgress progress = new BridgeProgress(
                first,
                bridge.checkpoint,
                null,
                0,
                0,
                null,
                0,
                0,
                -1,
                BridgeProgress.Sightings.NONE, null,
                null);
        return Gate.of(
                        new Evidence(
                                now,
                                seen,
                                Evidence.Progress.of(progress), ledger, health, Optional.of(new TargetWatch("", "", 1, now, null)), Optional.of(new Hazards(now, List.of(), List.of())), List.of(),
                                Optional.empty()),
                        LIMITS)
                .isOpen();
    }

    private void judge() {
        Map<Identity, Row> acknowledged =
                produced.values().stream().filter(Objects::nonNull).collect(toMap(TABLE::identityOf, row -> row));
        settle();
        if (!foreignWriter && !vandal) {
            assertThat(clickhouse.rowsUnderFinal())
                    .as("ClickHouse, before any rollback")
                    .isEqualTo(acknowledged);
        }
        if (control.phase() == Phase.CUT_OVER) {
            move(control, Phase.DUAL_WRITE);
            settle();
        }
        Map<Identity, Row> expected = snowflake.rows(snowflake.now());
        assertThat(probe(true))
                .as("the verdict")
                .isEqualTo(clickhouse.rowsUnderFinal().equals(expected));
        settle();
        assertThat(clickhouse.rowsUnderFinal()).as("ClickHouse, after a repair").isEqualTo(expected);
        assertThat(writtenOnce).allMatch(identity -> clickhouse.inserts(identity) == 1, "inserted once");
        if (!foreignWriter) {
            assertThat(expected).as("Snowflake").isEqualTo(acknowledged);
            assertThat(bridge.foreignWrites).as("echoes that were shipped").isZero();
        }
    }

    /** Lets every role catch up. */
    private void settle() {
        while (!kafka.isSettled(control)) {
            kafka.forward(control, random.nextInt(2));
        }
        for (Positions at = snowflake.positions(snowflake.now());
                IntStream.range(0, 2).anyMatch(canRead(at));
                at = snowflake.positions(snowflake.now())) {
            sinkIntoSnowflake(20);
        }
        bridge.run(snowflake.now(), -1);
        bridge.run(snowflake.now(), -1);
        while (applied == null || attempted != null || !applied.reached(kafka.end(), bridge.backlog.size())) {
            sinkIntoClickHouse(30, false);
        }
    }

    private IntPredicate canRead(Positions from) {
        return partition ->
                !kafka.next(from, partition, control::stopsSnowflakeAt).equals(from);
    }

    private Row row(long key, String note) {
        return Row.of(key, Instant.ofEpochSecond(60_000L * random.nextInt(2)), note);
    }

    static Table table(String... declarations) {
        TableConfig config = new TableConfig(
                SourceName.parse("D.S.T"),
                TargetName.parse("d.t"),
                List.of("ID"),
                "AT",
                Writers.KAFKA,
                List.of("AT"),
                null,
                Map.of(),
                List.of(),
                List.of());
        List<CatalogColumn> columns = Stream.of(declarations)
                .map(column -> new CatalogColumn(column.split(" ")[0], column.split(" ")[1], false, false, false))
                .toList();
        return new Definition(config, columns)
                .table(SimulatedKafka.PARTITIONS, columns.size(), true, Column::targetType);
    }
}
