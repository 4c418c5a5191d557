package dev.thaw.cli;

import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.Context;
import dev.thaw.operations.check.Checklist;
import dev.thaw.operations.check.Preflight;
import dev.thaw.operations.check.Rehearsal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description =
                "Tests connections, rights, settings and data, and says how to mend each failure. Changes nothing.")
final class CheckCommand extends TableCommand {
    @Option(
            names = "--rehearse",
            description = "Instead, move a scratch table of every type beside the first table, and remove it again.")
    private boolean rehearse;

    @Override
    int run(Context context) {
        List<TableConfig> tables = context.config().select(tableNames);
        if (!rehearse) {
            context.config().maxLagWarning().ifPresent(context.progress());
            return print(Preflight.run(context, tables), Map.of());
        }
        try (Shutdown shutdown = new Shutdown()) {
            shutdown.abortOnSignal();
            Rehearsal.Report report = new Rehearsal(context, tables.get(0), shutdown::isRequested).run();
            Map<String, String> versions = new LinkedHashMap<>();
            versions.put("Thaw", Thaw.release());
            versions.put("Java", Runtime.version() + " on " + System.getProperty("os.name"));
            versions.putAll(report.versions());
            return print(report.checks(), versions);
        }
    }

    private int print(Checklist list, Map<String, String> versions) {
        List<String> lines = new ArrayList<>();
        versions.forEach((name, version) -> lines.add(name + ": " + version));
        lines.addAll(rehearse || thaw.isVerbose() ? CheckText.inFull(list.items()) : CheckText.inBrief(list.items()));
        Map<String, Object> json = new LinkedHashMap<>(Map.of("ok", list.exitCode() == 0));
        if (rehearse) {
            json.put("versions", versions);
        }
        json.put("checks", list.items());
        report(json, lines);
        return list.exitCode();
    }
}
