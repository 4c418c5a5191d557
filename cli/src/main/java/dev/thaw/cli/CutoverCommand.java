package dev.thaw.cli;

import dev.thaw.core.ThawException;
import dev.thaw.core.Words;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Writers;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Cutover;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cutover",
        description = "Checks the gate, compares every row, and flips the producers to ClickHouse alone.")
final class CutoverCommand extends TableCommand {
    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Option(names = "--dry-run", description = "Make the checks and list the steps. Change nothing.")
    private boolean dryRun;

    @Option(names = "--wait", paramLabel = "DURATION", description = "How long to wait for the gate to open.")
    private @Nullable Duration wait;

    @Option(names = "--force", paramLabel = "REASON", description = "Flip without proof. The reason is recorded.")
    private @Nullable String force;

    @Override
    int run(Context context) {
        if (force != null && (force.isBlank() || force.length() > 1_000)) {
            throw ThawException.misconfigured(
                    "--force needs a reason of up to 1,000 characters, which goes into the record of the migration.");
        }
        List<Table> all = context.tablesUnderWay(tableNames);
        List<Table> live =
                all.stream().filter(table -> table.writers() == Writers.KAFKA).toList();
        List<Table> tables = tableNames.isEmpty() && !live.isEmpty() ? live : all;
        Cutover cutover = new Cutover(context, tables, wait, force);
        if (dryRun) {
            List<String> steps = cutover.dryRun();
            report(Map.of("steps", steps), steps);
            return 0;
        }
        confirmation.ask(terminal(), "Snowflake will get no more writes to " + names(tables) + ".", "cutover");
        List<Cutover.Outcome> outcomes = cutover.run();
        report(
                Map.of("tables", outcomes),
                outcomes.stream().map(CutoverCommand::line).toList());
        return 0;
    }

    static String line(Cutover.Outcome outcome) {
        String landing = outcome.landedRows() == 0
                ? "No new row has landed in ClickHouse yet. If producers are running, see `thaw status`."
                : "New rows are landing in ClickHouse (" + Words.number(outcome.landedRows()) + " so far)"
                        + (outcome.producersOnMain() ? ", from the main topic." : ", some through the forwarder.");
        return outcome.source() + " is in " + outcome.phase() + ". " + landing;
    }
}
