package dev.thaw.cli;

import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.complete.Ending;
import dev.thaw.operations.complete.Release;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The two ways in which a migration ends. */
abstract class EndCommand extends TableCommand {
    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Mixin
    private WaitOption waitOption = new WaitOption();

    @Command(
            name = "complete",
            description = "Ends the migration after a cutover, and writes its record. There is no rollback afterwards.")
    static final class Complete extends EndCommand {
        @Mixin
        private ForceOption force = new ForceOption();

        @Option(
                names = "--writers-stopped",
                description =
                        "You have stopped all that writes these mirrors in Snowflake, so do not wait out gate.quietFor.")
        private boolean writersStopped;

        @Override
        void explain(Table table) {
            Release.ruleForWriters(table)
                    .ifPresent(rule -> say(rule + " If they cannot, remove `orderBy` and run `thaw rebuild` first."));
        }

        @Override
        int run(Context context) {
            return end(
                    context,
                    new Ending(
                            context,
                            Phase.COMPLETE,
                            force.reason(),
                            writersStopped ? Ending.Quiet.DECLARED : Ending.Quiet.OBSERVED),
                    "complete",
                    "There will be no way back to Snowflake for %s.");
        }
    }

    @Command(name = "abort", description = "Ends the migration before a cutover, and writes its record.")
    static final class Abort extends EndCommand {
        @Override
        int run(Context context) {
            return end(
                    context,
                    new Ending(context, Phase.ABORTED, null, Ending.Quiet.OBSERVED),
                    "abort",
                    "ClickHouse will no longer be kept up to date for %s.");
        }
    }

    /** Says what the operator has to know of a table before the question. */
    void explain(Table table) {}

    int end(Context context, Ending ending, String word, String warning) {
        TableResults<Table> tables = context.eachTableUnderWay(tableNames);
        tables.results().forEach(this::explain);
        confirmation.ask(terminal(), tables, warning, word);
        TableResults<Ending.Outcome> outcomes =
                tables.then(table -> table, table -> ending.run(table, waitOption.start(context)));
        int code = report(outcomes, Map.of("tables", outcomes.results()), EndCommand::lines);
        return Math.max(code, outcomes.results().stream().anyMatch(Ending.Outcome::missedWrites) ? 1 : 0);
    }

    private static List<String> lines(Ending.Outcome outcome) {
        List<String> lines = new ArrayList<>();
        lines.add(outcome.source() + " is in " + outcome.phase() + ". The record is in " + outcome.record() + ".");
        outcome.evidence().forEach(seen -> lines.add("  " + seen));
        outcome.removed().forEach(removed -> lines.add("  Removed: " + removed));
        outcome.left().forEach(left -> lines.add("  Left for you: " + left));
        return lines;
    }
}
