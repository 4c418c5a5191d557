package dev.thaw.reconcile;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.snowflake.SourceRows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Compares the rows of a table with no key. Only how often each row occurs counts, and not which ids it has.
 *
 * <p>It keeps the rows that do not balance from one slice to the next, since the two warehouses may hash a row
 * differently, and so put it in different slices.
 */
final class MultisetComparator {
    private static final int MAX_OPEN_CELLS = 2_000_000;

    private final Table table;
    private final SourceRows source;
    private final TargetRows target;
    private final Checkpoint checkpoint;
    private final Verdicts verdicts;
    private final Map<Object, Tally> open = new LinkedHashMap<>();

    interface Verdicts {
        void wrong(Mismatch mismatch);

        /** These have ended rows since the checkpoint, and have to be found in Kafka before they are believed. */
        void superseded(List<Write> tombstones);
    }

    /** One row, and its occurrences on each side. */
    private static final class Tally {
        final Row row;
        final List<Write> stored = new ArrayList<>(1);
        long inSnowflake;
        long correction;

        Tally(Row row) {
            this.row = row;
        }

        long lacking() {
            return Math.max(0, inSnowflake + correction) - stored.size();
        }
    }

    /** @param corrections see {@link Baseline}; only those in the minutes that are compared */
    MultisetComparator(
            Table table,
            SourceRows source,
            TargetRows target,
            Checkpoint checkpoint,
            Map<Row, Long> corrections,
            Verdicts verdicts) {
        this.table = table;
        this.source = source;
        this.target = target;
        this.checkpoint = checkpoint;
        this.verdicts = verdicts;
        corrections.forEach((row, count) -> tally(row).correction += count);
    }

    private Tally tally(Row row) {
        return open.computeIfAbsent(table.content(row), content -> new Tally(row));
    }

    /** Takes in a slice whose fingerprints differ. Returns how many rows it fetched from Snowflake. */
    long fetch(Slice slice) {
        long[] fetched = {0};
        target.rows(checkpoint, slice)
                .drain(write -> tally(requireNonNull(write.row())).stored.add(write));
        source.rows(checkpoint.time(), slice).drain(row -> {
            tally(row).inSnowflake++;
            fetched[0]++;
        });
        open.values().removeIf(tally -> tally.correction == 0 && tally.lacking() == 0);
        return fetched[0];
    }

    /** Settles the rows that are open once they take too much room. Those with a correction wait for the end. */
    void makeRoom() {
        if ((long) open.size() * table.columns().size() > MAX_OPEN_CELLS) {
            settle(open.values().stream().filter(tally -> tally.correction == 0).toList());
            open.values().removeIf(tally -> tally.correction == 0);
        }
    }

    void finish() {
        countUnfetched();
        settle(List.copyOf(open.values()));
        open.clear();
    }

    /** A row that no slice had is as often in Snowflake as in ClickHouse. If it should be rarer there, its ids are needed. */
    private void countUnfetched() {
        Map<Object, Tally> unfetched = new HashMap<>(open);
        unfetched.values().removeIf(tally -> tally.correction >= 0 || tally.inSnowflake > 0 || !tally.stored.isEmpty());
        if (unfetched.isEmpty()) {
            return;
        }
        Minutes minutes = Minutes.around(unfetched.values().stream()
                .map(tally -> table.minuteOf(tally.row))
                .toList());
        target.rows(checkpoint, Slice.of(minutes)).drain(write -> {
            Tally tally = unfetched.get(table.content(requireNonNull(write.row())));
            if (tally != null) {
                tally.stored.add(write);
                tally.inSnowflake++;
            }
        });
    }

    private void settle(List<Tally> tallies) {
        excuseEnded(tallies);
        for (Tally tally : tallies) {
            Row row = tally.row.with(0, null);
            for (long i = 0; i < tally.lacking(); i++) {
                verdicts.wrong(new Mismatch(Difference.Kind.MISSING, table.identityOf(row), row, null, null));
            }
            tally.stored.stream()
                    .sorted(Comparator.comparing(Write::version))
                    .limit(Math.max(0, -tally.lacking()))
                    .forEach(extra ->
                            verdicts.wrong(new Mismatch(Difference.Kind.EXTRA, extra.identity(), null, extra, null)));
        }
    }

    /** A row that seems to be missing may have been deleted since the checkpoint. Its minute is then compared again at a later one. */
    private void excuseEnded(List<Tally> tallies) {
        Map<Object, Tally> missing = new HashMap<>();
        tallies.stream()
                .filter(tally -> tally.lacking() > 0)
                .forEach(tally -> missing.put(table.content(tally.row), tally));
        if (missing.isEmpty()) {
            return;
        }
        List<Write> tombstones = new ArrayList<>();
        target.writtenAfter(checkpoint).drain(write -> {
            Tally tally = write.ended() == null ? null : missing.get(table.content(write.ended()));
            if (tally != null && tally.lacking() > 0) {
                tally.stored.add(write);
                tombstones.add(write);
            }
        });
        verdicts.superseded(tombstones);
    }
}
