package dev.thaw.model;

import java.time.Duration;
import java.time.Instant;

/** Intervals count from 1970, so that all tables and roles wake the warehouse at the same time. */
public final class Intervals {
    private Intervals() {}

    /** The number of the interval that a time is in. */
    public static long tick(Instant time, Duration interval) {
        return time.toEpochMilli() / Math.max(1, interval.toMillis());
    }

    /** The time between two passes over some tables that keeps to a rate, as far as the bounds allow. */
    public static Duration atRate(int tables, int perSecond, Duration shortest, Duration longest) {
        return Duration.ofMillis(
                Math.max(shortest.toMillis(), Math.min(longest.toMillis(), tables * 1_000L / perSecond)));
    }
}
