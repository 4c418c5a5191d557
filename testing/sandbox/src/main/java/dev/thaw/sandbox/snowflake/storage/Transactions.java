package dev.thaw.sandbox.snowflake.storage;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Begins and ends transactions, and keeps the clock that orders commits and reads.
 *
 * <p>A commit's time is later than any time handed out before, and no time is handed out until the commit is visible.
 * That is what makes a read at a past time repeatable.
 */
public final class Transactions {
    private final Engine engine;
    private final EngineConnection log;
    private final TableLocks locks = new TableLocks(this::rollBack);
    private final Map<Long, Transaction> open = new ConcurrentSkipListMap<>();
    private long clock;
    private long lastId;

    public Transactions(Engine engine, Storage storage) {
        this.engine = engine;
        this.log = engine.connect();
        this.clock = storage.lastCommitTime();
    }

    /** The time in epoch milliseconds. It sees every commit so far, and never another. */
    public synchronized long now() {
        clock = Math.max(clock, System.currentTimeMillis());
        return clock;
    }

    /** A time for a change, which no read so far can have asked about. */
    public synchronized long tick() {
        clock = Math.max(clock + 1, System.currentTimeMillis());
        return clock;
    }

    public synchronized Transaction begin(long sessionId) {
        // Snowflake's ids look like the start time in nanoseconds.
        lastId = Math.max(lastId + 1, now() * 1_000_000);
        Transaction transaction = new Transaction(lastId, sessionId, clock);
        open.put(lastId, transaction);
        return transaction;
    }

    public List<Transaction> open() {
        return List.copyOf(open.values());
    }

    /** Waits until no other transaction that updated, deleted or merged in the table is open. */
    public void lock(Transaction transaction, TableStore store, Duration timeout, EngineConnection connection) {
        locks.acquire(transaction, store, timeout, connection::checkNotCancelled);
    }

    public void commit(Transaction transaction) {
        synchronized (transaction) {
            transaction.checkOpen();
            try {
                publish(transaction);
            } catch (RuntimeException e) {
                rollBack(transaction);
                throw e;
            }
            release(transaction);
        }
        for (TableStore store : transaction.changedTables()) {
            if (store.isTemporary()) {
                try (EngineConnection connection = engine.connect()) {
                    store.dropEndedVersions(connection);
                }
            }
        }
    }

    public void rollBack(Transaction transaction) {
        synchronized (transaction) {
            if (transaction.hasEnded()) {
                return;
            }
            try (EngineConnection connection = engine.connect()) {
                transaction.changedTables().forEach(store -> store.undo(connection, transaction.writeTo(store)));
            }
            transaction.end();
            release(transaction);
        }
    }

    /** Rolls back another session's transaction, and returns whether it was open. */
    public boolean abort(long id) {
        Transaction transaction = open.get(id);
        if (transaction != null) {
            rollBack(transaction);
        }
        return transaction != null;
    }

    private synchronized void publish(Transaction transaction) {
        Map<TableStore, Visibility> tables = new HashMap<>();
        transaction.changedTables().forEach(store -> tables.put(store, store.including(transaction.writeTo(store))));
        if (!tables.isEmpty()) {
            long time = tick();
            Storage.record(log, time, tables);
            tables.forEach((store, visibility) -> store.publish(time, visibility));
        }
        transaction.end();
    }

    private void release(Transaction transaction) {
        open.remove(transaction.id());
        locks.releaseAll(transaction);
    }
}
