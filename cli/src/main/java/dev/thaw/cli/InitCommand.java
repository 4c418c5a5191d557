package dev.thaw.cli;

import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.init.Setup;
import dev.thaw.operations.init.UnfitTarget;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "init",
        description = "Creates the topics, schemas and target tables, and picks up added columns. Safe to repeat.")
final class InitCommand extends TableCommand {
    @Option(
            names = "--print",
            description = "Change nothing, and print the DDL, grants and ACLs for someone else to apply.")
    private boolean print;

    @Option(
            names = "--adopt",
            description = "Copy a target of another shape into the right one, and keep the old table.")
    private boolean adopt;

    @Option(
            names = "--confirm-skip",
            paramLabel = "TIME",
            description =
                    "Say that the DDL at this time, which `status` names, has given no skipped column another name. Repeat it for each table.")
    private Set<Instant> confirmedDdl = new HashSet<>();

    @Override
    int run(Context context) {
        List<TableConfig> tables = context.config().select(tableNames);
        context.config().maxLagWarning().ifPresent(context.progress());
        try (Setup setup = new Setup(context)) {
            setup.confirmSkip(confirmedDdl);
            if (print) {
                Setup.Script script = setup.print(tables, unfit());
                List<String> text = script.tables().results().isEmpty() ? List.of() : List.of(script.text());
                return report(
                        new TableResults<>(text, script.tables().failures()),
                        Map.of("script", script.text()),
                        List::of);
            }
            TableResults<String> lines = setup.applyEach(tables, unfit());
            return report(lines, Map.of("results", lines.results()), List::of);
        }
    }

    private UnfitTarget unfit() {
        return adopt ? UnfitTarget.ADOPT : UnfitTarget.REFUSE;
    }
}
