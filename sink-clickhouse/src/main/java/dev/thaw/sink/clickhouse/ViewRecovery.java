package dev.thaw.sink.clickhouse;

import dev.thaw.core.ThawException;
import dev.thaw.core.state.ClickHouseProgress.Attempt;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.ClickHouseSql;
import dev.thaw.warehouse.clickhouse.DependentViews;
import dev.thaw.warehouse.clickhouse.Inventory;
import dev.thaw.warehouse.clickhouse.Part;
import dev.thaw.warehouse.clickhouse.TargetParts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Brings materialized views up to date after an insert that was cut short. ClickHouse writes a table and then its
 * views, and only a repeat under the same token reaches a view that missed rows which the table has. A table that has
 * forgotten the token would store those rows again, so the repeat is made only while it must remember.
 */
final class ViewRecovery {
    static final String TOKEN_WITHOUT_ROWS = "the table remembered its token but had lost its rows";
    private static final String FORGOTTEN = "ClickHouse may have forgotten its deduplication token";

    /** For the repeat to arrive. */
    private static final Duration MARGIN = Duration.ofMinutes(1);

    private final ClickHouse server;
    private final Table table;
    private final DependentViews views;
    private final TargetParts parts;

    ViewRecovery(ClickHouse server, Table table) {
        this.server = server;
        this.table = table;
        this.views = new DependentViews(server, table);
        this.parts = new TargetParts(server, table);
    }

    boolean exist() {
        return views.any();
    }

    /**
     * @param mayBeNew the most rows that the repeat adds to a table that remembers the token
     * @param repeat inserts the whole batch under the attempt's token
     * @return why a view may still be wrong
     */
    Optional<String> catchUp(Attempt attempt, long mayBeNew, Runnable repeat) {
        Optional<DependentViews.Memory> memory = views.memory();
        if (memory.isEmpty()) {
            return Optional.of("not every view is protected, as `thaw check` shows");
        }
        TargetParts.Listing before;
        try {
            before = parts.list();
        } catch (ThawException e) {
            if (e.kind() != ThawException.Kind.MISCONFIGURED) {
                throw e;
            }
            return Optional.of(FORGOTTEN);
        }
        if (!remembers(memory.get(), attempt, before.blocks())) {
            return Optional.of(FORGOTTEN);
        }
        repeat.run();
        List<Part> added = Inventory.of(before, 0).insertedIn(parts.list());
        return added.stream().mapToLong(Part::rows).sum() <= mayBeNew ? Optional.empty() : Optional.of(undo(added));
    }

    private boolean remembers(DependentViews.Memory memory, Attempt attempt, long blocks) {
        Instant since = attempt.wholeSince();
        return since != null
                && !memory.changedAt().isAfter(since)
                && blocks - attempt.blocksBefore() < memory.blocks()
                && Duration.between(since, server.now()).plus(MARGIN).compareTo(memory.time()) < 0;
    }

    /** A power cut can take the server's record of tokens and leave the rows, which nothing shows beforehand. */
    private String undo(List<Part> added) {
        String cause = "ClickHouse had lost its deduplication token";
        try {
            parts.dropRepeats(added);
            return cause;
        } catch (ThawException e) {
            if (e.kind() == ThawException.Kind.UNAVAILABLE) {
                throw e;
            }
            return cause
                    + ". Without FINAL the table shows those rows twice until they merge, so first run: OPTIMIZE TABLE "
                    + ClickHouseSql.name(table.target()) + " FINAL";
        }
    }
}
