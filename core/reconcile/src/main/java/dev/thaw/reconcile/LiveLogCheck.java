package dev.thaw.reconcile;

import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.StaleRows;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.reconcile.RowComparator.Outcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The part of a comparison that needs no Snowflake: it holds ClickHouse against what producers wrote. */
record LiveLogCheck(
        Table table,
        TargetRows target,
        LogLookup log,
        Checkpoint checkpoint,
        Findings findings,
        OutcomeResolver resolver) {
    private static final int BATCH = 20_000;

    /** Checks that ClickHouse has each live write between two places. */
    void writes(Positions from, Positions to) {
        Map<Identity, Write> batch = new HashMap<>();
        NavigableSet<Long> minutes = new TreeSet<>();
        Runnable check = () -> {
            Map<Identity, Write> stored = target.find(batch.keySet());
            List<Outcome> outcomes = batch.values().stream()
                    .map(write -> RowComparator.ofLiveWrite(table, write, stored.get(write.identity())))
                    .toList();
            for (Outcome outcome : resolver.byKey(outcomes)) {
                if (outcome instanceof Outcome.Wrong wrong) {
                    resolver.report(wrong.mismatch());
                }
            }
            batch.clear();
        };
        log.readLive(from, to, write -> {
            minutes.add(table.minuteOf(write.identity(), write.row()));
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
    }

    /** Fingerprints leave these rows out, so each is checked against its Kafka record. */
    void laterRows() {
        try (Cursor<Write> later = target.writtenAfter(checkpoint)) {
            for (List<Write> batch = later.take(BATCH); !batch.isEmpty(); batch = later.take(BATCH)) {
                resolver.confirm(batch);
            }
        }
    }

    /** The sink is still to sweep what it got after the given place, and what the bridge shipped after the checkpoint. */
    void staleRows(Positions upTo) {
        target.movedKeys(null, ofKey -> staleRows(ofKey, upTo));
    }

    private void staleRows(List<StaleRows.Latest> ofKey, Positions upTo) {
        List<Write> tombstones = StaleRows.tombstones(ofKey).stream()
                .filter(end -> end.version().position() < upTo.at(table.partitionOf(end.identity())))
                .toList();
        Map<Identity, Write> stored = target.findLatest(tombstones);
        for (Write tombstone : tombstones) {
            RowComparator.ofStaleRow(checkpoint, tombstone, stored.get(tombstone.identity()))
                    .ifPresent(resolver::report);
        }
    }
}
