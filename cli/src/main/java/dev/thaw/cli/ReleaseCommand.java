package dev.thaw.cli;

import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.complete.Release;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "release",
        description = "After complete: hands a table to other writers, so that Thaw can be switched off.")
final class ReleaseCommand extends TableCommand {
    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Mixin
    private WaitOption waitOption = new WaitOption();

    @Override
    int run(Context context) {
        TableResults<Table> all = context.eachTable(tableNames);
        TableResults<Table> tables = tableNames.isEmpty()
                ? all.preferring(table -> context.control(table).phase() == Phase.COMPLETE)
                : all;
        tables.results().stream()
                .filter(table -> !context.control(table).isReleased())
                .forEach(table -> Release.ruleForWriters(table).ifPresent(this::say));
        confirmation.ask(terminal(), tables, "Thaw will take no more writes for %s.", "release");
        TableResults<Release.Outcome> outcomes =
                tables.then(table -> table, new Release(context, () -> waitOption.start(context))::run);
        return report(outcomes, Map.of("tables", outcomes.results()), ReleaseCommand::lines);
    }

    /** The notes are comments, so that the output can be run as it is. */
    private static List<String> lines(Release.Outcome outcome) {
        return Stream.concat(
                        outcome.notes().stream().map(note -> "-- " + StatusText.safe(note)),
                        outcome.statements().stream().map(statement -> statement + ";"))
                .toList();
    }
}
