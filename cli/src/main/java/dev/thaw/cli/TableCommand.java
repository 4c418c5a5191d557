package dev.thaw.cli;

import static java.util.stream.Collectors.joining;

import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that reports on the tables of a config. */
abstract class TableCommand extends ReportCommand {
    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "Only these tables, by source or target.")
    List<String> tableNames = new ArrayList<>();

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Override
    int run() {
        Duration wait = spec.commandLine().getParseResult().matchedOptionValue("--wait", Duration.ZERO);
        try (Context context = thaw.connect(wait)) {
            return run(context);
        }
    }

    abstract int run(Context context);

    /** Reports the tables that have a result, and then those that failed. Returns the exit code of the failures. */
    <R> int report(TableResults<R> tables, Map<String, ?> asJson, Function<R, List<String>> asLines) {
        Map<String, Object> all = new LinkedHashMap<>(asJson);
        if (!tables.failures().isEmpty()) {
            all.put(
                    "error",
                    tables.failures().stream().map(TableResults.Failure::error).collect(joining("\n")));
            all.put("failures", tables.failures());
        }
        report(
                all,
                tables.results().stream()
                        .flatMap(result -> asLines.apply(result).stream())
                        .toList());
        tables.failures().forEach(failure -> thaw.printError(failure.error(), failure.cause()));
        return tables.exitCode();
    }
}
