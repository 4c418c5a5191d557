package dev.thaw.snowflake;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.config.Environment;
import dev.thaw.model.Pool;
import dev.thaw.model.scan.Cursor;
import dev.thaw.protocol.liveness.Liveness;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import net.snowflake.client.api.driver.SnowflakeDriver;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A Snowflake session. */
@SuppressWarnings("try") // A watch is only opened and closed.
public final class Snowflake implements AutoCloseable {
    private static final int HEARTBEAT_SECONDS = 10;

    private volatile Liveness.CallWatcher calls = watcher();
    private final URI url;
    private final Connection connection;

    /** The parameters that Thaw has given the session. */
    private final Map<String, String> given;

    static {
        // The driver changes the case of its settings' names in the default locale. Where I is not the capital of i, it
        // then ignores the private key, and probes cloud metadata addresses although it was told not to.
        Locale locale = Locale.getDefault();
        if (!"I".toLowerCase(locale).equals("i")) {
            Locale.setDefault(Locale.ROOT);
            Locale.setDefault(Locale.Category.FORMAT, locale);
        }
    }

    /** Reads the current row of a result. */
    @FunctionalInterface
    public interface Mapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    /** @param purpose ends the tag of every query, so that the bill can be read by role */
    public Snowflake(Environment environment, String purpose) {
        this(environment, purpose, SessionParameters.THAWS);
    }

    public Snowflake(Environment environment, String purpose, SessionParameters parameters) {
        SnowflakeLogin login = SnowflakeLogin.from(environment);
        url = login.url();
        given = new HashMap<>(parameters.pinned);
        try (Liveness.Watched unused = calls.begin(() -> Liveness.Reply.NONE)) {
            connection = new SnowflakeDriver()
                    .connect(login.jdbcUrl(), login.driverProperties("thaw:" + purpose, parameters));
        } catch (SQLException e) {
            throw SnowflakeException.atLogin(url, e);
        }
    }

    /** Sessions that the runs of a role take in turn. Each run must end its transactions and close its cursors. */
    public static Pool<Snowflake> pool(Environment environment, String purpose) {
        return new Pool<>(
                () -> new Snowflake(environment, purpose), session -> session.calls = watcher(), Snowflake::close);
    }

    private static Liveness.CallWatcher watcher() {
        return Liveness.watcher("Snowflake", "Check the network, and Snowflake's status page.");
    }

    /**
     * Sets those parameters that have another value, for all later statements.
     *
     * @param wanted by names that need no quotes
     */
    public void set(Map<String, String> wanted) {
        String changes = wanted.entrySet().stream()
                .filter(entry -> !entry.getValue().equals(given.get(entry.getKey())))
                .map(entry -> entry.getKey() + " = " + parameterValue(entry.getValue()))
                .collect(joining(", "));
        if (!changes.isEmpty()) {
            // After a failure, nobody knows which values the session has.
            given.keySet().removeAll(wanted.keySet());
            execute("ALTER SESSION SET " + changes);
            given.putAll(wanted);
        }
    }

    private static String parameterValue(String value) {
        return value.matches("(?i)true|false|\\d+") ? value : SnowflakeSql.literal(value);
    }

    /** Snowflake's own clock, to the millisecond. */
    public Instant now() {
        return Instant.ofEpochMilli(
                one("SELECT DATE_PART(EPOCH_MILLISECOND, CURRENT_TIMESTAMP())", row -> row.getLong(1)));
    }

    public String version() {
        return one("SELECT CURRENT_VERSION()", row -> row.getString(1));
    }

    public String role() {
        return one("SELECT CURRENT_ROLE()", row -> String.valueOf(row.getString(1)));
    }

    public String sessionId() {
        return one("SELECT CURRENT_SESSION()", row -> row.getString(1));
    }

    /** Snowflake keeps a dead client's transaction open, with its locks, for minutes at the least. */
    public void abortTransactionsOf(String sessionId) {
        record Open(long id, String session) {}
        for (Open open : list("SHOW TRANSACTIONS", row -> new Open(row.getLong("id"), row.getString("session")))) {
            if (open.session.equals(sessionId)) {
                execute("SELECT SYSTEM$ABORT_TRANSACTION(" + open.id + ")");
            }
        }
    }

    public <T> T one(String sql, Mapper<T> mapper) {
        return list(sql, mapper).get(0);
    }

    public <T> List<T> list(String sql, Mapper<T> mapper) {
        return query(sql, mapper).toList();
    }

    public <T> Cursor<T> query(String sql, Mapper<T> mapper) {
        return query(sql, List.of(), mapper);
    }

    /** Runs any statement. One that returns no rows gives an empty cursor. */
    public <T> Cursor<T> query(String sql, List<?> parameters, Mapper<T> mapper) {
        return describedQuery(sql, parameters, unused -> mapper);
    }

    /** @param mapperFor sees the result before its first row, and so also one that has no rows */
    public <T> Cursor<T> describedQuery(String sql, List<?> parameters, Mapper<Mapper<T>> mapperFor) {
        Statement statement = run(sql, parameters);
        ResultSet result = call(statement::getResultSet);
        Mapper<T> mapper = call(() -> mapperFor.map(result));
        return new Cursor<>() {
            @Override
            public @Nullable T next() {
                // The query is over, so a heartbeat cannot vouch for the download of its result.
                try (Liveness.Watched unused = calls.begin(() -> heartbeat(Liveness.Reply.NOT_WORKING_ON_IT))) {
                    return result != null && result.next() ? mapper.map(result) : null;
                } catch (SQLException e) {
                    throw SnowflakeException.of(url, e);
                }
            }

            @Override
            public void close() {
                release(statement);
            }
        };
    }

    /** Returns the number of rows changed. */
    public long execute(String sql, String... parameters) {
        Statement statement = run(sql, List.of(parameters));
        try {
            return call(statement::getLargeUpdateCount);
        } finally {
            release(statement);
        }
    }

    /** One INSERT with an array bind, which the driver sends through a stage when it is large. */
    void insertAll(String sql, List<List<@Nullable String>> rows) {
        try (Liveness.Watched unused = watch();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (List<@Nullable String> row : rows) {
                for (int i = 0; i < row.size(); i++) {
                    statement.setString(i + 1, row.get(i));
                }
                statement.addBatch();
            }
            statement.executeBatch();
        } catch (SQLException e) {
            throw SnowflakeException.of(url, e);
        }
    }

    private Statement run(String sql, List<?> parameters) {
        Statement statement =
                call(() -> parameters.isEmpty() ? connection.createStatement() : connection.prepareStatement(sql));
        try (Liveness.Watched unused = watch()) {
            if (statement instanceof PreparedStatement prepared) {
                for (int i = 0; i < parameters.size(); i++) {
                    prepared.setObject(i + 1, parameters.get(i));
                }
                prepared.execute();
            } else {
                statement.execute(sql);
            }
            return statement;
        } catch (SQLException e) {
            release(statement);
            throw SnowflakeException.of(url, e);
        }
    }

    private interface Call<T> {
        T run() throws SQLException;
    }

    private <T> T call(Call<T> call) {
        try (Liveness.Watched unused = watch()) {
            return call.run();
        } catch (SQLException e) {
            throw SnowflakeException.of(url, e);
        }
    }

    private Liveness.Watched watch() {
        return calls.begin(() -> heartbeat(Liveness.Reply.WORKING_ON_IT));
    }

    /** The driver's heartbeat needs no warehouse, and does not wait for the statement that is running. */
    private Liveness.Reply heartbeat(Liveness.Reply ifAnswered) {
        try {
            return connection.isValid(HEARTBEAT_SECONDS) ? ifAnswered : Liveness.Reply.NONE;
        } catch (SQLException e) {
            throw SnowflakeException.of(url, e);
        }
    }

    /** A failure to close changes no outcome, and must not hide the failure that led to it. */
    private static void release(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            LoggerFactory.getLogger(Snowflake.class)
                    .debug("Could not close {}", resource.getClass().getSimpleName(), e);
        }
    }

    /** Ends the session, which rolls back an open transaction. */
    @Override
    public void close() {
        try (Liveness.Watched unused = watch()) {
            release(connection);
        }
    }
}
