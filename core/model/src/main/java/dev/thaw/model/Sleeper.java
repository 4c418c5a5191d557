package dev.thaw.model;

import java.time.Duration;

/** Lets time pass. It is {@link Waiting#sleep}, unless a test owns the clock. */
@FunctionalInterface
public interface Sleeper {
    void sleep(Duration duration);
}
