package dev.thaw.cli;

import static java.util.stream.Collectors.toSet;

import dev.thaw.core.ThawException;
import dev.thaw.json.Json;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.TableConfig;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.StatusFeed;
import dev.thaw.operations.Context;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.Survey;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.TableReport;
import dev.thaw.reconcile.gate.TableStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows each table's phase, progress, gate and troubles, and the next step.")
final class StatusCommand extends TableCommand {
    private static final Logger LOG = LoggerFactory.getLogger(StatusCommand.class);

    @Option(
            names = "--watch",
            description =
                    "Keep it up to date until Ctrl-C. When piped, prints a line for each table every two seconds.")
    private boolean watch;

    @Override
    int run(Context context) {
        List<TableConfig> tables = context.config().select(tableNames);
        // A fault that every table shares is said once: Kafka does not answer, or nothing is set up.
        if (context.controlLog().tables(Duration.ZERO).isEmpty()) {
            context.controlLog().current(tables.get(0).target());
        }
        if (watch) {
            watch(context, tables);
            return 0;
        }
        int exitCode = 0;
        List<TableReport> reports = new ArrayList<>();
        Survey survey = context.migration()
                .surveyOf(tables.stream().map(TableConfig::target).collect(toSet()));
        for (TableConfig table : tables) {
            try {
                Evidence evidence = TableReport.gather(survey, table.source(), table.target());
                reports.add(TableStatus.of(
                        evidence, context.config().gate(evidence.table().target())));
            } catch (RuntimeException e) {
                LOG.debug("The status of {} cannot be read", table.source(), e);
                ThawException cause = Failures.explain(e);
                reports.add(TableReport.Unreadable.of(table.source(), table.target(), cause));
                exitCode = Math.max(exitCode, cause.kind().exitCode());
            }
        }
        report(Map.of("tables", reports), StatusText.lines(reports));
        return exitCode;
    }

    private void watch(Context context, List<TableConfig> tables) {

        boolean redraw = terminal().interactive() && !json;
        try (Shutdown shutdown = new Shutdown();
                StatusFeed feed = new StatusFeed(context.migration(), tables, context.config(), Set.of(), Set::of)) {
            Waiting.until(
                    Snapshot.STALE,
                    () -> shutdown.isRequested() || !feed.snapshot().stale());
            if (redraw) {
                out().print("\033[2J");
            }
            // An error on the output means that its reader has gone, as `head` does.
            while (!shutdown.isRequested() && !out().checkError()) {
                Snapshot snapshot = feed.snapshot();
                if (json) {
                    out().println(Json.MAPPER
                            .valueToTree(StatusWatch.json(snapshot))
                            .toString());
                } else if (redraw) {
                    out().print(StatusWatch.screen(snapshot, thaw.clock().instant()));
                } else {
                    StatusWatch.lines(snapshot, thaw.clock().instant()).forEach(out()::println);
                }
                out().flush();
                Waiting.until(Duration.ofSeconds(redraw ? 1 : 2), shutdown::isRequested);
            }
        }
    }
}
