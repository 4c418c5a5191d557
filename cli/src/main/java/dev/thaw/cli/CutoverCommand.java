package dev.thaw.cli;

import dev.thaw.core.Words;
import dev.thaw.core.config.Config;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Writers;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Cutover;
import dev.thaw.cutover.TableResults;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

    @Mixin
    private Force force = new Force();

    @Override
    int run(Context context) {
        TableResults<Table> all = context.eachTableUnderWay(tableNames);
        TableResults<Table> tables =
                tableNames.isEmpty() ? all.preferring(table -> table.writers() == Writers.KAFKA) : all;
        Cutover cutover = new Cutover(context, tables, wait, force.reason());
        if (dryRun) {
            TableResults<List<String>> checked = cutover.dryRun();
            Config.Hooks hooks = context.config().hooks();
            List<String> steps = checked.results().isEmpty()
                    ? List.of()
                    : Stream.of(
                                    wouldRun(hooks.beforeCutover()),
                                    checked.results().stream().flatMap(List::stream),
                                    wouldRun(hooks.afterCutover()))
                            .flatMap(lines -> lines)
                            .toList();
            return report(new TableResults<>(steps, checked.failures()), Map.of("steps", steps), List::of);
        }
        confirmation.ask(terminal(), tables, "Snowflake will get no more writes to %s.", "cutover");
        TableResults<Cutover.Outcome> outcomes = cutover.run();
        return report(outcomes, Map.of("tables", outcomes.results()), outcome -> List.of(line(outcome)));
    }

    private static Stream<String> wouldRun(List<String> hooks) {
        return hooks.stream().map(hook -> "Would run the hook: " + hook);
    }

    static String line(Cutover.Outcome outcome) {
        String landing = outcome.landedRows() == 0
                ? "No new row has landed in ClickHouse yet. If producers are running, see `thaw status`."
                : "New rows are landing in ClickHouse (" + Words.number(outcome.landedRows()) + " so far)"
                        + (outcome.producersOnMain() ? ", from the main topic." : ", some through the forwarder.");
        return outcome.source() + " is in " + outcome.phase() + ". " + landing;
    }
}
