package dev.thaw.cli;

import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.complete.Cleanup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "clean", description = "Removes the topics, schemas and groups of tables that are released or aborted.")
final class CleanCommand extends TableCommand {
    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Override
    int run(Context context) {
        Cleanup cleanup = new Cleanup(context);
        TableResults<Table> tables = cleanup.candidates(tableNames);
        confirmation.ask(terminal(), tables, "Thaw will delete its topics and schemas of %s.", "clean");
        TableResults<Table> retired = tables.then(table -> table, cleanup::retire);
        List<String> sources = retired.results().stream().map(Table::toString).toList();
        Cleanup.Outcome outcome = sources.isEmpty()
                ? new Cleanup.Outcome(
                        List.of(),
                        List.of(),
                        retired.failures().isEmpty() ? "No table is released or aborted." : null,
                        false)
                : cleanup.remove();
        List<String> lines = new ArrayList<>();
        outcome.topics().forEach(topic -> lines.add("Removed the topic " + topic + "."));
        outcome.groups().forEach(group -> lines.add("Removed the group " + group + "."));
        Optional.ofNullable(outcome.left()).ifPresent(lines::add);
        int code = report(
                new TableResults<>(lines, retired.failures()), Map.of("tables", sources, "removed", outcome), List::of);
        return Math.max(code, outcome.refused() ? 1 : 0);
    }
}
