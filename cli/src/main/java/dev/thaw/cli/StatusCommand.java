package dev.thaw.cli;

import dev.thaw.core.Failures;
import dev.thaw.core.Stored;
import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.config.TableConfig;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.gate.TableReport;
import dev.thaw.core.gate.TableStatus;
import dev.thaw.cutover.Context;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.StatusFeed;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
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
        if (context.migration().controlLog().tables(Duration.ZERO).isEmpty()) {
            context.migration().control(tables.get(0).target());
        }
        if (watch) {
            watch(context, tables);
            return 0;
        }
        int exitCode = 0;
        List<TableReport> reports = new ArrayList<>();
        for (TableConfig table : tables) {
            try {
                Evidence evidence = TableReport.gather(context.migration(), table.source(), table.target());
                reports.add(TableStatus.of(evidence, context.config().gate()));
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
        PrintWriter out = terminal().out();
        boolean redraw = terminal().interactive() && !json;
        try (Shutdown shutdown = new Shutdown();
                StatusFeed feed = new StatusFeed(
                        context.migration(), tables, context.config().gate(), Set::of)) {
            Waiting.until(
                    Snapshot.STALE,
                    () -> shutdown.isRequested() || !feed.snapshot().stale());
            if (redraw) {
                out.print("\033[2J");
            }
            // An error on the output means that its reader has gone, as `head` does.
            while (!shutdown.isRequested() && !out.checkError()) {
                Snapshot snapshot = feed.snapshot();
                if (json) {
                    out.println(
                            Stored.JSON.valueToTree(StatusWatch.json(snapshot)).toString());
                } else if (redraw) {
                    out.print(StatusWatch.screen(snapshot, Instant.now()));
                } else {
                    StatusWatch.lines(snapshot, Instant.now()).forEach(out::println);
                }
                out.flush();
                Waiting.until(Duration.ofSeconds(redraw ? 1 : 2), shutdown::isRequested);
            }
        }
    }
}
