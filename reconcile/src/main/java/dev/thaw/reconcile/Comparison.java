package dev.thaw.reconcile;

import dev.thaw.core.Words;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Write;
import dev.thaw.core.parity.Difference;
import dev.thaw.core.parity.ParityEvent;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.reconcile.Judgement.Outcome;
import dev.thaw.warehouse.Cursor;
import dev.thaw.warehouse.Slice;
import dev.thaw.warehouse.clickhouse.TargetTable;
import dev.thaw.warehouse.snowflake.SourceTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compares ClickHouse with Snowflake at a checkpoint, and with the live log after it. ClickHouse must have applied
 * what it is compared with. Writers carry on meanwhile.
 */
public final class Comparison {
    private static final int BATCH = 20_000;
    private static final int MAX_BAD_KEYS = 100;
    private static final int MAX_REMEMBERED = 200_000;

    private final Table table;
    private final SourceTable source;
    private final TargetTable target;
    private final Issued issued;
    private final Checkpoint checkpoint;
    private final Consumer<Mismatch> listener;
    private final Findings findings = new Findings();

    /** A damaged row can show in more than one check. This is bounded, so past it a row may count twice. */
    private final Set<Object> reported = new HashSet<>();

    Comparison(
            Table table,
            SourceTable source,
            TargetTable target,
            Issued issued,
            Checkpoint checkpoint,
            Consumer<Mismatch> listener) {
        this.table = table;
        this.source = source;
        this.target = target;
        this.issued = issued;
        this.checkpoint = checkpoint;
        this.listener = listener;
    }

    public Findings findings() {
        return findings;
    }

    /** Every row on both sides, every key, and the live log up to the given place. */
    public Comparison everything(Positions upTo) {
        minutes(Minutes.ALL);
        liveLog(checkpoint.positions(), upTo);
        laterRows();
        keys();
        return this;
    }

    public Comparison minutes(Minutes minutes) {
        if (!minutes.isEmpty()) {
            findings.compared(
                    new Narrowing(table, source, target, checkpoint, slice -> rows(slice, minutes), findings::count)
                            .search(minutes));
        }
        return this;
    }

    /** Where fingerprints differ, the values decide. */
    private void rows(Slice slice, Minutes scope) {
        Map<Identity, Write> stored = new HashMap<>();
        target.rows(checkpoint, slice).drain(write -> stored.put(write.identity(), write));
        Map<Identity, Row> expected = new LinkedHashMap<>();
        source.rows(checkpoint.time(), slice).drain(row -> {
            findings.fetched(1);
            Identity identity = table.identityOf(row);
            if (expected.put(identity, row) != null && !scope.isAll()) {
                report(new Mismatch(Difference.Kind.DUPLICATE_KEY, identity, row, null, null));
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

        List<Outcome> outcomes = new ArrayList<>();
        expected.forEach((identity, row) ->
                outcomes.add(Judgement.atCheckpoint(table, checkpoint, identity, row, stored.get(identity))));
        for (Identity identity : onlyStored) {
            outcomes.add(
                    Judgement.atCheckpoint(table, checkpoint, identity, elsewhere.get(identity), stored.get(identity)));
        }
        settle(outcomes);
    }

    /** Checks that ClickHouse has each live write between two places. */
    public Comparison liveLog(Positions from, Positions to) {
        Map<Identity, Write> batch = new HashMap<>();
        NavigableSet<Long> minutes = new TreeSet<>();

        Runnable check = () -> {
            Map<Identity, Write> stored = target.find(batch.keySet());
            batch.values().forEach(write -> {
                Outcome outcome = Judgement.ofLiveWrite(table, write, stored.get(write.identity()));
                if (outcome instanceof Outcome.Wrong wrong) {
                    report(wrong.mismatch());
                }
            });
            batch.clear();
        };
        issued.readLive(from, to, write -> {
            findings.checkedLive(1);
            Row row = write.row();
            minutes.add(row == null ? table.minuteOf(write.identity()) : table.minuteOf(row));
            if (minutes.size() > Minutes.MAX_RANGES) {
                minutes.pollFirst();
            }
            batch.put(write.identity(), write);
            if (batch.size() == BATCH) {
                check.run();
            }
        });
        check.run();
        if (!minutes.isEmpty()) {
            Map<Long, Long> counts = target.counts(Minutes.around(minutes));
            minutes.forEach(
                    minute -> findings.count(new ParityEvent.Count(minute, null, counts.getOrDefault(minute, 0L))));
        }
        return this;
    }

    /** Fingerprints leave these rows out, so each is checked against its Kafka record. */
    private void laterRows() {
        try (Cursor<Write> later = target.writtenAfter(checkpoint)) {
            for (List<Write> batch = later.take(BATCH); !batch.isEmpty(); batch = later.take(BATCH)) {
                confirm(batch);
            }
        }
    }

    private void keys() {
        for (SourceTable.BadKey bad : source.badKeys(checkpoint.time(), MAX_BAD_KEYS)) {
            Difference.Kind kind = bad.isNull() ? Difference.Kind.NULL_KEY : Difference.Kind.DUPLICATE_KEY;
            findings.add(
                    kind,
                    Minutes.NONE,
                    false,
                    () -> new Difference(kind, Words.excerpt(bad.key(), 120), Minutes.NONE, List.of(), null));
        }
    }

    private void settle(List<Outcome> outcomes) {
        List<Write> later = new ArrayList<>();
        for (Outcome outcome : outcomes) {
            if (outcome instanceof Outcome.Wrong wrong) {
                report(wrong.mismatch());
            } else if (outcome instanceof Outcome.Superseded superseded) {
                later.add(superseded.by());
            }
        }
        confirm(later);
    }

    private void confirm(List<Write> later) {
        Function<Write, @Nullable Write> records = issued.find(checkpoint, later);
        List<Mismatch> wrong = later.stream()
                .flatMap(row -> Judgement.ofLaterRow(table, row, records.apply(row)).stream())
                .toList();
        // A damaged version that has been replaced, by a repair for one, no longer shows under FINAL.
        Map<Identity, Write> latest =
                target.find(wrong.stream().map(Mismatch::identity).toList());
        wrong.stream()
                .filter(mismatch -> Objects.equals(mismatch.stored(), latest.get(mismatch.identity())))
                .forEach(this::report);
    }

    private void report(Mismatch mismatch) {
        if (isNew(Arrays.asList(mismatch.identity(), mismatch.from()))) {
            listener.accept(mismatch);
        }
        if (isNew(mismatch.identity())) {
            findings.add(
                    mismatch.kind(),
                    mismatch.minute(table),
                    mismatch.from() == null,
                    () -> mismatch.describe(table, target));
        }
    }

    private boolean isNew(Object report) {
        return reported.size() < MAX_REMEMBERED ? reported.add(report) : !reported.contains(report);
    }
}
