package dev.thaw.model;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** Tells whether some time has passed. It starts out as if a long time had. */
public final class Stopwatch {
    private final Clock clock;
    private volatile Instant startedAt = Instant.EPOCH;

    public Stopwatch(Clock clock) {
        this.clock = clock;
    }

    public Stopwatch restart() {
        startedAt = clock.instant();
        return this;
    }

    /** Also true once the clock has been set back, so that nothing waits for it to catch up. */
    public boolean hasRun(Duration duration) {
        Duration elapsed = Duration.between(startedAt, clock.instant());
        return elapsed.isNegative() || elapsed.compareTo(duration) >= 0;
    }
}
