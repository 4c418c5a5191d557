package dev.thaw.monitor.view;

import dev.thaw.model.control.GateLimits;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a monitor last read from Kafka.
 *
 * @param stale whether it is too old to act on
 * @param problem why the latest attempt to read failed
 * @param headline null before the first reading
 */
public record Snapshot(
        String name,
        double ageSeconds,
        boolean stale,
        @Nullable String problem,
        double maxLagSeconds,
        @Nullable Headline headline,
        List<TableView> tables) {

    /** The age from which a reading is not to be acted on. */
    public static final Duration STALE = Duration.ofSeconds(10);

    /** So many tables always keep their detail, so that the page can show them without asking again. */
    private static final int DETAILED = 32;

    /** Only this table and the first few keep their detail. */
    public Snapshot focusedOn(String target) {
        Stream<TableView> rest = tables.stream()
                .skip(DETAILED)
                .map(view -> view.status().target().equals(target) ? view : view.brief());
        List<TableView> all =
                Stream.concat(tables.stream().limit(DETAILED), rest).toList();
        return new Snapshot(name, ageSeconds, stale, problem, maxLagSeconds, headline, all);
    }

    public static Snapshot of(
            String name, GateLimits limits, List<TableView> tables, Duration age, @Nullable String problem) {
        return new Snapshot(
                name,
                age.toMillis() / 1000.0,
                tables.isEmpty() || problem != null || age.compareTo(STALE) >= 0,
                problem,
                limits.maxLag().toMillis() / 1000.0,
                tables.isEmpty()
                        ? null
                        : Headline.of(tables.stream().map(TableView::status).toList()),
                tables);
    }
}
