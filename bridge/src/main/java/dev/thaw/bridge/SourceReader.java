package dev.thaw.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.RowChange;
import dev.thaw.core.table.Row;
import dev.thaw.warehouse.Cursor;
import dev.thaw.warehouse.snowflake.Catalog;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import dev.thaw.warehouse.snowflake.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a snapshot, and then the changes from each moment to the next. */
final class SourceReader implements AutoCloseable {
    private static final int BATCH_CELLS = 400_000;
    private static final int BATCH_CHARACTERS = 16 << 20;

    private final ReadPlan plan;
    private final Snowflake session;
    private final Catalog catalog;
    private final SourceTable source;
    private final Moments moments;
    private @Nullable Moment from;
    private @Nullable Moment resumeTo;
    private @Nullable Window window;

    private record Window(Moments.Next end, Supplier<@Nullable RowChange> changes, Runnable close) {}

    SourceReader(ReadPlan plan, Environment environment) {
        this.plan = plan;
        this.session = new Snowflake(environment, plan.migration() + ":bridge");
        this.catalog = new Catalog(session, plan.table().source());
        this.source = new SourceTable(session, plan.table());
        this.moments = new Moments(session, plan);
        this.from = plan.from();
        this.resumeTo = plan.to();
    }

    /** Empty while no new moment can be taken. */
    Optional<SourceEvent> next() {
        if (window != null) {
            return Optional.of(read(window));
        }
        Catalog.Facts facts = null;
        Moment known = resumeTo != null ? resumeTo : from;
        try {
            facts = catalog.facts();
            requireReadable(facts);
        } catch (ThawException e) {
            boolean isOther = facts == null ? e.kind() == ThawException.Kind.MISCONFIGURED : isReplaced(known, facts);
            if (from == null || !isOther || e.kind() == ThawException.Kind.UNAVAILABLE) {
                throw e;
            }
            return Optional.of(unreadable(from, facts, e));
        }
        return next(known, facts);
    }

    private void requireReadable(Catalog.Facts facts) {
        catalog.requireAsDefined(plan.table());
        if (facts.retentionDays() == 0) {
            throw ThawException.refused(
                    plan.table() + " has no Time Travel, so it cannot be read at a checkpoint. Run: "
                            + catalog.keepHistoryStatement());
        }
    }

    private static boolean isReplaced(@Nullable Moment known, Catalog.Facts facts) {
        return known != null && !known.tableCreated().equals(facts.createdOn());
    }

    private SourceEvent unreadable(Moment last, Catalog.@Nullable Facts facts, ThawException failure) {
        Moment moment = last.withoutTable(
                Collections.max(List.of(last.time(), session.now().minus(plan.settle()))));
        from = moment;
        resumeTo = null;
        return facts == null
                ? new SourceEvent.Unreadable(
                        moment, failure, "The table was dropped in Snowflake, or hidden from Thaw's role.", "")
                : new SourceEvent.Unreadable(
                        moment,
                        failure,
                        "The table was replaced in Snowflake by one that Thaw cannot read.",
                        state(facts));
    }

    private String state(Catalog.Facts facts) {
        return facts.createdOn() + " " + catalog.changeToken();
    }

    private Optional<SourceEvent> next(@Nullable Moment known, Catalog.Facts facts) {
        if (isReplaced(known, facts)) {
            return unknown(facts, "The table was replaced in Snowflake.");
        }
        if (from == null && !plan.snapshot()) {
            return unknown(facts, null);
        }
        try {
            Optional<Moments.Next> next = resumeTo != null
                    ? Optional.of(new Moments.Next(resumeTo, false, true))
                    : moments.after(from, facts);
            if (next.isPresent()) {
                window = open(next.get());
                resumeTo = null;
            }
            return next.map(end -> new SourceEvent.Begin(end.moment(), facts.rows()));
        } catch (SnowflakeException e) {
            if (!e.isHistoryGone()) {
                throw e;
            }
            return unknown(
                    facts,
                    facts.changeTracking()
                            ? "Snowflake's history no longer reaches back to the last checkpoint."
                            : "Change tracking is off, so each change costs a full comparison. Run: "
                                    + catalog.trackChangesStatement());
        }
    }

    private Optional<SourceEvent> unknown(Catalog.Facts facts, @Nullable String reason) {
        return moments.after(null, facts).map(next -> {
            from = next.moment();
            resumeTo = null;
            return new SourceEvent.Unknown(next.moment(), reason, state(facts));
        });
    }

    private Window open(Moments.Next end) {
        if (end.idle()) {
            return new Window(end, () -> null, () -> {});
        }
        Instant time = end.moment().time();
        if (from == null) {
            Cursor<Row> rows = source.snapshot(time, plan.snapshotDone());
            return new Window(
                    end,
                    () -> {
                        Row row = rows.next();
                        return row == null ? null : new RowChange(plan.table().identityOf(row), null, row);
                    },
                    rows::close);
        }
        Cursor<SourceTable.Delta> deltas = source.changes(from.time(), time);
        return new Window(end, new Pairing(plan.table(), deltas::next)::next, deltas::close);
    }

    private SourceEvent read(Window open) {
        List<RowChange> changes = new ArrayList<>();
        long characters = 0;
        int limit = BATCH_CELLS / Math.max(20, plan.table().columns().size());
        if (from == null && plan.snapshotRate() > 0) {
            limit = Math.min(limit, plan.snapshotRate() / 4 + 1);
        }
        for (RowChange change;
                changes.size() < limit && characters < BATCH_CHARACTERS && (change = open.changes.get()) != null; ) {
            changes.add(change);
            characters += requireNonNullElse(change.after(), change.before()).characters();
        }
        if (!changes.isEmpty()) {
            return new SourceEvent.Rows(changes);
        }
        open.close.run();
        window = null;
        from = open.end.moment();
        return new SourceEvent.End(open.end.behind());
    }

    @Override
    public void close() {
        session.close();
    }
}
