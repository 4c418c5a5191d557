package dev.thaw.reconcile;

import dev.thaw.core.Migration;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.TargetSchema;
import dev.thaw.warehouse.clickhouse.TargetTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SourceTable;
import java.util.function.Consumer;

/** Makes comparisons of one table, over connections that the caller owns. */
public final class Reconciler implements AutoCloseable {
    private final Table table;
    private final SourceTable source;
    private final TargetTable target;
    private final TargetSchema schema;
    private final Issued issued;

    public Reconciler(Migration migration, TableControl control, Snowflake snowflake, ClickHouse clickhouse) {
        this.table = control.table();
        this.source = new SourceTable(snowflake, table);
        this.target = new TargetTable(clickhouse, table);
        this.schema = new TargetSchema(clickhouse, table);
        this.issued = new Issued(migration, control);
    }

    public Comparison at(Checkpoint checkpoint) {
        return at(checkpoint, mismatch -> {});
    }

    public Comparison at(Checkpoint checkpoint, Consumer<Mismatch> listener) {
        schema.requireAsDefined();
        return new Comparison(table, source, target, issued, checkpoint, listener);
    }

    public String tamperMark() {
        return target.tamperMark();
    }

    @Override
    public void close() {
        issued.close();
    }
}
