package dev.thaw.bridge.source;

import dev.thaw.model.Sleeper;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the times at which checkpoints are taken. */
final class CheckpointPlanner {
    /** Snowflake does not promise that two tables change at one instant, so the positions must hold this long each way. */
    private static final Duration MARGIN = Duration.ofMillis(100);

    /** The live records of one window are held in memory. */
    private static final int MAX_LIVE_RECORDS = 50_000;

    private static final Duration SHORTEST_WINDOW = Duration.ofSeconds(1);
    private static final Duration WAREHOUSE_BILLED = Duration.ofSeconds(60);
    private static final int TRIES = 12;

    private final SourceHistory history;
    private final Duration settle;
    private final Sleeper sleeper;
    private Seen token = new Seen("", Instant.MAX);
    private Seen created = new Seen("", Instant.MAX);

    record Next(SourceOffset offset, Reach reach) {}

    /** What the window up to an offset covers. */
    enum Reach {
        /** Nothing has changed, so no query needs to wake the warehouse. */
        NOTHING,
        /** It was cut short, so the next window should follow at once. */
        SOME_CHANGES,
        ALL_CHANGES
    }

    private record Seen(String value, Instant since) {}

    CheckpointPlanner(SourceHistory history, Duration settle, Sleeper sleeper) {
        this.history = history;
        this.settle = settle;
        this.sleeper = sleeper;
    }

    /**
     * Chooses the end of the next window. It is later than {@code from}, at least {@code settle} behind Snowflake's clock,
     * and not within {@link #MARGIN} of a commit of the Snowflake sink. So its positions say exactly which live records
     * the table had at its time, and reading the table at that time always gives the same rows.
     *
     * @param from null for a first offset
     * @return nothing, after a short wait, if there is no such time yet
     */
    Optional<Next> after(@Nullable SourceOffset from, SourceFacts facts) {
        Instant latest = history.now().minus(settle).minus(MARGIN);
        token = seen(token, history.changeToken() + " " + history.positionsToken());
        created = seen(created, facts.createdOn());
        if (from != null && !from.time().isBefore(token.since) && latest.isAfter(from.time())) {
            return Optional.of(new Next(from.standingUntil(latest), Reach.NOTHING));
        }
        if (from != null && latest.isAfter(from.time().plus(WAREHOUSE_BILLED)) && latest.isBefore(token.since)) {
            // An offset before the token was seen would leave the next window in doubt, and wake the warehouse twice.
            sleeper.sleep(Duration.between(latest, token.since));
            latest = token.since;
        }
        // A first offset must come after the table and its positions were created.
        Instant earliest = from != null ? from.time() : created.since.plus(MARGIN);
        Optional<SourceOffset> offset = steady(earliest, latest, facts);
        Reach reach = Reach.ALL_CHANGES;
        while (from != null && offset.isPresent() && isTooFar(from, offset.get())) {
            long half = Duration.between(earliest, offset.get().time()).toMillis() / 2;
            Optional<SourceOffset> nearer = steady(earliest, earliest.plusMillis(half), facts);
            if (nearer.isEmpty()) {
                break;
            }
            offset = nearer;
            reach = Reach.SOME_CHANGES;
        }
        if (offset.isEmpty()) {
            sleeper.sleep(MARGIN);
            return Optional.empty();
        }
        return Optional.of(new Next(offset.get(), reach));
    }

    /**
     * Spares a first offset the wait until the table is known to have been there, if Snowflake confirms that it was.
     *
     * @param setUp when the table was set up, on any machine's clock
     */
    void presumeSince(Instant setUp, SourceFacts facts) {
        if (created.since.equals(Instant.MAX) && facts.tracking() == SourceFacts.Tracking.CHANGES) {
            Instant now = history.now();
            Instant since = Collections.max(List.of(setUp, now.minus(settle).minus(MARGIN.multipliedBy(TRIES + 2))));
            if (since.isBefore(now) && history.listsChangesFrom(since)) {
                created = new Seen(facts.createdOn(), since);
            }
        }
    }

    private Seen seen(Seen before, String value) {
        return before.value.equals(value) ? before : new Seen(value, history.now());
    }

    private static boolean isTooFar(SourceOffset from, SourceOffset to) {
        return to.positions().since(from.positions()) > MAX_LIVE_RECORDS
                && to.time().isAfter(from.time().plus(SHORTEST_WINDOW));
    }

    /** The latest time in a span that is not close to one of the sink's commits. */
    private Optional<SourceOffset> steady(Instant after, Instant latest, SourceFacts facts) {
        Instant time = latest;
        for (int i = 0; i < TRIES && time.isAfter(after); i++, time = time.minus(MARGIN)) {

            Optional<Positions> before = history.positionsAt(time.minus(MARGIN));
            if (before.isPresent() && before.equals(history.positionsAt(time.plus(MARGIN)))) {
                return Optional.of(new SourceOffset(time, before.get(), facts.createdOn()));
            }
        }
        return Optional.empty();
    }
}
