package dev.thaw.cli;

import dev.thaw.core.Stored;
import dev.thaw.core.Waiting;
import dev.thaw.core.gate.TableStatus;
import dev.thaw.core.table.Table;
import dev.thaw.cutover.Context;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.StatusFeed;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows each table's phase, progress and gate, and the next step.")
final class StatusCommand extends TableCommand {
    @Option(
            names = "--watch",
            description =
                    "Keep it up to date until Ctrl-C. When piped, prints a line for each table every two seconds.")
    private boolean watch;

    @Override
    int run(Context context) {
        if (watch) {
            watch(context, context.tables(tableNames));
            return 0;
        }
        List<TableStatus> tables =
                context.tables(tableNames).stream().map(context::status).toList();
        report(
                Map.of("tables", tables),
                tables.stream()
                        .flatMap(table -> StatusText.lines(table).stream())
                        .toList());
        return 0;
    }

    private void watch(Context context, List<Table> tables) {
        PrintWriter out = terminal().out();
        boolean redraw = terminal().interactive() && !json;
        try (Shutdown shutdown = new Shutdown();
                StatusFeed feed =
                        new StatusFeed(context.migration(), context.config().gate(), tables, Set::of)) {
            Waiting.until(
                    StatusFeed.STALE,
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
