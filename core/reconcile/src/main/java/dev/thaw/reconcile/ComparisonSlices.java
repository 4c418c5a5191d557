package dev.thaw.reconcile;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Minutes.Part;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * A long comparison, cut into ranges of time with about as many rows each.
 *
 * @param isLong whether so much work is at stake that a query which fails is sent again
 */
record ComparisonSlices(List<Part> parts, boolean isLong) {
    static final long USUAL_ROWS = 5_000_000;

    /** Where Snowflake does not cluster a table by its time, each slice scans all of it. */
    private static final int MAX_SLICES = 10;

    private static final RetryPolicy<Object> AFTER_OUTAGE = RetryPolicy.builder()
            .handleIf(
                    failure -> failure instanceof ThawException known && known.kind() == ThawException.Kind.UNAVAILABLE)
            .withBackoff(Duration.ofSeconds(1), Duration.ofSeconds(30))
            .withMaxAttempts(7)
            .onRetry(attempt -> LoggerFactory.getLogger(ComparisonSlices.class)
                    .warn(
                            "Repeating a query of the comparison. {}",
                            attempt.getLastException().getMessage()))
            .build();

    static ComparisonSlices whole(Minutes minutes) {
        return new ComparisonSlices(List.of(new Part(minutes, 0)), false);
    }

    /** @param rowsByBlock see {@link Minutes#divide} */
    static ComparisonSlices of(Minutes minutes, SortedMap<Long, Long> rowsByBlock, int width, long fewestRows) {
        long total = rowsByBlock.values().stream().mapToLong(Long::longValue).sum();
        long wanted = Math.max(fewestRows, (total + MAX_SLICES - 1) / MAX_SLICES);
        return new ComparisonSlices(minutes.divide(rowsByBlock, width, wanted), total >= fewestRows);
    }

    long rows() {
        return parts.stream().mapToLong(Part::rows).sum();
    }

    /** @param query must do no harm when it is repeated */
    <T> T ask(Supplier<T> query) {
        return isLong ? Failsafe.with(AFTER_OUTAGE).get(query::get) : query.get();
    }

    void run(Runnable check) {
        ask(() -> {
            check.run();
            return true;
        });
    }
}
