package dev.thaw.cli;

import dev.thaw.core.gate.TableStatus;
import dev.thaw.cutover.Context;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Shows each table's phase, progress and gate, and the next step.")
final class StatusCommand extends TableCommand {
    @Override
    int run(Context context) {
        List<TableStatus> tables =
                context.tables(tableNames).stream().map(context::status).toList();
        report(
                Map.of("tables", tables),
                tables.stream()
                        .flatMap(table -> StatusText.lines(table).stream())
                        .toList());
        return 0;
    }
}
