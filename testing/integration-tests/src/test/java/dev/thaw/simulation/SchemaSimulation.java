package dev.thaw.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.simulated.SimulatedClickHouse;
import dev.thaw.simulated.SimulatedSnowflake;
import dev.thaw.simulated.World;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A table in a random schedule, whose columns are widened, added, dropped, renamed and swapped, while the roles lag and fail and producers
 * of every age write. The judge knows Snowflake's columns by their ids, and ClickHouse's by their places, and has its own list of writes.
 */
final class SchemaSimulation implements TableSchedule {
    private static final int NOTE = SimulatedDdl.NOTE;
    private static final String SENT = "sent";

    /** What a schedule came across. Schedules that never do prove little. */
    enum Seen {
        WIDENED,
        ADDED,
        DROPPED,
        RENAMED,
        SWAPPED,
        NAME_USED_AGAIN,
        UNSEEN_BY_DESCRIBE,
        SEVERAL_BETWEEN_LOOKS,
        BETWEEN_STATEMENTS,
        SECRET_RENAMED,
        IN_BACKFILL,
        AFTER_CUTOVER,
        AFTER_COMPLETE,
        HELD,
        OLD_PRODUCER,
        STORED_ONCE_WIDER,
        DEAD_THOUGH_WIDER_NOW
    }

    /** @param row null for a delete */
    private record Sent(long key, Row row, boolean fitted) {}

    /** What ClickHouse had at the cutover that stands, when so many records had been sent. */
    private record AtCutover(Collection<Row> rows, int sent) {}

    private final Table original;
    private final World world;
    private final Random random;
    private final SimulatedSnowflake snowflake;
    private final SimulatedDdl ddl;
    private final SimulatedClickHouse clickhouse;
    private final SimulatedThaw thaw;
    private final List<Sent> sent = new ArrayList<>();
    private final Map<Long, Row> foreign = new HashMap<>();
    private AtCutover atCutover;
    private int step;

    SchemaSimulation(SimulatedRoles roles) {
        random = roles.world.random;
        original = TableSchedule.table(
                roles.nextName(), List.of("ID"), "ID NUMBER(18,0)", "AT TIMESTAMP_NTZ(3)", "NOTE VARCHAR(4)");
        thaw = new SimulatedThaw(roles, original, SimulatedThaw.Writer.PRODUCER);
        world = thaw.world;
        snowflake = thaw.snowflake;
        clickhouse = thaw.clickhouse;
        ddl = new SimulatedDdl(world, snowflake, roles.seen);
        for (step = -random.nextInt(4); step < 0; step++) {
            insertInSnowflake();
        }
        thaw.init();
        if (random.nextInt(3) == 0) {
            // DDL that comes between a look and a query cannot be kept out of that query's result, but out of all that
            // is stored.
            snowflake.betweenStatements = oneIn -> {
                if (world.fails(oneIn)) {
                    ddl.alter();
                    thaw.see(Seen.BETWEEN_STATEMENTS);
                }
            };
        } else {
            snowflake.onFetch = row ->
                    assertThat(row.toString()).as("a row that was fetched").doesNotContain(SimulatedDdl.SECRET);
        }
    }

    @Override
    public void step() {
        switch (random.nextInt(25)) {
            case 0, 1, 2, 3 -> produce();
            case 4, 22, 23 -> writeStraightToSnowflake();
            case 5, 6, 7 -> thaw.run(RoleName.SINK_SNOWFLAKE, 1 + random.nextInt(5));
            case 8, 9, 10, 11 -> thaw.run(RoleName.BRIDGE, 1 + random.nextInt(12));
            case 12, 13, 14 -> thaw.run(RoleName.SINK_CLICKHOUSE, 1 + random.nextInt(10));
            case 15 -> thaw.run(RoleName.FORWARDER, 1 + random.nextInt(4));
            case 16 -> alter();
            case 17, 18 -> followUnattended();
            case 19, 24 -> answer();
            case 20 -> probe();
            default -> operate();
        }
        step++;
    }

    private Row row(Table table, long key, int noteLength) {
        List<Object> values = new ArrayList<>(
                List.of(key, Instant.ofEpochSecond(60_000L * random.nextInt(3)), "n".repeat(noteLength)));
        while (values.size() < table.columns().size()) {
            values.add("place " + values.size() + " at " + step);
        }
        return new Row(values);
    }

    /** With any definition that there has been. One note in four is too long for the table as it is defined now. */
    private void produce() {
        List<ControlRecord.Defined> all = thaw.control().definitions();
        ControlRecord.Defined defined = all.get(random.nextInt(all.size()));
        Table table = defined.table();
        boolean fits = random.nextInt(4) > 0;
        long key = random.nextBoolean() ? 100 + step : random.nextInt(SimulatedPeople.HOT_KEYS);
        Row row = row(table, key, longestNote() + (fits ? -random.nextInt(3) : 1));
        boolean deletes = fits && random.nextInt(6) == 0;
        Change change = deletes ? new Change(table.identityOf(row), null) : new Change(null, row);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                thaw.migration.topics(table).dual(),
                table.partitionOf(table.identityOf(row)),
                null,
                new ChangeEncoder(table, defined.schemaId()).encode(change));
        record.headers().add(SENT, new byte[] {(byte) sent.size()});
        sent.add(new Sent(key, deletes ? null : row, fits));
        thaw.migration.broker().send(record);
        if (!table.equals(world.table)) {
            thaw.see(Seen.OLD_PRODUCER);
        }
    }

    private int longestNote() {
        return world.table.columns().get(NOTE).sourceType().size();
    }

    private void writeStraightToSnowflake() {
        if (!thaw.control().authority().holdsSnowflakeChanges()) {
            insertInSnowflake();
        }
    }

    private void insertInSnowflake() {
        Row row = ddl.row(row(original, 1_000 + step, 1), step);
        foreign.put((Long) row.get(0), row);
        snowflake.commit(Map.of(row.get(0), row), snowflake.positions());
    }

    private void alter() {
        ddl.alter();
        while (random.nextInt(3) == 0) {
            ddl.alter();
            thaw.see(Seen.SEVERAL_BETWEEN_LOOKS);
        }
        Optional.ofNullable(Map.of(
                                Phase.BACKFILL,
                                Seen.IN_BACKFILL,
                                Phase.CUT_OVER,
                                Seen.AFTER_CUTOVER,
                                Phase.COMPLETE,
                                Seen.AFTER_COMPLETE)
                        .get(thaw.control().phase()))
                .ifPresent(thaw::see);
    }

    private ProgressStore store() {
        return thaw.migration.progress(world.table);
    }

    /** What the bridge does by itself. It stops where it needs the operator. */
    private void followUnattended() {
        TableControl control = thaw.control();
        try {
            if (control.authority().underWay() && ddl.hasDrifted()) {
                snowflake
                        .session(world.table)
                        .identity()
                        .lookToRead(thaw.bridge().lastRead(), store().skipConfirmed(control));
                define(ddl.unattended());
            }
        } catch (ThawException e) {
            assertThat(e.getMessage()).contains("thaw init");
        }
    }

    /** {@code init --confirm-skip}, by an operator who has looked. */
    private void answer() {
        if (thaw.control().authority().underWay()) {
            define(ddl.attended());
            store().post(ProgressStore.SKIP_CONFIRMED, snowflake.schema.lastDdl());
        }
    }

    private void define(Table next) {
        if (next.equals(world.table)) {
            return;
        }
        world.table = next;
        clickhouse.alter(world::filled);
        int number = thaw.control().definitionNumber();
        thaw.migration
                .controlLog()
                .redefine(new ControlRecord.Defined(
                        next,
                        thaw.schemaId + number + 1,
                        Map.of(),
                        ControlRecord.Signature.now(world),
                        new ControlRecord.Revision(number, ControlRecord.Cause.ALTERED),
                        null));
    }

    /** The monitor may find differences until the bridge has dealt with the DDL. It must never show a secret. */
    private void probe() {
        Checkpoint checkpoint = thaw.bridge().checkpoint();
        TableControl control = thaw.control();
        if (checkpoint == null
                || !thaw.swept().reached(checkpoint)
                || !control.authority().underWay()) {
            return;
        }
        try (Reconciler reconciler =
                new Reconciler(thaw.migration, control, snowflake.session(world.table), clickhouse)) {
            Positions upTo =
                    control.authority().comparedTo(checkpoint, thaw.swept().live());
            Findings findings = reconciler.at(checkpoint).everything(upTo).findings();
            thaw.publish(findings, checkpoint, upTo);
            List<Difference> found = findings.examples();
            assertThat(found.stream().map(Difference::cells).toList().toString())
                    .doesNotContain(SimulatedDdl.SECRET);
            if (isFollowed() && !thaw.isRepairDue()) {
                assertThat(found).as("a false alarm").isEmpty();
            }
        } catch (ThawException e) {
            assertThat(isFollowed()).as("a comparison that failed: %s", e).isFalse();
        }
    }

    private boolean isFollowed() {
        Checkpoint checkpoint = thaw.bridge().checkpoint();
        return !thaw.control().authority().underWay()
                || (!ddl.hasDrifted()
                        && checkpoint != null
                        && checkpoint.offset().schema().lastDdl().equals(snowflake.schema.lastDdl()));
    }

    /** A cutover waits for the bridge, so that no change is held. The Snowflake sink may be anywhere. A rollback may be forced. */
    private void operate() {
        Phase phase = thaw.control().phase();
        if (phase == Phase.BACKFILL || phase == Phase.COMPLETE || (phase == Phase.CUT_OVER && random.nextInt(3) > 0)) {
            return;
        }
        answer();
        store().post(ProgressStore.HURRY, world.instant().plusSeconds(30));
        thaw.runUntil(() -> thaw.control().lastCutover() < 0 || thaw.isAllForwarded(), RoleName.FORWARDER);
        thaw.runUntil(() -> thaw.hasCaughtUp() && isFollowed(), RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
        Phase next =
                phase == Phase.DUAL_WRITE ? Phase.CUT_OVER : random.nextInt(4) == 0 ? Phase.COMPLETE : Phase.DUAL_WRITE;
        if (phase == Phase.CUT_OVER) {
            judgeSinceCutover();
        }
        boolean forced = next == Phase.DUAL_WRITE && isHeld();
        thaw.migration.controlLog().transition(thaw.control(), next, List.of(), null);
        if (next != Phase.COMPLETE) {
            atCutover = next == Phase.CUT_OVER
                    ? new AtCutover(clickhouse.rowsUnderFinal().values(), sent.size())
                    : null;
        }
        if (forced) {
            thaw.migration.controlLog().requestRepair(world.table.target());
        }
    }

    private boolean isHeld() {
        return !thaw.migration
                .heldLog(world.table)
                .holds(thaw.control(), thaw.bridge())
                .withheld()
                .isEmpty();
    }

    private List<Integer> dead() {
        return thaw.deadRecords().stream()
                .map(letter -> Byte.toUnsignedInt(
                        letter.record().headers().lastHeader(SENT).value()[0]))
                .toList();
    }

    /** Some rows, after the records from this one on. */
    private List<Row> afterRecords(Collection<Row> rows, int first) {
        List<Integer> dead = dead();
        Map<Object, Row> byKey = new HashMap<>();
        rows.forEach(row -> byKey.put(row.get(0), row));
        IntStream.range(first, sent.size())
                .filter(i -> !dead.contains(i))
                .mapToObj(sent::get)
                .forEach(one -> byKey.compute(one.key, (key, old) -> one.row));
        return List.copyOf(byKey.values());
    }

    /** No DDL has changed a value in ClickHouse. */
    private void judgeSinceCutover() {
        assertThat(clickhouse.rowsUnderFinal().values())
                .as("ClickHouse since the cutover")
                .containsExactlyInAnyOrderElementsOf(afterRecords(atCutover.rows, atCutover.sent).stream()
                        .map(world::filled)
                        .toList());
        if (isHeld()) {
            thaw.see(Seen.HELD);
        }
    }

    @Override
    public void judge() {
        answer();
        // No command is waiting, so DDL that leaves no hint is found by the hourly look.
        world.pass(Duration.ofHours(1));
        thaw.settle(this::isFollowed);
        probe();

        List<Integer> dead = dead();
        assertThat(dead).as("the dead letters").doesNotHaveDuplicates().noneMatch(index -> sent.get(index).fitted);
        for (int i = 0; i < sent.size(); i++) {
            Sent one = sent.get(i);
            if (!one.fitted && ((String) one.row.get(NOTE)).length() <= longestNote()) {
                thaw.see(dead.contains(i) ? Seen.DEAD_THOUGH_WIDER_NOW : Seen.STORED_ONCE_WIDER);
            }
        }
        Map<Integer, Integer> places = ddl.undisturbed();

        assertThat(clickhouse.rowsUnderFinal().values().stream()
                        .map(row -> places.values().stream().map(row::get).toList()))
                .as("the columns %s in ClickHouse", places)
                .containsExactlyInAnyOrderElementsOf(afterRecords(foreign.values(), 0).stream()
                        .map(row -> written(row, places))
                        .toList());
        if (world.table.columns().size() == ddl.undisturbed().size()) {
            assertThat(thaw.bridge().foreignWrites().count())
                    .as("echoes that were taken for foreign writes")
                    .isLessThanOrEqualTo(foreign.size());
        }
        if (atCutover != null) {
            judgeSinceCutover();
        } else {
            assertThat(clickhouse.rowsUnderFinal().values().stream().map(world.table::content))
                    .as("ClickHouse against the columns that have its names now")
                    .containsExactlyInAnyOrderElementsOf(snowflake.byKey(0).values().stream()
                            .map(stored -> world.table.content(snowflake.schema.select(world.table, stored)))
                            .toList());
        }
        assertThat(thaw.everyRecord() + clickhouse.everyVersion())
                .as("all that Thaw has stored")
                .doesNotContain(SimulatedDdl.SECRET);
    }

    /** A job writes by Snowflake's columns, and a producer by its definition's. */
    private List<Object> written(Row row, Map<Integer, Integer> places) {
        return places.entrySet().stream()
                .map(place -> foreign.containsKey(row.get(0))
                        ? snowflake.schema.value(row, place.getKey())
                        : world.filled(row).get(place.getValue()))
                .toList();
    }
}
