package dev.thaw.snowflake;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.config.Environment;
import dev.thaw.liveness.NoAnswerException;
import dev.thaw.liveness.ServerCall;
import dev.thaw.liveness.ServerCall.Reply;
import dev.thaw.model.Pool;
import dev.thaw.model.scan.Cursor;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import net.snowflake.client.api.driver.SnowflakeDriver;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A Snowflake session. */
public final class Snowflake implements AutoCloseable {
    private static final int HEARTBEAT_SECONDS = 10;
    private static final ServerCall.Server SERVER =
            new ServerCall.Server("Snowflake", "Check the network, and Snowflake's status page.");

    /** Leaves the driver the time to finish its retries and name a cause, also on a busy machine. */
    private static final Duration FOR_LOGIN = Duration.ofSeconds(45);

    /** The driver does not tell how a download is getting on, so this has to be enough for a chunk over a slow link. */
    private static final Duration FOR_CHUNK = Duration.ofMinutes(10);

    private final URI url;
    private final Connection connection;

    /** The parameters that Thaw has given the session. */
    private final Map<String, String> given;

    /** Set once a statement is given up. It may still arrive, so no later one may overtake it, least of all a ROLLBACK. */
    private volatile @Nullable NoAnswerException givenUp;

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
        Properties properties = login.driverProperties("thaw:" + purpose, parameters);
        try {
            // The driver's `loginTimeout` only limits its retries, and not the wait for an answer.
            connection = new ServerCall(SERVER, FOR_LOGIN, () -> Reply.NONE)
                    .run(() -> connect(login, properties), Snowflake::release);
        } catch (NoAnswerException e) {
            throw SnowflakeException.of(e);
        }
    }

    private static Connection connect(SnowflakeLogin login, Properties properties) {
        try {
            return new SnowflakeDriver().connect(login.jdbcUrl(), properties);
        } catch (SQLException e) {
            throw SnowflakeException.atLogin(login.url(), e);
        }
    }

    /** Sessions that the runs of a role take in turn. Each run must end its transactions and close its cursors. */
    public static Pool<Snowflake> pool(Environment environment, String purpose) {
        return new Pool<>(() -> new Snowflake(environment, purpose), Snowflake::close);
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

    public URI url() {
        return url;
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
        BooleanSupplier advance = result == null ? () -> false : advancer(result);
        return new Cursor<>() {
            @Override
            public @Nullable T next() {
                return advance.getAsBoolean() ? call(() -> mapper.map(result)) : null;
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
        PreparedStatement statement = call(() -> connection.prepareStatement(sql));
        send(statement, () -> {
            for (List<@Nullable String> row : rows) {
                for (int i = 0; i < row.size(); i++) {
                    statement.setString(i + 1, row.get(i));
                }
                statement.addBatch();
            }
            return statement.executeBatch();
        });
        release(statement);
    }

    private Statement run(String sql, List<?> parameters) {
        if (parameters.isEmpty()) {
            Statement statement = call(connection::createStatement);
            return send(statement, () -> statement.execute(sql));
        }
        PreparedStatement statement = call(() -> connection.prepareStatement(sql));
        return send(statement, () -> {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            return statement.execute();
        });
    }

    private interface Call<T> {
        T run() throws SQLException;
    }

    /** For what the driver does without asking Snowflake. */
    private <T> T call(Call<T> call) {
        try {
            return call.run();
        } catch (SQLException e) {
            throw SnowflakeException.of(url, e);
        }
    }

    /** Executes the statement and returns it, or closes it if that fails. */
    private Statement send(Statement statement, Call<?> execution) {
        Supplier<Statement> request = () -> {
            try {
                execution.run();
                return statement;
            } catch (SQLException e) {
                release(statement);
                throw SnowflakeException.of(url, e);
            }
        };
        NoAnswerException earlier = givenUp;
        if (earlier != null) {
            throw SnowflakeException.of(earlier);
        }
        try {
            return new ServerCall(SERVER, ServerCall.PATIENCE, () -> heartbeat(Reply.WORKING_ON_IT))
                    .run(request, Snowflake::release);
        } catch (NoAnswerException e) {
            givenUp = e;
            throw SnowflakeException.of(e);
        }
    }

    /** Gives what moves a result to its next row, which may wait for a chunk. The query is over, so a heartbeat cannot vouch for that. */
    public BooleanSupplier advancer(ResultSet result) {
        ServerCall download = new ServerCall(SERVER, FOR_CHUNK, () -> heartbeat(Reply.NOT_WORKING_ON_IT));
        Supplier<Boolean> next = () -> call(result::next);
        return () -> {
            try {
                return download.runInterruptibly(next);
            } catch (NoAnswerException e) {
                throw SnowflakeException.of(e);
            }
        };
    }

    /** The driver's heartbeat needs no warehouse, and does not wait for the statement that is running. */
    private Reply heartbeat(Reply ifAnswered) {
        return call(() -> connection.isValid(HEARTBEAT_SECONDS)) ? ifAnswered : Reply.NONE;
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
        release(() -> new ServerCall(SERVER, ServerCall.SILENT, () -> Reply.NONE).run(() -> release(connection)));
    }
}
