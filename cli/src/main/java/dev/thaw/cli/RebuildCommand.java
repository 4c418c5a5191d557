package dev.thaw.cli;

import dev.thaw.model.Stopwatch;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.rebuild.Rebuild;
import dev.thaw.reconcile.gate.RebuildStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "rebuild", description = "Makes the target match a changed config, while writes go on. Safe to repeat.")
final class RebuildCommand extends TableCommand {
    private static final Duration BETWEEN_LINES = Duration.ofSeconds(10);

    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Mixin
    private WaitOption waitOption = new WaitOption();

    @Override
    int run(Context context) {
        TableResults<Table> tables = context.eachTable(tableNames);
        confirmation.ask(
                terminal(),
                tables,
                "Where the config has changed for %s, the target will be copied and replaced. That needs as much disk again.",
                "rebuild");
        Stopwatch sinceLine = new Stopwatch(context.clock());
        Rebuild rebuild = new Rebuild(
                context,
                () -> waitOption.start(context),
                progress -> show(RebuildStatus.of(progress, progress.at()), sinceLine));
        TableResults<Rebuild.Outcome> outcomes = tables.then(table -> table, rebuild::run);
        if (terminal().interactive()) {
            terminal().err().print("\033[K");
            terminal().err().flush();
        }
        report(outcomes, Map.of("tables", outcomes.results()), RebuildCommand::lines);
        int verified = VerifyCommand.exitCode(
                outcomes,
                outcomes.results().stream()
                        .flatMap(outcome -> Stream.ofNullable(outcome.verification()))
                        .toList());
        boolean clean = outcomes.results().stream()
                .allMatch(outcome -> outcome.leftBehind().isEmpty());
        return Math.max(verified, clean ? 0 : 1);
    }

    private void show(RebuildStatus status, Stopwatch sinceLine) {
        if (terminal().interactive()) {
            terminal().err().print(status.withBar() + "\033[K\r");
            terminal().err().flush();
        } else if (sinceLine.hasRun(BETWEEN_LINES)) {
            say(status.withBar());
            sinceLine.restart();
        }
    }

    private static List<String> lines(Rebuild.Outcome outcome) {
        List<String> lines = new ArrayList<>(outcome.notes());
        Optional.ofNullable(outcome.verification()).map(VerifyCommand::lines).ifPresent(lines::addAll);
        outcome.leftBehind().forEach(hazard -> lines.add(hazard.withNextStep()));
        return lines;
    }
}
