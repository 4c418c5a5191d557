package dev.thaw.sandbox.snowflake.storage;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Table;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Every version of every row of a table.
 *
 * <p>A transaction gets a number when it first writes to the table, and a row version holds the numbers of the writes
 * that made it and that ended it. Each commit records which numbers are visible from then on. Read committed, Time
 * Travel and {@code CHANGES} are then all filters on those two columns. DuckDB's own transactions, whose snapshots and
 * conflicts are not Snowflake's, never last longer than one statement.
 */
public final class TableStore {
    /** The same in all versions of a row. */
    public static final String ROW = "row_id";

    static final String BORN = "born";

    /** Zero until the version is updated or deleted. */
    static final String DIED = "died";

    private final String id;
    private final boolean temporary;
    private final NavigableMap<Long, Visibility> commits = new ConcurrentSkipListMap<>();
    private final NavigableSet<Long> openWrites = new ConcurrentSkipListSet<>();

    // DuckDB fails a write if the table is altered or dropped meanwhile.
    private final ReadWriteLock layout = new ReentrantReadWriteLock();
    private volatile boolean dropped;
    private volatile Count counted = new Count(Visibility.NOTHING, 0);
    private long lastWrite;

    private record Count(Visibility visible, long rows) {}

    TableStore(Table table) {
        this.id = table.id();
        this.temporary = table.temporary();
    }

    /** A query for the rows at a time: the columns by their ids, and {@link #ROW}. */
    public String rowsAt(long time, @Nullable Transaction reader) {
        Visibility.Reader visible = new Visibility.Reader(visibleAt(time), reader == null ? 0 : reader.writeTo(this));
        return "SELECT * FROM " + name() + " WHERE " + visible.liveRows();
    }

    /** A query for the net change: the given columns, then the action, whether it is half an update, and the row. */
    public String changesBetween(long start, long end, List<Column> columns) {
        Visibility before = visibleAt(start);
        Visibility after = visibleAt(end);
        String added = after.includesSince(before, BORN) + " AND NOT " + after.includes(DIED);
        String removed = after.includesSince(before, DIED) + " AND " + before.includes(BORN);
        return changes("INSERT", added, removed, columns) + " UNION ALL " + changes("DELETE", removed, added, columns);
    }

    /** A query for the rows that a write has added or changed. */
    public String writtenBy(long write) {
        return "SELECT * FROM " + name() + " WHERE born = " + write + " AND died = 0";
    }

    /** The committed rows at a time. Each listing of tables asks, so the last count is kept. */
    public long countAt(EngineConnection connection, long time) {
        Visibility visible = visibleAt(time);
        Count last = counted;
        if (!last.visible.equals(visible)) {
            last = new Count(visible, connection.queryLong("SELECT count(*) FROM (" + rowsAt(time, null) + ")"));
            counted = last;
        }
        return last.rows;
    }

    public long lastCommitTime() {
        return commits.isEmpty() ? 0 : commits.lastKey();
    }

    /** Adds what the query yields: a row's id, or null for a new row, and then a value for each column. */
    public long insert(EngineConnection connection, long write, List<Column> columns, String query) {
        String ids = columns.stream().map(Column::id).collect(Collectors.joining(", "));
        return connection.update("""
                INSERT INTO %1$s (born, died, row_id, %2$s)
                SELECT %3$s, 0, coalesce(old_id, nextval('%1$s_rows')), %2$s FROM (%4$s) AS added(old_id, %2$s)
                """.formatted(name(), ids, write, query));
    }

    /** Ends the newest version of each row whose id the query yields. The writer must hold the table's lock. */
    public long end(EngineConnection connection, long write, String query) {
        return connection.update(
                "UPDATE %s SET died = %s WHERE died = 0 AND row_id IN (%s)".formatted(name(), write, query));
    }

    /** Gives the value to the rows that exist, and to their past. */
    public void addColumn(EngineConnection connection, Column column, String value) {
        alter(connection, "ADD COLUMN " + column.id() + " " + column.type().storage() + " DEFAULT " + value);
    }

    public void retypeColumn(EngineConnection connection, Column column) {
        alter(
                connection,
                "ALTER COLUMN " + column.id() + " TYPE " + column.type().storage());
    }

    String id() {
        return id;
    }

    boolean isTemporary() {
        return temporary;
    }

    void create(EngineConnection connection, List<Column> columns) {
        String definitions = columns.stream()
                .map(column -> column.id() + " " + column.type().storage())
                .collect(Collectors.joining(", "));
        connection.execute("""
                CREATE TABLE %1$s (born BIGINT, died BIGINT, row_id BIGINT, %2$s);
                CREATE SEQUENCE %1$s_rows
                """.formatted(name(), definitions));
    }

    void drop(EngineConnection connection) {
        holding(layout.writeLock(), () -> {
            dropped = true;
            connection.execute(dropStatements(name()));
            return true;
        });
    }

    static String dropStatements(String name) {
        return "DROP TABLE IF EXISTS %1$s; DROP SEQUENCE IF EXISTS %1$s_rows".formatted(name);
    }

    <T> T writing(EngineConnection connection, Supplier<T> work) {
        return holding(layout.readLock(), () -> {
            if (dropped) {
                throw SnowflakeException.compilation("002003", "42S02", "Table does not exist or not authorized.");
            }
            return connection.atomically(work);
        });
    }

    synchronized long openWrite() {
        openWrites.add(++lastWrite);
        return lastWrite;
    }

    /** What will be visible once the write commits. */
    synchronized Visibility including(long write) {
        long newest = Math.max(write, visibleAt(Long.MAX_VALUE).newest());
        return new Visibility(
                newest,
                openWrites.headSet(newest).stream()
                        .filter(other -> other != write)
                        .toList());
    }

    synchronized void publish(long time, Visibility visibility) {
        commits.put(time, visibility);
        lastWrite = Math.max(lastWrite, visibility.newest());
    }

    void closeWrite(long write) {
        openWrites.remove(write);
    }

    void undo(EngineConnection connection, long write) {
        undo(connection, BORN + " = " + write, DIED + " = " + write);
    }

    /** Rolls back what was open when the process ended. */
    void undoUncommitted(EngineConnection connection) {
        Visibility committed = visibleAt(Long.MAX_VALUE);
        undo(connection, "NOT " + committed.includes(BORN), DIED + " > 0 AND NOT " + committed.includes(DIED));
    }

    /** A temporary table has no history and lives in memory, where DuckDB never reclaims the room of deleted rows. */
    void dropEndedVersions(EngineConnection connection) {
        if (connection.queryLong("SELECT count(*) FROM " + name() + " WHERE died > 0") > 0) {
            connection.execute("CREATE OR REPLACE TABLE %1$s AS SELECT * FROM %1$s WHERE died = 0".formatted(name()));
        }
    }

    private void undo(EngineConnection connection, String born, String died) {
        holding(
                layout.readLock(),
                () -> dropped
                        ? 0
                        : connection.atomically(() -> connection.update("DELETE FROM " + name() + " WHERE " + born)
                                + connection.update("UPDATE " + name() + " SET died = 0 WHERE " + died)));
    }

    private String changes(String action, String versions, String counterparts, List<Column> columns) {
        String values = columns.stream().map(column -> "a." + column.id()).collect(Collectors.joining(", "));
        String differs = columns.stream()
                .map(column -> "a.%1$s IS DISTINCT FROM b.%1$s".formatted(column.id()))
                .collect(Collectors.joining(" OR "));
        return """
                SELECT %2$s, '%3$s', b.row_id IS NOT NULL, sha1(CAST(a.row_id AS VARCHAR))
                FROM (SELECT * FROM %1$s WHERE %4$s) a LEFT JOIN (SELECT * FROM %1$s WHERE %5$s) b USING (row_id)
                WHERE b.row_id IS NULL OR %6$s
                """.formatted(name(), values, action, versions, counterparts, differs);
    }

    private void alter(EngineConnection connection, String change) {
        holding(layout.writeLock(), () -> connection.update("ALTER TABLE " + name() + " " + change));
    }

    private Visibility visibleAt(long time) {
        Map.Entry<Long, Visibility> commit = commits.floorEntry(time);
        return commit == null ? Visibility.NOTHING : commit.getValue();
    }

    private String name() {
        return temporary ? Engine.SCRATCH + "." + id : id;
    }

    private static <T> T holding(Lock lock, Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
