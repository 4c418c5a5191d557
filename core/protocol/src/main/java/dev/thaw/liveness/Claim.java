package dev.thaw.liveness;

import dev.thaw.model.Waiting;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * A claim that lapses unless it is written again and again, so that it ends with the process that holds it. A worker has one on its
 * split, a rebuild on the roles that it pauses, and a comparison on the records that it reads.
 */
public final class Claim implements AutoCloseable {

    /** So many renewals in a row must fail before a claim lapses. */
    private static final int RENEWALS = 20;

    private final Duration lasts;
    private final Clock clock;
    private final Consumer<Instant> write;
    private volatile boolean closed;

    /** @param write stores the claim, given the time at which it lapses */
    public Claim(Duration lasts, Clock clock, Consumer<Instant> write) {
        this.lasts = lasts;
        this.clock = clock;
        this.write = write;
    }

    /** Writes the claim now, and keeps renewing it on the thread until it is closed. */
    public Claim hold(Executor thread) {
        renew();
        thread.execute(() -> {
            while (!Waiting.until(lasts.dividedBy(RENEWALS), () -> closed)) {
                try {
                    renew();
                } catch (RuntimeException e) {
                    LoggerFactory.getLogger(Claim.class).debug("Could not renew a claim", e);
                }
            }
        });
        return this;
    }

    private synchronized void renew() {
        if (!closed) {
            write.accept(clock.instant().plus(lasts));
        }
    }

    /** No renewal follows once this has returned, so the holder's own last word stands. */
    @Override
    public synchronized void close() {
        closed = true;
    }
}
