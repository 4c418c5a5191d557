package dev.thaw.cli;

import dev.thaw.core.table.Table;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Rollback;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "rollback", description = "Goes back to dual-write, and waits until Snowflake has caught up.")
final class RollbackCommand extends TableCommand {
    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Mixin
    private Patience patience = new Patience();

    @Override
    int run(Context context) {
        List<Table> tables = context.tables(tableNames);
        confirmation.ask(terminal(), "Snowflake will get the writes to " + names(tables) + " again.", "rollback");
        List<String> lines = Rollback.run(context, tables, patience.deadline());
        report(Map.of("results", lines), lines);
        return 0;
    }
}
