package dev.thaw.clickhouse.insert;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.parts.Part;
import dev.thaw.clickhouse.parts.PartInventory;
import dev.thaw.clickhouse.parts.TargetParts;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.InsertAttempt;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Brings materialized views up to date after an insert that was cut short. ClickHouse writes a table and then its
 * views, and only a repeat under the same token reaches a view that missed rows which the table has. A table that has
 * forgotten the token would store those rows again, so the repeat is made only while it must remember.
 */
record ViewRecovery(Table table, TargetInserts target, DependentViews views) {

    private static final String FORGOTTEN = "ClickHouse may have forgotten its deduplication token";

    /** For the repeat to arrive. */
    private static final Duration MARGIN = Duration.ofMinutes(1);

    /**
     * @param mayBeNew the most rows that the repeat adds to a table that remembers the token
     * @param repeat inserts the whole batch under the attempt's token
     * @return why a view may still be wrong
     */
    Optional<String> catchUp(InsertAttempt attempt, long mayBeNew, Runnable repeat) {
        Optional<DependentViews.Memory> memory = views.memory();
        if (memory.isEmpty()) {
            return Optional.of("not every view is protected, as `thaw check` shows");
        }
        TargetParts.Listing before;
        try {
            before = target.parts();
        } catch (ThawException e) {
            e.rethrowUnless(ThawException.Kind.MISCONFIGURED);
            return Optional.of(FORGOTTEN);
        }
        if (!remembers(memory.get(), attempt, before.blocks())) {
            return Optional.of(FORGOTTEN);
        }
        repeat.run();
        List<Part> added = PartInventory.of(before, 0).insertedIn(target.parts());
        return added.stream().mapToLong(Part::rows).sum() <= mayBeNew ? Optional.empty() : Optional.of(undo(added));
    }

    private boolean remembers(DependentViews.Memory memory, InsertAttempt attempt, long blocks) {
        Instant since = attempt.wholeSince();
        return since != null
                && !memory.changedAt().isAfter(since)
                && blocks - attempt.blocksBefore() < memory.blocks()
                && Duration.between(since, target.now()).plus(MARGIN).compareTo(memory.time()) < 0;
    }

    /** A power cut can take the server's record of tokens and leave the rows, which nothing shows beforehand. */
    private String undo(List<Part> added) {
        String cause = "ClickHouse had lost its deduplication token";
        try {
            target.dropRepeats(added);
            return cause;
        } catch (ThawException e) {
            e.rethrowIfUnavailable();
            return cause
                    + ". Without FINAL the table shows those rows twice until they merge, so first run: OPTIMIZE TABLE "
                    + ClickHouseSql.name(table.target()) + " FINAL";
        }
    }
}
