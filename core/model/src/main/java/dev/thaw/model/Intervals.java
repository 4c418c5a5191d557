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
}
