package dev.thaw.simulation;

import dev.thaw.model.table.Row;
import dev.thaw.model.version.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The simulation's own list of what was done to each key, from which it judges what the key must hold. */
final class WriteHistory {
    private final Map<Object, List<Event>> byKey = new HashMap<>();

    /** A producer's change, or with none a change made in a warehouse, of which the list does not know the outcome. */
    private static final class Event {
        final Change change;
        boolean counts;

        Event(Change change, boolean counts) {
            this.change = change;
            this.counts = counts;
        }
    }

    private List<Event> of(Object key) {
        return byKey.computeIfAbsent(key, unused -> new ArrayList<>());
    }

    void produced(Object key, Change change) {
        of(key).add(new Event(change, true));
    }

    /** A dead letter does not count until it is retried, and then in its first place. */
    void count(Change change, boolean counts) {
        events().filter(event -> event.change == change).forEach(event -> event.counts = counts);
    }

    void changedInSnowflake(Object key, boolean held) {
        of(key).add(new Event(null, !held));
    }

    /** The operator has taken Snowflake's word. */
    void release(Predicate<Object> keys) {
        byKey.forEach((key, events) -> events.stream()
                .filter(event -> event.change == null && keys.test(key))
                .forEach(event -> event.counts = true));
    }

    private Stream<Event> events() {
        return byKey.values().stream().flatMap(List::stream);
    }

    Set<Object> keys() {
        return byKey.keySet();
    }

    /** The key's row or none, unless Snowflake has had the last word on it. */
    Optional<List<Row>> expected(Object key) {
        Event last = of(key).stream()
                .filter(event -> event.counts)
                .reduce((earlier, later) -> later)
                .orElse(null);
        if (last == null) {
            return Optional.of(List.of());
        }
        return Optional.ofNullable(last.change)
                .map(change -> Stream.ofNullable(change.after()).toList());
    }

    boolean wasWrittenOnce(Object key) {
        return of(key).size() == 1 && of(key).get(0).counts && of(key).get(0).change != null;
    }
}
