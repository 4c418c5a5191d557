package dev.thaw.sandbox.snowflake.storage;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;

/** A transaction of one session. Its monitor is held while it writes, commits or rolls back. */
public final class Transaction {
    private final long id;
    private final long sessionId;
    private final long startedAt;
    private final Map<TableStore, Long> writes = new ConcurrentHashMap<>();
    private final Set<TableStore> changed = ConcurrentHashMap.newKeySet();
    private volatile long lastActive = System.nanoTime();
    private volatile boolean ended;

    Transaction(long id, long sessionId, long startedAt) {
        this.id = id;
        this.sessionId = sessionId;
        this.startedAt = startedAt;
    }

    public long id() {
        return id;
    }

    public long sessionId() {
        return sessionId;
    }

    public long startedAt() {
        return startedAt;
    }

    /** Runs one statement's changes, all or none. The work is given the write's number and returns a row count. */
    public synchronized long write(EngineConnection connection, TableStore store, LongUnaryOperator work) {
        checkOpen();
        long write = writes.computeIfAbsent(store, TableStore::openWrite);
        long rows = store.writing(connection, () -> work.applyAsLong(write));
        if (rows > 0) {
            changed.add(store);
        }
        return rows;
    }

    /** Notes that the session is still there. */
    public void touch() {
        lastActive = System.nanoTime();
    }

    long idleNanos() {
        return System.nanoTime() - lastActive;
    }

    /** Zero if it has not written to the table. */
    long writeTo(TableStore store) {
        return writes.getOrDefault(store, 0L);
    }

    Set<TableStore> changedTables() {
        return changed;
    }

    boolean hasEnded() {
        return ended;
    }

    void end() {
        ended = true;
        writes.forEach(TableStore::closeWrite);
    }

    void checkOpen() {
        if (ended) {
            throw new SnowflakeException(
                    "000670", "57014", "Your transaction '" + id + "' was aborted. Run ROLLBACK to go on.");
        }
    }
}
