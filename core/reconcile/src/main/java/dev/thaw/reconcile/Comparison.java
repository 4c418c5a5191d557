package dev.thaw.reconcile;

import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.model.Formats;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.reconcile.RowComparator.Outcome;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SourceRows;
import dev.thaw.snowflake.SourceTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Compares ClickHouse with Snowflake at a checkpoint, and with the live log after it. ClickHouse must have applied
 * what it is compared with. Writers carry on meanwhile.
 */
public final class Comparison {
    private static final int MAX_BAD_KEYS = 100;

    private final Table table;
    private final SourceRows source;
    private final TargetRows target;
    private final Baseline baseline;
    private final Checkpoint checkpoint;
    private final SourceOffset latest;
    private final boolean readsThePast;
    private final OutcomeResolver resolver;
    private final LiveLogCheck live;
    private Consumer<Progress> listener = progress -> {};
    private long rowsPerSlice = ComparisonSlices.USUAL_ROWS;
    private ComparisonSlices slices = ComparisonSlices.whole(Minutes.EMPTY);
    private final Findings findings = new Findings();

    /** About how many rows are compared, and how many there are. */
    public record Progress(long rows, long total) {}

    Comparison(
            TableControl control,
            SourceRows source,
            TargetRows target,
            LogLookup log,
            Checkpoint latest,
            Baseline baseline) {
        this.table = control.table();
        this.source = source;
        this.target = target;
        this.baseline = baseline;
        this.checkpoint = baseline.checkpoint();
        this.latest = latest.offset();
        this.readsThePast = !checkpoint.offset().equals(latest.offset());
        this.resolver = new OutcomeResolver(control, target, log, checkpoint, findings);
        this.live = new LiveLogCheck(table, target, log, checkpoint, findings, resolver);
        Optional.ofNullable(baseline.unchecked()).ifPresent(findings::leftOut);
    }

    /** Hands on the write that mends each difference that is found from now on, where one can. */
    public Comparison repairWith(Consumer<Write> consumer) {
        resolver.repairWith(consumer);
        return this;
    }

    /** Tells the listener before each slice, if the comparison is a long one. */
    public Comparison reportTo(Consumer<Progress> consumer) {
        listener = consumer;
        return this;
    }

    /** @param rows the fewest that make a slice */
    public Comparison inSlicesOf(long rows) {
        rowsPerSlice = rows;
        return this;
    }

    public Findings findings() {
        return findings;
    }

    /** Every row on both sides, every key, and the live log up to the given place. */
    public Comparison everything(Positions upTo) {
        minutes(Minutes.ALL);
        liveLog(checkpoint.positions(), upTo);
        slices.run(live::laterRows);
        askSnowflake(this::keys);
        if (table.hasMovableRows() && table.writers() == Writers.KAFKA) {
            slices.run(() -> live.staleRows(upTo));
        }
        return this;
    }

    public Comparison minutes(Minutes minutes) {
        if (minutes.isEmpty()) {
            return this;
        } else if (table.hasKey()) {
            askSnowflake(() -> search(minutes, slice -> slices.run(() -> rows(slice, minutes))));
            overrides(minutes);
        } else {
            askSnowflake(() -> multiset(minutes));
        }
        return this;
    }

    private void search(Minutes minutes, Consumer<Slice> suspect) {
        slices = minutes.size() <= ChecksumBisector.BLOCK
                ? ComparisonSlices.whole(minutes)
                : ComparisonSlices.of(
                        minutes,
                        target.estimate(minutes, new Grouping.ByTime(ChecksumBisector.BLOCK)),
                        ChecksumBisector.BLOCK,
                        rowsPerSlice);
        ChecksumBisector bisector = new ChecksumBisector(
                table,
                (slice, grouping) -> source.fingerprints(checkpoint.time(), slice, grouping),
                (slice, grouping) -> target.fingerprints(checkpoint, slice, grouping),
                slices,
                suspect,
                findings::count);
        long done = 0;
        for (Minutes.Part part : slices.parts()) {
            if (slices.isLong()) {
                listener.accept(new Progress(done, slices.rows()));
            }
            findings.compared(bisector.search(part.minutes()));
            done += part.rows();
        }
    }

    private void multiset(Minutes minutes) {
        Map<Row, Long> corrections = new LinkedHashMap<>(baseline.corrections());
        corrections.keySet().removeIf(row -> !minutes.contains(table.minuteOf(row)));
        MultisetComparator rows = new MultisetComparator(
                table, source, target, checkpoint, corrections, new MultisetComparator.Verdicts() {
                    @Override
                    public void wrong(Mismatch mismatch) {
                        resolver.report(mismatch);
                    }

                    @Override
                    public void superseded(List<Write> tombstones) {
                        resolver.confirm(tombstones);
                    }
                });
        search(minutes, slice -> {
            findings.fetched(source.identity().read(latest, () -> rows.fetch(slice)));
            rows.makeRoom();
        });
        rows.finish();
    }

    private void askSnowflake(Runnable question) {
        try {
            if (findings.unchecked().isEmpty()) {
                source.identity().requireSameIfSkipping(latest);
                question.run();
            }
        } catch (SnowflakeException e) {
            if (!e.isHistoryGone() || !readsThePast) {
                throw e;
            }
            findings.leftOut("Time Travel no longer reaches back to before the changes that are held.");
        }
    }

    /** Rows say nothing about ClickHouse once a name has gone to another table or column, so each fetch is followed by this. */
    private void requireSameSource() {
        source.identity().requireSame(latest);
    }

    private void overrides(Minutes minutes) {
        Map<Identity, Optional<Row>> due = new HashMap<>(baseline.overrides());
        due.entrySet()
                .removeIf(row -> !minutes.contains(
                        table.minuteOf(row.getKey(), row.getValue().orElse(null))));
        Map<Identity, Write> stored = target.find(due.keySet());
        List<Outcome> outcomes = new ArrayList<>();
        due.forEach((identity, row) -> outcomes.add(
                RowComparator.atCheckpoint(table, checkpoint, identity, row.orElse(null), stored.get(identity))));
        resolver.settle(outcomes);
    }

    /** Where fingerprints differ, the values decide. */
    private void rows(Slice slice, Minutes scope) {
        source.identity().requireSameIfSkipping(latest);
        Map<Identity, Write> stored = new HashMap<>();
        target.rows(checkpoint, slice).drain(write -> stored.put(write.identity(), write));
        stored.keySet().removeAll(baseline.overrides().keySet());
        Map<Identity, Row> expected = new LinkedHashMap<>();
        source.rows(checkpoint.time(), slice).drain(row -> {
            findings.fetched(1);
            Identity identity = table.identityOf(row);
            if (!baseline.overrides().containsKey(identity) && expected.put(identity, row) != null && !scope.isAll()) {
                resolver.report(new Mismatch(Difference.Kind.DUPLICATE_KEY, identity, row, null, null));
            }
        });

        // Before a row is called missing or extra, it is looked for in every minute.
        List<Identity> onlyStored = stored.keySet().stream()
                .filter(identity -> !expected.containsKey(identity))
                .toList();
        stored.putAll(target.find(expected.keySet().stream()
                .filter(identity -> !stored.containsKey(identity))
                .toList()));
        Map<Identity, Row> elsewhere = source.find(
                checkpoint.time(), onlyStored.stream().filter(table::fits).toList());

        requireSameSource();
        List<Outcome> outcomes = new ArrayList<>();
        expected.forEach((identity, row) ->
                outcomes.add(RowComparator.atCheckpoint(table, checkpoint, identity, row, stored.get(identity))));
        for (Identity identity : onlyStored) {
            outcomes.add(RowComparator.atCheckpoint(
                    table, checkpoint, identity, elsewhere.get(identity), stored.get(identity)));
        }
        resolver.settle(outcomes);
    }

    /** Checks that ClickHouse has each live write between two places. */
    public Comparison liveLog(Positions from, Positions to) {
        live.writes(from, to);
        return this;
    }

    private void keys() {
        Set<String> held =
                baseline.overrides().keySet().stream().map(table::keyOf).collect(Collectors.toSet());
        List<SourceTable.BadKey> found =
                slices.ask(() -> source.badKeys(checkpoint.time(), MAX_BAD_KEYS + held.size()));
        if (!found.isEmpty()) {
            requireSameSource();
        }
        for (SourceTable.BadKey bad : found) {
            if (held.contains(bad.key())) {
                continue;
            }
            Difference.Kind kind = bad.isNull() ? Difference.Kind.NULL_KEY : Difference.Kind.DUPLICATE_KEY;
            String key = Formats.excerpt(bad.key(), 120);
            findings.add(kind, Minutes.NONE, false, () -> new Difference(kind, key, Minutes.NONE, List.of(), null));
        }
    }
}
