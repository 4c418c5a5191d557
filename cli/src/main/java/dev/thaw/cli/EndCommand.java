package dev.thaw.cli;

import dev.thaw.core.control.Phase;
import dev.thaw.core.table.Table;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The two ways in which a migration ends. */
abstract class EndCommand extends TableCommand {
    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Mixin
    private Patience patience = new Patience();

    @Command(
            name = "complete",
            description = "Ends the migration after a cutover, and writes its record. There is no rollback afterwards.")
    static final class Complete extends EndCommand {
        @Override
        int run(Context context) {
            return end(context, Phase.COMPLETE, "complete", "There will be no way back to Snowflake for ");
        }
    }

    @Command(name = "abort", description = "Ends the migration before a cutover, and writes its record.")
    static final class Abort extends EndCommand {
        @Override
        int run(Context context) {
            return end(context, Phase.ABORTED, "abort", "ClickHouse will no longer be kept up to date for ");
        }
    }

    int end(Context context, Phase phase, String word, String warning) {
        List<Table> tables = context.tablesUnderWay(tableNames);
        confirmation.ask(terminal(), warning + names(tables) + ".", word);
        List<Ending.Outcome> outcomes = new Ending(context, phase).run(tables, patience.deadline());
        List<String> lines = new ArrayList<>();
        for (Ending.Outcome outcome : outcomes) {
            lines.add(outcome.source() + " is in " + outcome.phase() + ". The record is in " + outcome.record() + ".");
            outcome.removed().forEach(removed -> lines.add("  Removed: " + removed));
            outcome.left().forEach(left -> lines.add("  Left for you: " + left));
        }
        report(Map.of("tables", outcomes), lines);
        return 0;
    }
}
