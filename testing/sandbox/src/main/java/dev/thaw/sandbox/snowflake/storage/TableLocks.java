package dev.thaw.sandbox.snowflake.storage;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The locks that make {@code UPDATE}, {@code DELETE} and {@code MERGE} on one table wait for each other. */
final class TableLocks {
    /** Snowflake aborts a transaction that has been idle for this long while another waits for it. */
    private static final Duration ABANDONED = Duration.ofMinutes(5);

    private static final long CANCEL_CHECK_MILLIS = 50;

    private final Consumer<Transaction> abort;
    private final Map<TableStore, Transaction> holders = new HashMap<>();
    private final Map<Transaction, TableStore> waiters = new HashMap<>();

    TableLocks(Consumer<Transaction> abort) {
        this.abort = abort;
    }

    void acquire(Transaction transaction, TableStore store, Duration timeout, Runnable checkNotCancelled) {
        long start = System.nanoTime();
        try {
            for (Transaction holder = take(transaction, store); holder != null; holder = take(transaction, store)) {
                checkNotCancelled.run();
                transaction.touch();
                if (holder.idleNanos() > ABANDONED.toNanos()) {
                    abort.accept(holder);
                } else if (System.nanoTime() - start >= timeout.toNanos()) {
                    throw new SnowflakeException("000625", "57014", """
                            Transaction %s has locked the table and has not yet finished. Your statement was aborted \
                            because it waited longer than LOCK_TIMEOUT, %s seconds.""".formatted(holder.id(), timeout.toSeconds()));
                } else {
                    awaitRelease(store, holder);
                }
            }
        } finally {
            stopWaiting(transaction);
        }
    }

    synchronized void releaseAll(Transaction transaction) {
        holders.values().removeIf(transaction::equals);
        notifyAll();
    }

    /** Takes the lock, or returns the transaction that holds it. */
    private synchronized @Nullable Transaction take(Transaction transaction, TableStore store) {
        transaction.checkOpen();
        Transaction holder = holders.computeIfAbsent(store, free -> transaction);
        if (holder.equals(transaction)) {
            waiters.remove(transaction);
            return null;
        }
        for (Transaction next = holder; next != null; next = holders.get(waiters.get(next))) {
            if (next.equals(transaction)) {
                throw new SnowflakeException("000625", "57014", "Your statement was aborted to resolve a deadlock.");
            }
        }
        waiters.put(transaction, store);
        return holder;
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is in acquire, which has to leave the monitor between waits.
    private synchronized void awaitRelease(TableStore store, Transaction holder) {
        try {
            if (holder.equals(holders.get(store))) {
                wait(CANCEL_CHECK_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw SnowflakeException.cancelled();
        }
    }

    private synchronized void stopWaiting(Transaction transaction) {
        waiters.remove(transaction);
    }
}
