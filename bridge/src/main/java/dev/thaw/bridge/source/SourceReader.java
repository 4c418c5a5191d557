package dev.thaw.bridge.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.bridge.source.CheckpointPlanner.Reach;
import dev.thaw.core.ThawException;
import dev.thaw.model.Sleeper;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.version.RowChange;
import dev.thaw.model.version.SchemaStamp;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.snowflake.ColumnIdentity;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceFacts.Tracking;
import dev.thaw.snowflake.SourceHistory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the changes from each offset to the next. */
public final class SourceReader implements AutoCloseable {

    /** A window can be large, and records that have a new column wait until it is noticed. */
    private static final int BATCHES_PER_CHECK = 160;

    /** An event is in memory several times over on its way through the connector, and each collection copies it. */
    private static final int MAX_CHANGES = 5_000;

    private static final int MAX_CELLS = 400_000;
    private static final int MAX_CHARACTERS = 16 << 20;

    private static final String ALTERED = "It was altered in Snowflake, so a name may now stand for another column.";

    private final ReadPlan plan;
    private final SourceHistory history;
    private final CheckpointPlanner planner;
    private @Nullable SourceOffset from;
    private @Nullable SourceOffset resumeTo;
    private @Nullable SourceOffset refusedFrom;
    private @Nullable Window window;
    private long batches;

    private record Window(CheckpointPlanner.Next end, Supplier<@Nullable RowChange> changes, Runnable close) {
        Window stamped(SchemaStamp stamp) {
            return new Window(new CheckpointPlanner.Next(end.offset().stamped(stamp), end.reach()), changes, close);
        }
    }

    public SourceReader(SourceHistory history, ReadPlan plan, Sleeper sleeper) {
        this.plan = plan;
        this.history = history;
        this.planner = new CheckpointPlanner(history, plan.settle(), sleeper);
        this.from = plan.from();
        this.resumeTo = plan.to();
    }

    @Override
    public void close() {
        if (window != null) {
            window.close.run();
        }
    }

    /**
     * Where a snapshot is to be taken. Empty while there is no such offset.
     *
     * @param setUp when {@code init} set the table up
     */
    public Optional<SourceOffset> snapshotOffset(Instant setUp) {
        SourceFacts facts = history.facts();
        requireReadable(facts);
        planner.presumeSince(setUp, facts);
        return firstOffset(facts);
    }

    private Optional<SourceOffset> firstOffset(SourceFacts facts) {
        return planner.after(null, facts)
                .map(next -> next.offset().stamped(look(known()).stamp()));
    }

    /** The latest offset at which rows have been read. */
    private @Nullable SourceOffset known() {
        return resumeTo != null ? resumeTo : from;
    }

    private ColumnIdentity.Look look(@Nullable SourceOffset since) {
        return history.identity().lookToRead(since, plan.skipConfirmed());
    }

    /** Empty while no new offset can be taken. */
    public Optional<SourceEvent> next() {
        if (window != null) {
            if (++batches % BATCHES_PER_CHECK == 0) {
                history.requireAsDefined();
            }
            return Optional.of(read(window));
        }
        SourceFacts facts = null;
        SourceOffset known = known();
        try {
            facts = history.facts();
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

    private void requireReadable(SourceFacts facts) {
        history.requireAsDefined();
        facts.lacksHistory(plan.table().source()).ifPresent(reason -> {
            throw ThawException.refused(reason);
        });
    }

    private static boolean isReplaced(@Nullable SourceOffset known, SourceFacts facts) {
        return known != null && !known.tableCreated().equals(facts.createdOn());
    }

    private SourceEvent unreadable(SourceOffset last, @Nullable SourceFacts facts, ThawException failure) {
        SourceOffset offset = last.withoutTable(
                Collections.max(List.of(last.time(), history.now().minus(plan.settle()))));
        from = offset;
        resumeTo = null;
        String reason = facts == null
                ? "The table was dropped in Snowflake, or hidden from Thaw's role."
                : "The table was replaced in Snowflake by one that Thaw cannot read.";
        return new SourceEvent.Unreadable(offset, failure, reason, facts == null ? "" : state(facts));
    }

    private String state(SourceFacts facts) {
        return facts.createdOn() + " " + history.changeToken();
    }

    private Optional<SourceEvent> next(@Nullable SourceOffset known, SourceFacts facts) {
        if (isReplaced(known, facts)) {
            return gap(
                    facts,
                    facts.kind() == SourceFacts.Kind.VIEW
                            ? "The view, or something that it reads, was replaced or altered in Snowflake, or its user has other session parameters."
                            : "The table was replaced in Snowflake.");
        }
        if (from == null) {
            return gap(facts, null);
        }
        try {
            Optional<CheckpointPlanner.Next> next = resumeTo != null
                    ? Optional.of(new CheckpointPlanner.Next(resumeTo, Reach.SOME_CHANGES))
                    : planner.after(from, facts);
            if (facts.tracking() != Tracking.CHANGES
                    && next.filter(end -> end.reach() != Reach.NOTHING).isPresent()) {
                return gap(facts, untracked(facts));
            }
            return next.flatMap(end -> begin(end, facts));
        } catch (SnowflakeException e) {
            if (e.isHistoryGone()) {
                return gap(
                        facts,
                        facts.tracking() == Tracking.CHANGES
                                ? "Snowflake's history no longer reaches back to the last checkpoint."
                                : untracked(facts));
            } else if (!e.isRefusal()) {
                throw e;
            }
            return afterRefusal(facts, e);
        }
    }

    /**
     * The first refusal may come from a change of the columns, which the next look finds. A second one is a gap: Snowflake may say
     * that it tracks changes and then refuse them, as for some views, or for rows that are older than a NOT NULL.
     */
    private Optional<SourceEvent> afterRefusal(SourceFacts facts, SnowflakeException refusal) {
        if (!Objects.equals(refusedFrom, from)) {
            refusedFrom = from;
            return Optional.empty();
        }
        return gap(facts, "Snowflake refuses to list the changes since the last checkpoint. " + refusal.getMessage());
    }

    private String untracked(SourceFacts facts) {
        return facts.kind() == SourceFacts.Kind.TABLE
                ? "Change tracking is off, so each change costs a full comparison. Run: "
                        + facts.trackChangesStatement(plan.table().source())
                : "Snowflake cannot list the changes to it.";
    }

    /** A table that was replaced after the facts were read fails in ways that suggest other causes. The next look names the true one. */
    private Optional<SourceEvent> gap(SourceFacts facts, @Nullable String reason) {
        return firstOffset(facts)
                .filter(offset -> !isReplaced(offset, history.facts()))
                .map(offset -> {
                    // The offset is later than the last look at the columns, and a checkpoint says that they held until
                    // its time.
                    history.requireAsDefined();
                    from = offset;
                    resumeTo = null;
                    return new SourceEvent.Gap(offset, reason, state(facts));
                });
    }

    /** DDL changes rows without a trace in CHANGES. A query's columns are fixed once it runs, so the look that counts comes after it. */
    private Optional<SourceEvent> begin(CheckpointPlanner.Next next, SourceFacts facts) {
        if (next.reach() == Reach.NOTHING) {
            return begin(new Window(next, () -> null, () -> {}));
        }
        SourceOffset since = requireNonNull(known());
        if (!plan.table().skipped().isEmpty() && !look(since).isSame()) {
            return gap(facts, ALTERED);
        }
        Window opened = open(next);
        try {
            ColumnIdentity.Look look = look(since);
            if (look.isSame()) {
                return begin(resumeTo != null ? opened : opened.stamped(look.stamp()));
            }
        } finally {
            if (window == null) {
                opened.close.run();
            }
        }
        return gap(facts, ALTERED);
    }

    private Optional<SourceEvent> begin(Window opened) {
        window = opened;
        resumeTo = null;
        return Optional.of(new SourceEvent.Begin(opened.end.offset()));
    }

    private Window open(CheckpointPlanner.Next end) {

        Cursor<SourceHistory.Delta> deltas =
                history.changes(requireNonNull(from).time(), end.offset().time());
        return new Window(end, new NetChanges(plan.table(), deltas::next)::next, deltas::close);
    }

    /** As many changes as one Kafka transaction should carry. */
    private List<RowChange> take(Supplier<@Nullable RowChange> source) {
        int limit = Math.min(MAX_CHANGES, MAX_CELLS / plan.table().columns().size());
        List<RowChange> changes = new ArrayList<>();
        long characters = 0;
        for (RowChange change;
                changes.size() < limit && characters < MAX_CHARACTERS && (change = source.get()) != null; ) {
            changes.add(change);
            characters += requireNonNullElse(change.after(), change.before()).characters();
        }
        return changes;
    }

    private SourceEvent read(Window open) {
        List<RowChange> changes = take(open.changes);
        if (!changes.isEmpty()) {
            return new SourceEvent.Rows(changes);
        }
        open.close.run();
        window = null;
        from = open.end.offset();
        return new SourceEvent.End(open.end.reach() == Reach.SOME_CHANGES);
    }
}
