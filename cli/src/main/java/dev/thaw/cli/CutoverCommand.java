package dev.thaw.cli;

import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.cutover.Cutover;
import dev.thaw.runtime.config.Config;
import java.time.Duration;
import java.util.ArrayList;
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
    private static final String WOULD_RUN = "Would run the hook: ";

    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Option(names = "--dry-run", description = "Make the checks and list the steps. Change nothing.")
    private boolean dryRun;

    @Option(names = "--wait", paramLabel = "DURATION", description = "How long to wait for the gate to open.")
    private @Nullable Duration wait;

    @Mixin
    private ForceOption force = new ForceOption();

    @Override
    int run(Context context) {
        TableResults<Table> all = context.eachTableUnderWay(tableNames);
        TableResults<Table> tables =
                tableNames.isEmpty() ? all.preferring(table -> table.writers() == Writers.KAFKA) : all;
        Cutover cutover = new Cutover(context, tables, wait, force.reason());
        if (dryRun) {
            TableResults<List<String>> checked = cutover.dryRun();
            Config.Hooks hooks = context.config().hooks();
            List<String> steps = new ArrayList<>();
            if (!checked.results().isEmpty()) {
                hooks.beforeCutover().forEach(hook -> steps.add(WOULD_RUN + hook));
                checked.results().forEach(steps::addAll);
                hooks.afterCutover().forEach(hook -> steps.add(WOULD_RUN + hook));
            }
            return report(new TableResults<>(steps, checked.failures()), Map.of("steps", steps), List::of);
        }
        cutover.warnings().forEach(context::say);
        confirmation.ask(terminal(), tables, "Snowflake will get no more writes to %s.", "cutover");
        TableResults<Cutover.Outcome> outcomes = cutover.run();
        return report(outcomes, Map.of("tables", outcomes.results()), outcome -> List.of(outcome.summary()));
    }
}
