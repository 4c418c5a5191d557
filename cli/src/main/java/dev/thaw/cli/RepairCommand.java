package dev.thaw.cli;

import dev.thaw.core.Words;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Repairs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "repair", description = "Ships again the rows that differ, and compares once more.")
final class RepairCommand extends TableCommand {
    @Mixin
    private Patience patience = new Patience();

    @Override
    int run(Context context) {
        List<Repairs.Outcome> outcomes = context.tablesUnderWay(tableNames).stream()
                .map(table -> Repairs.repair(context, table, patience.deadline()))
                .toList();
        boolean equal = outcomes.stream().allMatch(outcome -> outcome.after().equal());
        List<String> lines = new ArrayList<>();
        for (Repairs.Outcome outcome : outcomes) {
            lines.add(outcome.after().source() + ": shipped " + Words.count(outcome.shipped(), "row") + ".");
            lines.addAll(VerifyCommand.lines(outcome.after()));
        }
        report(Map.of("equal", equal, "tables", outcomes), lines);
        return equal ? 0 : 1;
    }
}
