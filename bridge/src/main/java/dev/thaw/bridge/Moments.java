package dev.thaw.bridge;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.Waiting;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.Positions;
import dev.thaw.core.table.Writers;
import dev.thaw.warehouse.snowflake.Catalog;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the times at which checkpoints are taken. */
final class Moments {
    /** Snowflake does not promise that two tables change at one instant, so the positions must hold this long each way. */
    private static final Duration MARGIN = Duration.ofMillis(100);

    /** The live records of one window are held in memory. */
    private static final int MAX_LIVE_RECORDS = 50_000;

    private static final Duration SHORTEST_WINDOW = Duration.ofSeconds(1);
    private static final Duration WAREHOUSE_BILLED = Duration.ofSeconds(60);
    private static final int TRIES = 12;

    private final Snowflake session;
    private final Duration settle;
    private final List<Catalog> watched = new ArrayList<>();
    private final @Nullable PositionTable positions;
    private Seen token = new Seen("", Instant.MAX);
    private Seen created = new Seen("", Instant.MAX);

    /** @param idle whether nothing has changed, so that no query needs to wake the warehouse */
    record Next(Moment moment, boolean idle, boolean behind) {}

    private record Seen(String value, Instant since) {}

    Moments(Snowflake session, ReadPlan plan) {
        this.session = session;
        this.settle = plan.settle();
        this.positions = plan.table().writers() == Writers.KAFKA
                ? new PositionTable(session, plan.migration(), plan.table())
                : null;
        watched.add(new Catalog(session, plan.table().source()));
        if (positions != null) {
            watched.add(new Catalog(session, positions.name()));
        }
    }

    /** Waits a little and returns nothing if no later moment can be taken yet. */
    Optional<Next> after(@Nullable Moment from, Catalog.Facts facts) {
        Instant latest = session.now().minus(settle).minus(MARGIN);
        token = seen(token, watched.stream().map(Catalog::changeToken).collect(joining(" ")));
        created = seen(created, facts.createdOn());
        if (from != null && !from.time().isBefore(token.since) && latest.isAfter(from.time())) {
            return Optional.of(new Next(new Moment(latest, from.positions(), facts.createdOn()), true, false));
        }
        if (from != null && latest.isAfter(from.time().plus(WAREHOUSE_BILLED)) && latest.isBefore(token.since)) {
            // A moment before the token was seen would leave the next window in doubt, and so wake the warehouse twice.
            Waiting.sleep(Duration.between(latest, token.since));
            latest = token.since;
        }
        // A first moment must come after the table and its positions were created.
        Instant earliest = from != null ? from.time() : created.since.plus(MARGIN);
        Optional<Moment> moment = steady(earliest, latest, facts);
        boolean behind = false;
        while (from != null && moment.isPresent() && isTooFar(from, moment.get())) {
            Optional<Moment> nearer = steady(
                    earliest,
                    earliest.plusMillis(
                            Duration.between(earliest, moment.get().time()).toMillis() / 2),
                    facts);
            if (nearer.isEmpty()) {
                break;
            }
            moment = nearer;
            behind = true;
        }
        if (moment.isEmpty()) {
            Waiting.sleep(MARGIN);
            return Optional.empty();
        }
        return Optional.of(new Next(moment.get(), false, behind));
    }

    private Seen seen(Seen before, String value) {
        return before.value.equals(value) ? before : new Seen(value, session.now());
    }

    private static boolean isTooFar(Moment from, Moment to) {
        return to.positions().since(from.positions()) > MAX_LIVE_RECORDS
                && to.time().isAfter(from.time().plus(SHORTEST_WINDOW));
    }

    /** The latest time in a span that is not close to one of the sink's commits. */
    private Optional<Moment> steady(Instant after, Instant latest, Catalog.Facts facts) {
        Instant time = latest;
        for (int i = 0; i < TRIES && time.isAfter(after); i++, time = time.minus(MARGIN)) {
            if (positions == null) {
                return Optional.of(new Moment(time, Positions.start(0), facts.createdOn()));
            }
            Optional<Positions> before = positions.readAt(time.minus(MARGIN));
            if (before.isPresent() && before.equals(positions.readAt(time.plus(MARGIN)))) {
                return Optional.of(new Moment(time, before.get(), facts.createdOn()));
            }
        }
        return Optional.empty();
    }
}
