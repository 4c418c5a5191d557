package dev.thaw.operations.cutover;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.schema.DirectInserts;
import dev.thaw.clickhouse.schema.DistributedTable;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import java.util.function.Predicate;

/** From the cutover on, the target refuses a row that has no version. A failure here is said, and stops no command. */
public record InsertGuard(Context context, Table table) {
    public void raise() {
        set(
                DirectInserts::areRefused,
                DirectInserts.refuseStatement(table.local().target()),
                " still takes direct inserts, which lose to Thaw's rows.");
    }

    public void lower() {
        set(
                inserts -> !inserts.areRefused(),
                DirectInserts.allowStatement(table.local().target()),
                " still refuses direct inserts.");
    }

    private void set(Predicate<DirectInserts> isSet, String statement, String otherwise) {
        try (ClickHouse clickhouse = context.clickhouse("cutover")) {
            for (ClickHouse node : Cluster.nodes(clickhouse, table)) {
                if (!isSet.test(new DirectInserts(node, table.local().target()))) {
                    node.execute(statement);
                }
                new DistributedTable(node, table).follow();
            }
        } catch (ThawException e) {
            context.say(table.target() + otherwise + " " + e.getMessage() + " Ask its owner to run: " + statement);
        }
    }
}
