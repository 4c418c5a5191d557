package dev.thaw.simulated;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;

/** Time passes only when a test says so. */
public class SimulatedClock extends Clock {
    private final AtomicReference<Instant> now;

    public SimulatedClock() {
        now = new AtomicReference<>(Instant.parse("2025-01-01T00:00:00Z"));
    }

    /** One that always shows the other's time. */
    SimulatedClock(SimulatedClock other) {
        now = other.now;
    }

    public void pass(Duration duration) {
        now.set(instant().plus(duration));
    }

    @Override
    public Instant instant() {
        return now.get();
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        return this;
    }
}
