package dev.thaw.bridge.snapshot;

import dev.thaw.liveness.Lease;
import java.time.Clock;
import java.time.Instant;

/** Holds batches to {@code backfillRate}. Time that was lost is not made up for. */
public final class Throttle {
    private final int rate;
    private final Clock clock;
    private Instant last;

    /** @param rate rows a second, or 0 for no limit */
    public Throttle(int rate, Clock clock) {
        this.rate = rate;
        this.clock = clock;
        this.last = clock.instant();
    }

    /** Waits until so many more rows are due. Returns false if the lease ended first. */
    public boolean await(Lease lease, long rows) {
        Instant due = rate > 0 ? last.plusMillis(rows * 1_000 / rate) : Instant.MIN;
        boolean active = lease.await(() -> !clock.instant().isBefore(due));
        last = clock.instant();
        return active;
    }
}
