package dev.thaw.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.protocol.deadletter.Hold;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.simulated.SimulatedClickHouse;
import dev.thaw.simulated.SimulatedSnowflake;
import dev.thaw.snowflake.SnowflakeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A table with no key in a random schedule. It has only six different rows, so nearly all are repeated, and some have
 * NULLs. The judge is the schedule's own list of writes.
 */
final class MultisetSimulation implements TableSchedule {
    /** What a schedule came across. Schedules that never do prove little. */
    enum Seen {
        DELETE_OF_A_REPEATED_ROW,
        COMPARISON_DURING_A_DELETE,
        CUTOVER,
        HELD_AND_LISTED,
        HELD_AND_COUNTED,
        APPLIED,
        ROLLBACK,
        RELAYED,
        TAMPERING
    }

    private record Sent(int partition, Row row) {}

    private final Table table;
    private final Random random;
    private final SimulatedSnowflake snowflake;
    private final SimulatedClickHouse clickhouse;
    private final SimulatedThaw thaw;
    private final Reconciler reconciler;
    private final boolean foreignWriter;
    private final boolean vandal;
    private final List<Sent> produced = new ArrayList<>();

    /** After the cutover: the rows that ClickHouse must have. Null while only some of the held changes are applied. */
    private List<Row> sinceCutover;

    MultisetSimulation(SimulatedRoles roles) {
        random = roles.world.random;
        table = TableSchedule.table(roles.nextName(), List.of(), "AT TIMESTAMP_NTZ(3)", "NOTE VARCHAR");
        thaw = new SimulatedThaw(roles, table, SimulatedThaw.Writer.any(random));
        thaw.init();
        snowflake = thaw.snowflake;
        clickhouse = thaw.clickhouse;
        reconciler = new Reconciler(thaw.migration, thaw.control(), snowflake.session(table), clickhouse);
        foreignWriter = random.nextInt(4) > 0;
        vandal = random.nextInt(4) == 0;
        change(Stream.generate(this::row).limit(random.nextInt(8)).toList(), List.of());
    }

    @Override
    public void step() {
        switch (random.nextInt(thaw.feed == null ? 21 : 23)) {
            case 0, 1, 2 -> produce();
            case 3, 4 -> writeStraightToSnowflake();
            case 5, 6 -> thaw.run(RoleName.SINK_SNOWFLAKE, 1 + random.nextInt(5));
            case 7, 8, 9 -> thaw.run(RoleName.BRIDGE, 1 + random.nextInt(12));
            case 10, 11, 12, 13 -> thaw.run(RoleName.SINK_CLICKHOUSE, 1 + random.nextInt(10));
            case 14 -> thaw.run(RoleName.FORWARDER, 1 + random.nextInt(4));
            case 15 -> disturbClickHouse();
            case 16, 17, 18 -> probe();
            case 19 -> applyHeldChanges();
            case 20 -> operate();
            default -> thaw.run(RoleName.RELAY, 1 + random.nextInt(6));
        }
    }

    private Row row() {
        int minute = random.nextInt(3);
        return Row.of(
                null, minute == 0 ? null : Instant.ofEpochSecond(60_000L * minute), random.nextBoolean() ? "a" : null);
    }

    private boolean isCutOver() {
        return thaw.control().authority().holdsSnowflakeChanges();
    }

    private void produce() {
        Row row = row();
        int partition = random.nextInt(table.partitions());
        if (thaw.feed == null) {
            byte[] value = new ChangeEncoder(table, thaw.schemaId).encode(new Change(null, row));
            thaw.migration
                    .broker()
                    .send(new ProducerRecord<>(thaw.migration.topics(table).dual(), partition, null, value));
        } else {
            thaw.feed.send(partition, null, row);
            thaw.see(Seen.RELAYED);
        }
        produced.add(new Sent(partition, row));
        Optional.ofNullable(sinceCutover).ifPresent(rows -> rows.add(row));
    }

    /** Inserts, deletes, both at once, or now and then a table that is emptied or replaced. */
    private void writeStraightToSnowflake() {
        if (!foreignWriter) {
            return;
        }
        Map<Object, Row> rows = snowflake.byKey(0);
        int how = random.nextInt(30);
        if (how == 0 && !isCutOver()) {
            snowflake.replace(snowflake.byKey(random.nextInt(4)));
            return;
        }
        List<Object> deleted = rows.keySet().stream()
                .filter(key -> how == 1 || random.nextInt(rows.size() + 1) == 0)
                .toList();
        if (deleted.stream().anyMatch(key -> Collections.frequency(rows.values(), rows.get(key)) > 1)) {
            thaw.see(Seen.DELETE_OF_A_REPEATED_ROW);
        }
        change(Stream.generate(this::row).limit(random.nextInt(3)).toList(), deleted);
    }

    private void change(List<Row> inserted, List<Object> deleted) {
        Map<Object, Row> writes = new HashMap<>();
        inserted.forEach(row -> writes.put(snowflake.newKey(), row));
        deleted.forEach(key -> writes.put(key, null));
        snowflake.commit(writes, snowflake.positions());
    }

    private void disturbClickHouse() {
        List<Identity> stored = clickhouse.identities().stream()
                .filter(identity -> clickhouse.latest(identity).row() != null)
                .toList();
        if (!vandal || stored.isEmpty() || random.nextBoolean()) {
            clickhouse.merge();
            return;
        }
        Identity victim = stored.get(random.nextInt(stored.size()));
        Row foreign = row().with(0, -1L - random.nextInt(1_000_000));
        switch (random.nextInt(7)) {
            case 0, 1 ->
                clickhouse.mutate(victim, clickhouse.latest(victim).row().with(2, "damaged"));
            case 2, 3 -> clickhouse.mutate(victim, null);
            case 4, 5 -> clickhouse.insert(List.of(new Write(table.identityOf(foreign), foreign, new Version(0, 0))));
            default -> clickhouse.truncate();
        }
        thaw.see(Seen.TAMPERING);
    }

    /** At the last checkpoint, whatever the bridge has shipped since. */
    private void probe() {
        Checkpoint checkpoint = thaw.bridge().checkpoint();
        if (checkpoint == null || !thaw.swept().reached(checkpoint)) {
            return;
        }
        if (clickhouse.writtenAfter(checkpoint).toList().stream().anyMatch(write -> write.row() == null)) {
            thaw.see(Seen.COMPARISON_DURING_A_DELETE);
        }
        compare(reconciler.holds()).ifPresent(found -> {
            thaw.publish(
                    found,
                    checkpoint,
                    thaw.control()
                            .authority()
                            .comparedTo(checkpoint, thaw.swept().live()));
            assertThat(vandal || thaw.isRepairDue() || found.total() == 0)
                    .as("a false alarm: %s", found.examples())
                    .isTrue();
            if (found.total() > 0 && random.nextInt(3) == 0) {
                requestRepair();
            }
        });
    }

    /** Empty if the source has been replaced, and the bridge has yet to notice. */
    private Optional<Findings> compare(Holds holds) {
        Checkpoint checkpoint = thaw.bridge().checkpoint();
        try {
            return Optional.of(reconciler
                    .at(checkpoint, holds)
                    .everything(thaw.control()
                            .authority()
                            .comparedTo(checkpoint, thaw.swept().live()))
                    .findings());
        } catch (SnowflakeException e) {
            return Optional.empty();
        }
    }

    private void requestRepair() {
        thaw.migration.controlLog().requestRepair(table.target());
    }

    private void applyHeldChanges() {
        if (!isCutOver() || random.nextInt(3) > 0) {
            return;
        }
        thaw.settle(() -> true);
        List<HeldChanges> withheld = reconciler.holds().withheld();
        if (!withheld.isEmpty()) {
            HeldChanges one = withheld.get(random.nextInt(withheld.size()));
            List<HeldChanges> applied = one.isListed() && random.nextBoolean() ? List.of(one) : withheld;
            thaw.migration
                    .controlLog()
                    .resolve(
                            table.target(),
                            applied.stream().map(HeldChanges::id).toList(),
                            Resolved.APPLIED);
            sinceCutover = applied.size() == withheld.size() ? snowflakeAndTheRest() : null;
            thaw.see(Seen.APPLIED);
        }
    }

    /** Snowflake's rows, and those of the producer that it has not got. */
    private List<Row> snowflakeAndTheRest() {
        List<Row> rows = new ArrayList<>(snowflake.byKey(0).values());
        for (int partition = 0; partition < table.partitions(); partition++) {
            int own = partition;
            produced.stream()
                    .filter(record -> record.partition == own)
                    .skip(snowflake.merged.stream()
                            .filter(version -> version.partition() == own)
                            .count())
                    .forEach(record -> rows.add(record.row));
        }
        return rows;
    }

    /** A cutover waits for the bridge, so that the list knows which changes are held. The sinks may be anywhere. */
    private void operate() {
        Phase phase = thaw.control().phase();
        if (phase == Phase.BACKFILL || random.nextInt(3) > 0) {
            return;
        }
        thaw.runUntil(thaw::hasCaughtUp, RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
        Findings found = compare(Holds.NONE).orElseThrow();
        if (phase == Phase.DUAL_WRITE && found.total() == 0) {
            thaw.migration.controlLog().transition(thaw.control(), Phase.CUT_OVER, List.of(), null);
            sinceCutover = snowflakeAndTheRest();
            thaw.see(Seen.CUTOVER);
        } else if (phase == Phase.CUT_OVER && found.total(Difference.Kind.EXTRA) == 0) {
            thaw.migration.controlLog().transition(thaw.control(), Phase.DUAL_WRITE, List.of(), null);
            if (found.total() > 0) {
                requestRepair();
            }
            thaw.see(Seen.ROLLBACK);
        }
    }

    /** Only a vandal's damage gets a repair. All else must be right without one. */
    @Override
    public void judge() {
        thaw.settle(() -> true);
        if (vandal) {
            requestRepair();
            thaw.settle(() -> true);
        }
        assertThat(compare(reconciler.holds()).orElseThrow().examples())
                .as("differences at the end")
                .isEmpty();
        assertThat(snowflake.merged).as("the records that Snowflake got").doesNotHaveDuplicates();
        List<Row> expected =
                isCutOver() ? sinceCutover : List.copyOf(snowflake.byKey(0).values());
        if (expected != null) {
            assertThat(clickhouse.rowsUnderFinal().values().stream().map(row -> row.with(0, null)))
                    .as("ClickHouse")
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
        if (!isCutOver()) {
            assertThat(snowflake.merged).as("the records that Snowflake got").hasSize(produced.size());
        }
        if (!foreignWriter && !vandal) {
            assertThat(thaw.bridge().foreignWrites().count())
                    .as("echoes that were taken for foreign writes")
                    .isZero();
            assertThat(clickhouse.identities())
                    .as("rows that were inserted once")
                    .hasSameSizeAs(expected)
                    .allMatch(identity -> clickhouse.inserts(identity) == 1);
        }
        thaw.migration.heldLog(table).read(thaw.bridge()).stream()
                .filter(held -> held.hold().extent() != Hold.Extent.UNKNOWN)
                .forEach(held -> thaw.see(held.isListed() ? Seen.HELD_AND_LISTED : Seen.HELD_AND_COUNTED));
    }
}
