package dev.thaw.taxi.trips;

import dev.thaw.queries.csv.DateOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The times of the trip in one line of a file. */
record TripTimes(long line, TripTime pickup, TripTime dropoff) {
    /** Well under a day, since swapping day and month turns a month between two times into a day. */
    private static final Duration LONGEST_LIKELY = Duration.ofHours(12);

    List<TripTime> both() {
        return List.of(pickup, dropoff);
    }

    boolean dependsOnOrder() {
        return pickup.date().dependsOnOrder() || dropoff.date().dependsOnOrder();
    }

    boolean areLikelyIn(DateOrder order) {
        return areLikely(order, order);
    }

    /** Whether they make a likely trip only if one of the two is read in the other order. */
    boolean areMixedIn(DateOrder order) {
        return !areLikelyIn(order) && (areLikely(order, order.other()) || areLikely(order.other(), order));
    }

    private boolean areLikely(DateOrder ofPickup, DateOrder ofDropoff) {
        Optional<Instant> start = pickup.in(ofPickup);
        Optional<Instant> end = dropoff.in(ofDropoff);
        return start.isPresent()
                && end.isPresent()
                && Duration.between(start.get(), end.get()).abs().compareTo(LONGEST_LIKELY) <= 0;
    }
}
