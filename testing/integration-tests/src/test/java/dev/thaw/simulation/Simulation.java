package dev.thaw.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Authority;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.RetryOrder;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.Hazards;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.protocol.ruling.RecordValidator;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Gate;
import dev.thaw.simulated.SimulatedClickHouse;
import dev.thaw.simulated.SimulatedSnowflake;
import dev.thaw.simulated.World;
import dev.thaw.snowflake.SnowflakeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A table with a key in a random schedule. The roles, their schedulers, the trimmer and every comparison are the product's own, and the
 * services and the people are models. Keys below {@link SimulatedPeople#HOT_KEYS} are fought over, and the others are written once.
 */
final class Simulation implements TableSchedule {
    /** The header in which a record carries its place in {@link #sent}. */
    private static final String SENT = "sent";

    /** What a schedule came across. Schedules that never do prove little. */
    enum Seen {
        CUTOVER,
        HELD_AND_LISTED,
        HELD_AND_COUNTED,
        HELD_AND_UNKNOWN,
        APPLIED,
        ROLLBACK_REFUSED,
        RETRY_SENT,
        RETRY_OVERTAKEN,
        TAMPERING,
        RELAYED,
        MAIN_TRIMMED,
        DEAD_LETTERS_TRIMMED,
        COMPLETE
    }

    private final Table table;
    private final World world;
    private final Random random;
    private final SimulatedSnowflake snowflake;
    private final SimulatedClickHouse clickhouse;
    private final SimulatedThaw thaw;
    private final SimulatedPeople people;
    private final Topics topics;
    private final Reconciler reconciler;

    private final List<TableControl> seenByOperators = new ArrayList<>();
    private long step;

    private final WriteHistory history = new WriteHistory();
    private final Map<Object, Row> produced = new HashMap<>();
    private final List<Change> sent = new ArrayList<>();
    private final Set<Change> retried = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<String> marks = new HashSet<>();
    private boolean onMain;
    private boolean tamperedSinceReading;
    private long looksAtTampering;
    private Tampering unseen;

    /** The first since the sink's look with this number, unless the rows are as before again. */
    private record Tampering(long looks, Instant at, Map<Identity, Row> rowsBefore) {}

    Simulation(SimulatedRoles roles) {
        random = roles.world.random;
        table = TableSchedule.table(
                roles.nextName(), List.of("ID"), "ID NUMBER(18,0)", "AT TIMESTAMP_NTZ(3)", "NOTE VARCHAR");
        thaw = new SimulatedThaw(roles, table, SimulatedThaw.Writer.any(random));
        thaw.init();
        world = thaw.world;
        snowflake = thaw.snowflake;
        clickhouse = thaw.clickhouse;
        people = new SimulatedPeople(random, table, snowflake, clickhouse, history);
        topics = thaw.migration.topics(table);
        reconciler = new Reconciler(thaw.migration, thaw.control(), snowflake.session(table), clickhouse);
        seenByOperators.add(thaw.control());
        people.writeEarlierRows();
    }

    @Override
    public void step() {
        switch (random.nextInt(thaw.feed == null ? 21 : 23)) {
            case 0, 1, 2 -> produce();
            case 3 -> people.writeStraightToSnowflake(authority(), step);
            case 4, 5 -> thaw.run(RoleName.SINK_SNOWFLAKE, 1 + random.nextInt(5));
            case 6, 7, 8 -> thaw.run(RoleName.BRIDGE, 1 + random.nextInt(12));
            case 9, 10, 11, 12 -> thaw.run(RoleName.SINK_CLICKHOUSE, 1 + random.nextInt(10));
            case 13 -> thaw.run(RoleName.FORWARDER, 1 + random.nextInt(4));
            case 14 -> disturbClickHouse();
            case 15, 16 -> probe();
            case 17 -> people.wreckSnowflake(authority());
            case 18 -> settleDeadLetters();
            case 19, 20 -> operate();
            default -> thaw.run(RoleName.RELAY, 1 + random.nextInt(6));
        }
        requireHonestHeartbeat();
        step++;
    }

    private Authority authority() {
        return thaw.control().authority();
    }

    /** One write in three names no old row, or the wrong one. One in five has a schema that the registry is unsure of. */
    private void produce() {
        boolean forwarded = thaw.isAllForwarded();
        onMain |= forwarded && random.nextInt(4) == 0;
        Row row = people.row(
                random.nextInt(4) == 0 ? 100 + step : random.nextInt(SimulatedPeople.HOT_KEYS), "kafka " + step);
        Row old = produced.get(row.get(0));
        Row after = old != null && random.nextInt(4) == 0 ? null : row;
        Row named = random.nextInt(3) > 0 ? old : after == null ? row : null;
        Change change = new Change(named == null ? null : table.identityOf(named), after);
        produced.put(row.get(0), after);
        history.produced(row.get(0), change);
        if (thaw.feed == null) {
            send(table.partitionOf(table.identityOf(row)), change);
        } else {
            thaw.feed.send(random.nextInt(3), named, after);
            thaw.see(Seen.RELAYED);
        }
        if (thaw.control().phase() == Phase.CUT_OVER && forwarded) {
            snowflake.afterMarkers.add(row.get(2));
        }
    }

    private void send(int partition, Change change) {
        int schema = thaw.schemaId + (random.nextInt(5) == 0 ? 100 + (int) step / 20 : 0);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                onMain ? topics.main() : topics.dual(),
                partition,
                null,
                new ChangeEncoder(table, schema).encode(change));
        record.headers().add(SENT, new byte[] {(byte) sent.size()});
        sent.add(change);
        thaw.migration.broker().send(record);
    }

    private Change changeOf(DeadLetter letter) {
        return sent.get(
                Byte.toUnsignedInt(letter.record().headers().lastHeader(SENT).value()[0]));
    }

    private void disturbClickHouse() {
        if (!people.vandal || !authority().underWay() || random.nextBoolean()) {
            clickhouse.merge();
            return;
        }
        Map<Identity, Row> before = clickhouse.rowsUnderFinal();
        String parts = clickhouse.state();
        if (unseen == null) {
            unseen = new Tampering(looks(), world.instant(), before);
        }
        people.tamper();
        tamperedSinceReading |= !before.equals(clickhouse.rowsUnderFinal());
        // The sink need not look at a table whose parts are as they were.
        looksAtTampering = parts.equals(clickhouse.state()) ? looksAtTampering : looks();
        thaw.see(Seen.TAMPERING);
    }

    /** The gate takes the sink's last look for as recent as the heartbeat says. */
    private void requireHonestHeartbeat() {
        if (unseen != null && (unseen.looks != looks() || unseen.rowsBefore.equals(clickhouse.rowsUnderFinal()))) {
            unseen = null;
        }
        if (unseen != null) {
            assertThat(thaw.heartbeat(RoleName.SINK_CLICKHOUSE)
                            .flatMap(heartbeat -> heartbeat.heldUntil(table.target(), unseen.looks))
                            .filter(unseen.at::isBefore))
                    .as("until when the sink's heartbeat denies %s", unseen)
                    .isEmpty();
        }
    }

    private long looks() {
        return thaw.progress(ProgressStore.TARGET).map(TargetWatch::looks).orElse(0L);
    }

    /** The monitor compares, if it can, once the sink has looked at the parts. */
    private Optional<Findings> probe() {
        TableControl control = thaw.control();
        if (!authority().underWay() || looks() <= looksAtTampering) {
            return Optional.empty();
        }
        marks.add(thaw.mark());
        assertThat(people.vandal || clickhouse.wasInDoubt || marks.size() == 1)
                .as("a scan though nothing has changed")
                .isTrue();
        assertThat(tamperedSinceReading && isGateOpen(control))
                .as("an open gate after tampering")
                .isFalse();
        Checkpoint checkpoint = thaw.bridge().checkpoint();
        if (checkpoint == null || !thaw.swept().reached(checkpoint)) {
            return Optional.empty();
        }
        Positions upTo = authority().comparedTo(checkpoint, thaw.swept().live());
        Optional<Findings> result = compare(checkpoint, reconciler.holds(), upTo);
        result.ifPresent(findings -> {
            List<Difference> found = findings.examples();
            assertThat(people.vandal || thaw.isRepairDue() || found.isEmpty())
                    .as("a false alarm: %s", found)
                    .isTrue();
            thaw.publish(findings, checkpoint, upTo);
            tamperedSinceReading = false;
            assertThat(isGateOpen(control))
                    .as("the gate, with %s", found)
                    .isEqualTo(found.isEmpty() && control.phase() == Phase.DUAL_WRITE);
            if (!found.isEmpty() && random.nextInt(3) == 0) {
                requestRepair();
            }
        });
        return result;
    }

    /** Empty if the source has been replaced or dropped, and the bridge has yet to notice. */
    private Optional<Findings> compare(Checkpoint checkpoint, Holds holds, Positions upTo) {
        try {
            return Optional.of(reconciler.at(checkpoint, holds).everything(upTo).findings());
        } catch (SnowflakeException e) {
            return Optional.empty();
        }
    }

    private void requestRepair() {
        thaw.migration.controlLog().requestRepair(table.target());
    }

    private void settleDeadLetters() {
        List<HeldChanges> withheld = reconciler.holds().withheld();
        List<DeadLetter> letters = thaw.deadRecords().stream()
                .filter(letter -> !thaw.control()
                        .resolvedDeadLetters()
                        .contains(letter.record().offset()))
                .toList();
        if (authority().underWay() && !withheld.isEmpty() && random.nextInt(3) == 0) {
            HeldChanges one = withheld.get(random.nextInt(withheld.size()));
            boolean takesEarlierAlong =
                    withheld.stream().anyMatch(earlier -> !earlier.isListed() && earlier.id() < one.id());
            if (one.isListed()
                    || (!takesEarlierAlong
                            && thaw.bridge().checkpoint().offset().hasTable())) {
                thaw.migration.controlLog().resolve(table.target(), List.of(one.id()), Resolved.APPLIED);
                history.release(key -> true);
                thaw.see(Seen.APPLIED);
            }
        } else if (!letters.isEmpty()) {
            retry(letters.get(random.nextInt(letters.size())));
        }
    }

    /** Goes by the log alone, however far behind the sinks are. By now the record's schema can be read. */
    private void retry(DeadLetter letter) {
        Change change = changeOf(letter);
        RetryOrder order = new RetryOrder();
        RecordValidator validator = thaw.migration.validator(thaw.control());
        Positions start = thaw.migration.liveLog(table).beginning();
        assertThat(start.at(letter.version().partition()))
                .as("where the log begins, though a dead letter is unresolved")
                .isLessThanOrEqualTo(letter.version().position());
        thaw.migration
                .liveLog(table, start)
                .read(
                        start,
                        thaw.migration.logEnd(table).now(),
                        record -> validator
                                .keptWrites(record)
                                .forEach(write -> order.written(
                                        table.keyOf(write.identity()),
                                        record.version(),
                                        Markers.retried(record.record().headers())
                                                .orElse(null))));
        String key = table.keyOf(change.writes(table, letter.version()).get(0).identity());
        RetryOrder.Verdict verdict = order.verdict(key, letter.version());
        if (verdict == RetryOrder.Verdict.SEND) {
            String topic = thaw.progress(ProgressStore.FORWARDER).isPresent() ? topics.main() : topics.dual();
            ProducerRecord<byte[], byte[]> again = Markers.retry(
                    letter.record(), letter.version(), topic, letter.version().partition(), key);
            byte[] value = new ChangeEncoder(table, thaw.schemaId).encode(change);
            thaw.migration
                    .broker()
                    .send(new ProducerRecord<>(topic, again.partition(), again.key(), value, again.headers()));
            retried.add(change);
            thaw.see(Seen.RETRY_SENT);
        } else if (verdict == RetryOrder.Verdict.OVERTAKEN) {
            thaw.see(Seen.RETRY_OVERTAKEN);
        }
        // The command may be stopped before it can say so.
        if (random.nextInt(3) > 0) {
            String how = verdict == RetryOrder.Verdict.OVERTAKEN ? Resolved.DISMISSED : Resolved.RETRIED;
            thaw.migration
                    .controlLog()
                    .resolve(table.target(), List.of(letter.record().offset()), how);
        }
    }

    /** An operator acts on what the control log said at some time, which may be long ago. */
    private void operate() {
        TableControl control = thaw.control();
        TableControl known =
                random.nextInt(4) == 0 ? seenByOperators.get(random.nextInt(seenByOperators.size())) : control;
        if (random.nextInt(12) == 0) {
            move(known, Phase.COMPLETE);
        } else if (known.phase() == Phase.DUAL_WRITE && isGateOpen(known)) {
            move(known, Phase.CUT_OVER);
        } else if (known.phase() == Phase.CUT_OVER
                && random.nextInt(3) == 0
                && (known.revision() != control.revision() || isSnowflakeWhole())) {
            move(known, Phase.DUAL_WRITE);
        }
    }

    /** What {@code rollback} asks. Rows that Snowflake has gained are its to keep. */
    private boolean isSnowflakeWhole() {
        thaw.runUntil(() -> thaw.hasCaughtUp() && hasLookedSinceTampering(), RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
        if (reconciler.holds().withheld().isEmpty()) {
            return true;
        }
        Checkpoint checkpoint = thaw.bridge().checkpoint();
        Optional<Findings> result = compare(checkpoint, Holds.NONE, checkpoint.positions())
                .filter(found -> found.total(Difference.Kind.EXTRA) + found.total(Difference.Kind.CHANGED) == 0);
        if (result.isEmpty()) {
            thaw.see(Seen.ROLLBACK_REFUSED);
            return false;
        }
        history.release(key ->
                result.get().examples().stream().anyMatch(gained -> gained.key().equals(key.toString())));
        requestRepair();
        return true;
    }

    private void move(TableControl known, Phase to) {
        TableControl before = thaw.control();
        thaw.migration
                .controlLog()
                .append(new ControlRecord.Transition(
                        table.target(), known.revision(), to, List.of(), null, ControlRecord.Signature.now(world)));
        boolean moved = thaw.control().revision() != before.revision();
        assertThat(moved)
                .as("a transition takes effect only if it is legal, and nothing came between")
                .isEqualTo(
                        known.revision() == before.revision() && before.phase().leadsTo(to, Writers.KAFKA));
        seenByOperators.addAll(List.of(before, thaw.control()));
        if (moved) {
            snowflake.afterMarkers.clear();
            if (to != Phase.DUAL_WRITE) {
                thaw.see(to == Phase.CUT_OVER ? Seen.CUTOVER : Seen.COMPLETE);
            }
        }
    }

    private boolean isGateOpen(TableControl known) {
        Instant now = world.instant();
        Map<RoleName, Health> health = new EnumMap<>(RoleName.class);
        Stream.of(RoleName.values()).forEach(role -> health.put(role, new Health("", now, now, false, null)));
        BridgeProgress bridge = thaw.bridge();
        BridgeProgress progress = new BridgeProgress(
                bridge.first(),
                bridge.checkpoint(),
                null,
                0,
                0,
                null,
                0,
                0,
                -1,
                ForeignWrites.NONE,
                null,
                List.of(),
                null);
        Evidence evidence = new Evidence(
                now,
                known,
                Evidence.Progress.of(progress),
                thaw.ledger(),
                health,
                Map.of(),
                thaw.progress(ProgressStore.TARGET),
                Optional.of(new Hazards(now, List.of(), List.of())),
                Optional.empty(),
                List.of(),
                Optional.empty());
        return Gate.of(evidence, SimulatedThaw.LIMITS).isOpen();
    }

    @Override
    public void judge() {
        if (!snowflake.exists() && !authority().holdsSnowflakeChanges()) {
            snowflake.replace(Map.of());
        }
        settle();
        requestRepair();
        settle();
        thaw.deadRecords().stream()
                .map(this::changeOf)
                .forEach(change -> history.count(change, retried.contains(change)));
        // A row that was destroyed in both warehouses is gone.
        history.release(key -> people.vandal);
        Optional<Findings> verdict = probe();
        // Damage can be mended only while Snowflake can say what the rows were.
        boolean repairable =
                verdict.filter(result -> result.unchecked().isEmpty()).isPresent();
        verdict.ifPresent(result ->
                assertThat(result.examples()).as("differences after a repair").isEmpty());
        if (!people.vandal || repairable) {
            for (Object key : history.keys()) {
                List<Row> rows = clickhouse.rowsOfKey(key);
                assertThat(rows).as("the rows of key %s", key).hasSizeLessThan(2);
                history.expected(key)
                        .ifPresent(expected ->
                                assertThat(rows).as("key %s in ClickHouse", key).isEqualTo(expected));
                if (!people.vandal && history.wasWrittenOnce(key)) {
                    assertThat(clickhouse.inserts(table.identityOf(rows.get(0))))
                            .as("the inserts of key %s", key)
                            .isOne();
                }
            }
        }
        if (authority().side() == Authority.Side.SNOWFLAKE) {
            assertThat(clickhouse.rowsUnderFinal().values())
                    .as("ClickHouse beside Snowflake")
                    .containsExactlyInAnyOrderElementsOf(snowflake.byKey(0).values());
        }
        assertThat(people.foreignWriter
                        || people.wrecker
                        || thaw.bridge().foreignWrites().count() == 0)
                .as("an echo was taken for a foreign write")
                .isTrue();
        noteHardCases();
    }

    private void noteHardCases() {
        if (thaw.isTrimmed(topics.main())) {
            thaw.see(Seen.MAIN_TRIMMED);
        }
        if (thaw.isTrimmed(topics.deadLetter())) {
            thaw.see(Seen.DEAD_LETTERS_TRIMMED);
        }
        thaw.migration
                .heldLog(table)
                .read(thaw.bridge())
                .forEach(held -> thaw.see(Seen.valueOf("HELD_AND_" + held.hold().extent())));
    }

    private void settle() {
        thaw.settle(this::hasLookedSinceTampering);
    }

    private boolean hasLookedSinceTampering() {
        return !authority().underWay() || looks() > looksAtTampering;
    }
}
