package dev.thaw.monitor.view;

import dev.thaw.core.state.Board;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** A table's recent parity lag. It is kept in Kafka, so that every monitor draws the same chart. */
public record LagHistory(List<Point> points) {
    static final Board.Entry<LagHistory> ENTRY = new Board.Entry<>("lag-history", LagHistory.class);
    static final LagHistory EMPTY = new LagHistory(List.of());
    static final Duration STEP = Duration.ofSeconds(5);
    private static final Duration KEPT = Duration.ofMinutes(15);

    /**
     * @param at in seconds since 1970
     * @param seconds the highest lag that was seen since the point before
     */
    public record Point(long at, double seconds) {}

    boolean isDue(Instant now) {
        return points.isEmpty() || points.get(points.size() - 1).at + STEP.toSeconds() <= now.getEpochSecond();
    }

    LagHistory plus(Instant now, double seconds) {
        long oldest = now.minus(KEPT).getEpochSecond();
        return new LagHistory(Stream.concat(
                        points.stream().filter(point -> point.at > oldest),
                        Stream.of(new Point(now.getEpochSecond(), seconds)))
                .toList());
    }
}
