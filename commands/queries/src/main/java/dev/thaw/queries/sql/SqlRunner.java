package dev.thaw.queries.sql;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.ServerVersion;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Formats;
import dev.thaw.snowflake.SessionParameters;
import dev.thaw.snowflake.Snowflake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a user's statements on either warehouse, and gives the rows as tab-separated lines. */
public final class SqlRunner {
    private static final Logger LOG = LoggerFactory.getLogger(SqlRunner.class);

    /** How Snowflake and ClickHouse name a place in a statement. */
    private static final Pattern LINE = Pattern.compile("(?<=\\bline )\\d{1,9}(?= at position |, col )");

    public enum Warehouse {
        SNOWFLAKE,
        CLICKHOUSE
    }

    private SqlRunner() {}

    /** @param afterEach is run after each statement */
    public static void runFile(
            Environment environment,
            Warehouse warehouse,
            SessionParameters parameters,
            Path file,
            Consumer<String> lines,
            Runnable afterEach) {
        List<Script.Statement> statements = Script.statementsWithLines(read(file));
        connect(environment, warehouse, parameters, lines, session -> {
            for (Script.Statement statement : statements) {
                try {
                    session.accept(statement.sql());
                } catch (ThawException e) {
                    throw locate(e, file, statement.line());
                }
                afterEach.run();
            }
        });
    }

    /** A warehouse counts lines from the start of the statement, and the user from the start of the file. */
    private static ThawException locate(ThawException failure, Path file, int start) {
        String message = LINE.matcher(failure.getMessage())
                .replaceAll(line -> Integer.toString(start - 1 + Integer.parseInt(line.group())));
        return new ThawException(failure.kind(), file + ", the statement at line " + start + ": " + message, failure);
    }

    public static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw ThawException.misconfigured("Cannot read " + file + " as UTF-8 text. Check the path.");
        }
    }

    public static void run(Environment environment, Warehouse warehouse, String script, Consumer<String> lines) {
        run(environment, warehouse, SessionParameters.THAWS, script, lines);
    }

    /** @param parameters those of a session in Snowflake */
    public static void run(
            Environment environment,
            Warehouse warehouse,
            SessionParameters parameters,
            String script,
            Consumer<String> lines) {
        connect(environment, warehouse, parameters, lines, Script.statements(script)::forEach);
    }

    /** @param work is given a session, which runs each statement that it accepts */
    private static void connect(
            Environment environment,
            Warehouse warehouse,
            SessionParameters parameters,
            Consumer<String> lines,
            Consumer<Consumer<String>> work) {
        if (warehouse == Warehouse.SNOWFLAKE) {
            try (Snowflake session = new Snowflake(environment, "sql", parameters)) {
                work.accept(
                        statement -> session.query(statement, SqlRunner::line).drain(lines));
            }
        } else {
            try (ClickHouse server = new ClickHouse(environment, "sql")) {
                ServerVersion.of(server, LOG::warn);
                work.accept(statement -> run(server, environment, statement, lines));
            }
        }
    }

    /** An environment variable goes in as a string, so that a file need not hold a password. */
    private static void run(ClickHouse server, Environment environment, String statement, Consumer<String> lines) {
        List<String> literals = new ArrayList<>();
        String sql = Script.replacePlaceholders(statement, placeholder -> {
            if (!placeholder.startsWith("$")) {
                return placeholder;
            }
            String name = placeholder.substring(2, placeholder.length() - 1);
            // Empty is a value here, as of a user who has no password.
            String value = environment.variables().get(name);
            literals.add(ClickHouseSql.literal(value == null ? environment.require(name) : value));
            return literals.get(literals.size() - 1);
        });
        try {
            server.lines(sql).drain(lines);
        } catch (ThawException e) {
            if (literals.isEmpty() || e.kind() == ThawException.Kind.UNAVAILABLE) {
                throw e;
            }
            // The server may quote any part of the statement, so only the error's code is safe to show.
            throw new ThawException(
                    e.kind(),
                    e.getMessage().replaceFirst("(Code: \\d+\\.).*", "$1")
                            + " The rest of the message could show a variable's value. Run the statement with"
                            + " harmless strings in their place to see it: "
                            + Formats.excerpt(statement.replaceAll("\\s+", " "), 60),
                    null);
        }
    }

    private static String line(ResultSet row) throws SQLException {
        StringJoiner line = new StringJoiner("\t");
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            line.add(TabSeparated.escape(row.getString(i)));
        }
        return line.toString();
    }
}
