package dev.thaw.cli;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.Failures;
import dev.thaw.core.table.Table;
import dev.thaw.cutover.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** A command that reports on the tables of a config. */
abstract class TableCommand extends Subcommand {
    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "Only these tables, by source or target.")
    List<String> tableNames = new ArrayList<>();

    @Option(names = "--json", description = "Print the result as JSON.")
    boolean json;

    @Override
    public Integer call() {
        try (Context context = thaw.connect()) {
            return run(context);
        } catch (RuntimeException e) {
            if (json) {
                terminal().printJson(Map.of("error", Failures.explain(e).getMessage()));
            }
            throw e;
        }
    }

    abstract int run(Context context);

    void report(Object asJson, List<String> asLines) {
        if (json) {
            terminal().printJson(asJson);
        } else {
            asLines.forEach(terminal().out()::println);
        }
    }

    static String names(List<Table> tables) {
        return tables.stream().map(Table::toString).collect(joining(", "));
    }
}
