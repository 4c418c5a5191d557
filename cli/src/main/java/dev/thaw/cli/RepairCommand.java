package dev.thaw.cli;

import dev.thaw.core.Words;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Repairs;
import dev.thaw.cutover.TableResults;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "repair", description = "Ships again the rows that differ, and compares once more.")
final class RepairCommand extends TableCommand {
    @Mixin
    private Patience patience = new Patience();

    @Override
    int run(Context context) {
        TableResults<Repairs.Outcome> tables = context.eachTableUnderWay(tableNames)
                .then(table -> table, table -> Repairs.repair(context, table, patience.start()));
        int code = VerifyCommand.exitCode(
                tables, tables.results().stream().map(Repairs.Outcome::after).toList());
        report(tables, Map.of("equal", code == 0, "tables", tables.results()), RepairCommand::lines);
        return code;
    }

    private static List<String> lines(Repairs.Outcome outcome) {
        return Stream.concat(
                        Stream.of(
                                outcome.after().source() + ": shipped " + Words.count(outcome.shipped(), "row") + "."),
                        VerifyCommand.lines(outcome.after()).stream())
                .toList();
    }
}
