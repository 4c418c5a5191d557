package dev.thaw.sandbox.snowflake.storage;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** A connection to DuckDB that fails with Snowflake's errors. Only {@link #cancel} may come from another thread. */
public final class EngineConnection implements AutoCloseable {
    private static final int BATCH_ROWS = 32_768;

    /** Reads the current row of a result. */
    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    @FunctionalInterface
    private interface Work<T> {
        T run(Statement statement) throws SQLException, IOException;
    }

    private final DuckDBConnection connection;
    private volatile @Nullable Statement running;
    private volatile boolean cancelled;

    EngineConnection(DuckDBConnection connection) {
        this.connection = connection;
    }

    public void execute(String sql) {
        run(statement -> statement.execute(sql));
    }

    public long update(String sql) {
        return run(statement -> statement.executeLargeUpdate(sql));
    }

    public <T> List<T> query(String sql, RowReader<T> reader) {
        return run(statement -> {
            List<T> values = new ArrayList<>();
            try (ResultSet rows = open(statement, sql)) {
                while (rows.next()) {
                    values.add(reader.read(rows));
                }
            }
            return values;
        });
    }

    public long queryLong(String sql) {
        return query(sql, row -> row.getLong(1)).get(0);
    }

    /** Hands over a result batch by batch as DuckDB produces it. A batch is valid only during the call. */
    public void stream(String sql, BufferAllocator allocator, Consumer<VectorSchemaRoot> batches) {
        run(statement -> {
            try (DuckDBResultSet rows = (DuckDBResultSet) open(statement, sql);
                    ArrowReader reader = (ArrowReader) rows.arrowExportStream(allocator, BATCH_ROWS)) {
                while (reader.loadNextBatch()) {
                    checkNotCancelled();
                    batches.accept(reader.getVectorSchemaRoot());
                }
                return true;
            }
        });
    }

    /** Fills a temporary table, whose text columns are named c1, c2 and so on. */
    public void load(String table, List<List<@Nullable String>> columns) {
        String definitions = IntStream.rangeClosed(1, columns.size())
                .mapToObj(i -> "c" + i + " VARCHAR")
                .collect(Collectors.joining(", "));
        execute("CREATE OR REPLACE TEMPORARY TABLE " + table + " (" + definitions + ")");
        try (DuckDBAppender appender = connection.createAppender("temp", "main", table)) {
            for (int row = 0; row < columns.get(0).size(); row++) {
                appender.beginRow();
                for (List<@Nullable String> column : columns) {
                    appender.append(column.get(row));
                }
                appender.endRow();
            }
            appender.flush();
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    public <T> T atomically(Supplier<T> work) {
        execute("BEGIN");
        try {
            T result = work.get();
            // A commit that is interrupted may have happened, so it is out of cancel's reach.
            runToTheEnd("COMMIT");
            return result;
        } catch (RuntimeException e) {
            try {
                runToTheEnd("ROLLBACK");
            } catch (SnowflakeException alreadyEnded) {
                e.addSuppressed(alreadyEnded);
            }
            throw e;
        }
    }

    /** Makes the running work fail, and all that follows until {@link #resume}. */
    public synchronized void cancel() {
        cancelled = true;
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    public void resume() {
        cancelled = false;
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    void checkNotCancelled() {
        if (cancelled) {
            throw SnowflakeException.cancelled();
        }
    }

    /** DuckDB's driver loses the error of a streamed query that fails early. Running it again unstreamed finds it. */
    private ResultSet open(Statement statement, String query) throws SQLException {
        try {
            return statement.executeQuery(query);
        } catch (SQLException e) {
            if (String.valueOf(e.getMessage()).contains("Invalid result set")) {
                execute("CREATE OR REPLACE TEMPORARY TABLE failed AS " + query);
            }
            throw e;
        }
    }

    private void runToTheEnd(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    private <T> T run(Work<T> work) {
        try (Statement statement = connection.createStatement()) {
            setRunning(statement);
            try {
                checkNotCancelled();
                return work.run(statement);
            } finally {
                setRunning(null);
            }
        } catch (SQLException | IOException e) {
            checkNotCancelled();
            throw EngineErrors.translate(e);
        }
    }

    private synchronized void setRunning(@Nullable Statement statement) {
        running = statement;
    }
}
