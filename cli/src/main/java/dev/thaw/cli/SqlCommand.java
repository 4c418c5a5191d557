package dev.thaw.cli;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.queries.sql.SqlRunner;
import dev.thaw.queries.sql.SqlRunner.Warehouse;
import dev.thaw.snowflake.SessionParameters;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sql",
        description = "Runs a statement, or a file of them, and prints tab-separated rows with \\N for NULL.")
final class SqlCommand extends Subcommand {

    @Parameters(index = "0", paramLabel = "snowflake|clickhouse")
    private Warehouse warehouse = Warehouse.SNOWFLAKE;

    @Parameters(index = "1", arity = "0..1", paramLabel = "SQL")
    private @Nullable String sql;

    @Option(names = "--file", paramLabel = "FILE", description = "Statements, each ended by a semicolon.")
    private @Nullable Path file;

    @Option(
            names = "--as-user",
            description = "In Snowflake, use your user's own time zone and formats, as `compare` does. Default: UTC.")
    private boolean asUser;

    @Override
    public Integer call() {
        if ((sql == null) == (file == null)) {
            throw ThawException.misconfigured("Give either a statement or --file.");
        }
        Consumer<String> lines = line -> out().print(line + "\n");
        SessionParameters parameters = asUser ? SessionParameters.USERS : SessionParameters.THAWS;
        try {
            if (file == null) {
                SqlRunner.run(environment(), warehouse, parameters, requireNonNull(sql), lines);
            } else {
                SqlRunner.runFile(environment(), warehouse, parameters, file, lines, out()::flush);
            }
        } finally {
            out().flush();
        }
        return 0;
    }
}
