package dev.thaw.taxi.trips;

import dev.thaw.queries.csv.DateOrder;
import dev.thaw.queries.csv.DateOrderEvidence;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;

/**
 * What trips tell about the order of day and month, beyond their dates: a trip of a likely length in one order only, which
 * is weak evidence since real files have trips that last for weeks, and the exact form of the city's portal.
 */
final class TripDateOrder {
    private final DateOrderEvidence evidence;
    private final Map<DateOrder, Long> lineThatIsMixedIn = new EnumMap<>(DateOrder.class);

    TripDateOrder(Path file) {
        this.evidence = new DateOrderEvidence(file);
    }

    void add(TripTimes times) {
        if (!times.dependsOnOrder()) {
            return;
        }
        for (TripTime time : times.both()) {
            if (time.isInPortalForm()) {
                evidence.addUsuallyMonthFirst(times.line(), time.date());
            } else {
                evidence.add(times.line(), time.date(), "'" + time.text() + "'");
            }
        }
        for (DateOrder order : DateOrder.values()) {
            if (times.areLikelyIn(order) && !times.areLikelyIn(order.other())) {
                evidence.suggest(times.line(), order);
            }
            if (times.areMixedIn(order)) {
                lineThatIsMixedIn.putIfAbsent(order, times.line());
            }
        }
    }

    DateOrder order() {
        DateOrder order = evidence.order();
        Long mixed = lineThatIsMixedIn.get(order);
        if (mixed != null) {
            throw evidence.error(
                    mixed, "the pickup and the drop-off do not agree on whether the day or the month comes first.");
        }
        return order;
    }
}
