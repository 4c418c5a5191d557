package dev.thaw.operations.verify;

import dev.thaw.protocol.liveness.Renewal;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Clock;
import java.time.Duration;

/** Keeps a table's topics from being trimmed until it is closed, or its process dies. A comparison reads them from its checkpoint on. */
final class TrimPause implements AutoCloseable {
    private static final Duration RENEWAL = Duration.ofSeconds(5);
    private static final Duration LASTS = Duration.ofSeconds(30);

    private final ProgressStore store;
    private final Clock clock;
    private volatile boolean closed;

    TrimPause(ProgressStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
        renew();
        Renewal.start("pause of trimming", RENEWAL, () -> closed, this::renew);
    }

    private void renew() {
        store.post(ProgressStore.COMPARING, clock.instant().plus(LASTS));
    }

    @Override
    public void close() {
        closed = true;
    }
}
