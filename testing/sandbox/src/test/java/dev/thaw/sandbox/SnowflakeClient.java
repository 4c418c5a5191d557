package dev.thaw.sandbox;

import static dev.thaw.sandbox.SharedSandbox.variable;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import net.snowflake.client.api.driver.SnowflakeDriver;

/** A session of the real driver with the stand-in. A row reads as its values with bars between them. */
record SnowflakeClient(Connection connection, String database) implements AutoCloseable {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    static SnowflakeClient inNewDatabase() throws SQLException {
        SnowflakeClient client = new SnowflakeClient(connect(Map.of()), "DB" + DATABASES.incrementAndGet());
        client.run("CREATE DATABASE " + client.database);
        return client;
    }

    static Connection connect(Map<String, String> more) throws SQLException {
        Properties properties = new Properties();
        // Without the first of these, the driver probes cloud metadata addresses.
        properties.put("disablePlatformDetection", "true");
        properties.put("CLIENT_TELEMETRY_ENABLED", "false");
        properties.put("CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", "false");
        properties.put("ssl", "off");
        properties.put("account", "sandbox");
        properties.put("user", variable("SNOWFLAKE_USER"));
        properties.put("password", variable("SNOWFLAKE_PASSWORD"));
        properties.put("role", variable("SNOWFLAKE_ROLE"));
        properties.put("warehouse", variable("SNOWFLAKE_WAREHOUSE"));
        properties.putAll(more);
        return new SnowflakeDriver().connect(variable("SNOWFLAKE_URL").replace("http:", "jdbc:snowflake:"), properties);
    }

    SnowflakeClient anotherSession() throws SQLException {
        return new SnowflakeClient(connect(Map.of("db", database)), database);
    }

    void run(String... statements) throws SQLException {
        for (String sql : statements) {
            rows(sql);
        }
    }

    /** The rows of a query, or the update count of any other statement. */
    List<String> rows(String sql, String... binds) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < binds.length; i++) {
                statement.setString(i + 1, binds[i]);
            }
            if (!statement.execute()) {
                return List.of(Integer.toString(statement.getUpdateCount()));
            }
            ResultSet result = statement.getResultSet();
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getString(i));
                }
                rows.add(row.toString());
            }
            return rows;
        }
    }

    String one(String sql, String... binds) throws SQLException {
        return String.join("\n", rows(sql, binds));
    }

    /** The error code, or zero if the statement succeeds. */
    int errorOf(String sql) {
        try {
            rows(sql);
            return 0;
        } catch (SQLException e) {
            return e.getErrorCode();
        }
    }

    /** The present moment, as the argument of {@code AT} or {@code END}. */
    String now() throws SQLException {
        return "(TIMESTAMP => TO_TIMESTAMP_LTZ(" + one("SELECT DATE_PART(EPOCH_MILLISECOND, CURRENT_TIMESTAMP())")
                + ", 3))";
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
