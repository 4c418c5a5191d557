package dev.thaw.cli;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.table.Table;
import dev.thaw.cutover.Context;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that reports on the tables of a config. */
abstract class TableCommand extends ReportCommand {
    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "Only these tables, by source or target.")
    List<String> tableNames = new ArrayList<>();

    @Override
    int run() {
        try (Context context = thaw.connect()) {
            return run(context);
        }
    }

    abstract int run(Context context);

    static String names(List<Table> tables) {
        return tables.stream().map(Table::toString).collect(joining(", "));
    }
}
