package dev.thaw.cli;

import dev.thaw.core.config.TableConfig;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Setup;
import java.util.List;
import java.util.Map;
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

    @Override
    int run(Context context) {
        List<TableConfig> tables = context.config().select(tableNames);
        try (Setup setup = new Setup(context)) {
            if (print) {
                String script = setup.print(tables, adopt);
                report(Map.of("script", script), List.of(script));
            } else {
                List<String> lines = setup.apply(tables, adopt);
                report(Map.of("results", lines), lines);
            }
        }
        return 0;
    }
}
