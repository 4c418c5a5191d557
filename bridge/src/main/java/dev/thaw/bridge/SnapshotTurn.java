package dev.thaw.bridge;

import dev.thaw.core.role.Assignment;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/** A place among the few snapshots that a process reads at a time. Each holds large chunks of a result in memory. */
final class SnapshotTurn implements AutoCloseable {
    private static final long HEAP_PER_SNAPSHOT = 400L << 20;

    private final Semaphore places;
    private final AtomicBoolean held = new AtomicBoolean();

    SnapshotTurn(Semaphore places) {
        this.places = places;
    }

    static Semaphore places() {
        return new Semaphore((int) Math.max(2, Runtime.getRuntime().maxMemory() / HEAP_PER_SNAPSHOT));
    }

    /** Returns false if the assignment ended first. */
    boolean await(Assignment assignment) {
        return assignment.await(() -> {
            held.set(places.tryAcquire());
            return held.get();
        });
    }

    void release() {
        if (held.getAndSet(false)) {
            places.release();
        }
    }

    @Override
    public void close() {
        release();
    }
}
