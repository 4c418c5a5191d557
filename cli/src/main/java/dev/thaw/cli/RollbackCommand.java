package dev.thaw.cli;

import dev.thaw.core.table.Table;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Rollback;
import dev.thaw.cutover.TableResults;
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

    @Mixin
    private Force force = new Force();

    @Override
    int run(Context context) {
        Rollback rollback = new Rollback(context, patience::start, force.reason());
        TableResults<Table> tables = context.eachTable(tableNames);
        confirmation.ask(terminal(), tables, "Snowflake will get the writes to %s again.", "rollback");
        TableResults<String> done = rollback.run(tables);
        return report(done, Map.of("results", done.results()), List::of);
    }
}
