package dev.thaw.cli;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.core.Words;
import dev.thaw.core.config.Environment;
import dev.thaw.warehouse.Script;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.ClickHouseSql;
import dev.thaw.warehouse.snowflake.Snowflake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sql",
        description = "Runs a statement, or a file of them, and prints tab-separated rows with \\N for NULL.")
final class SqlCommand extends Subcommand {
    /** How Snowflake and ClickHouse name a place in a statement. */
    private static final Pattern LINE = Pattern.compile("(?<=\\bline )\\d{1,9}(?= at position |, col )");

    enum Warehouse {
        SNOWFLAKE,
        CLICKHOUSE
    }

    @Parameters(index = "0", paramLabel = "snowflake|clickhouse")
    private Warehouse warehouse = Warehouse.SNOWFLAKE;

    @Parameters(index = "1", arity = "0..1", paramLabel = "SQL")
    private @Nullable String sql;

    @Option(names = "--file", paramLabel = "FILE", description = "Statements, each ended by a semicolon.")
    private @Nullable Path file;

    @Override
    public Integer call() {
        if ((sql == null) == (file == null)) {
            throw ThawException.misconfigured("Give either a statement or --file.");
        }
        Consumer<String> lines = line -> terminal().out().print(line + "\n");
        try {
            if (file == null) {
                run(terminal().environment(), warehouse, requireNonNull(sql), lines);
            } else {
                runFile(file, lines);
            }
        } finally {
            terminal().out().flush();
        }
        return 0;
    }

    private void runFile(Path file, Consumer<String> lines) {
        List<Script.Statement> statements = Script.statementsWithLines(read(file));
        connect(terminal().environment(), warehouse, lines, session -> {
            for (Script.Statement statement : statements) {
                try {
                    session.accept(statement.sql());
                } catch (ThawException e) {
                    throw locate(e, file, statement.line());
                }
                terminal().out().flush();
            }
        });
    }

    /** A warehouse counts lines from the start of the statement, and the user from the start of the file. */
    private static ThawException locate(ThawException failure, Path file, int start) {
        String message = LINE.matcher(failure.getMessage())
                .replaceAll(line -> Integer.toString(start - 1 + Integer.parseInt(line.group())));
        return new ThawException(failure.kind(), file + ", the statement at line " + start + ": " + message, failure);
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw ThawException.misconfigured("Cannot read " + file + " as UTF-8 text. Check the path.");
        }
    }

    static void run(Environment environment, Warehouse warehouse, String script, Consumer<String> lines) {
        connect(environment, warehouse, lines, Script.statements(script)::forEach);
    }

    /** @param work is given a session, which runs each statement that it accepts */
    private static void connect(
            Environment environment, Warehouse warehouse, Consumer<String> lines, Consumer<Consumer<String>> work) {
        if (warehouse == Warehouse.SNOWFLAKE) {
            try (Snowflake session = new Snowflake(environment, "sql")) {
                work.accept(
                        statement -> session.query(statement, SqlCommand::line).drain(lines));
            }
        } else {
            try (ClickHouse server = new ClickHouse(environment, "sql")) {
                server.now();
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
            server.lines(sql, Map.of(), "TabSeparated", Map.of()).drain(lines);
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
                            + Words.excerpt(statement.replaceAll("\\s+", " "), 60),
                    null);
        }
    }

    private static String line(ResultSet row) throws SQLException {
        StringJoiner line = new StringJoiner("\t");
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            String text = row.getString(i);
            line.add(
                    text == null
                            ? "\\N"
                            : text.replace("\\", "\\\\")
                                    .replace("\t", "\\t")
                                    .replace("\n", "\\n")
                                    .replace("\r", "\\r"));
        }
        return line.toString();
    }
}
