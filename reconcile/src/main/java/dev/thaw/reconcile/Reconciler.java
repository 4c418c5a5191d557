package dev.thaw.reconcile;

import dev.thaw.core.Migration;
import dev.thaw.core.control.Authority;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.held.Holds;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.parity.Ledger;
import dev.thaw.core.parity.ParityEvent;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.state.TargetWatch;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.MovedKeys;
import dev.thaw.warehouse.clickhouse.TargetSchema;
import dev.thaw.warehouse.clickhouse.TargetTable;
import dev.thaw.warehouse.snowflake.Catalog;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SourceTable;

/** Makes comparisons of one table, over connections that the caller owns. */
public final class Reconciler implements AutoCloseable {
    private final Migration migration;
    private final Table table;
    private final Comparison.Sides sides;
    private final TargetSchema schema;

    public Reconciler(Migration migration, TableControl control, Snowflake snowflake, ClickHouse clickhouse) {
        this.migration = migration;
        this.table = control.table();
        this.schema = new TargetSchema(clickhouse, table);
        this.sides = new Comparison.Sides(
                new SourceTable(snowflake, table),
                new Catalog(snowflake, table.source()),
                new TargetTable(clickhouse, table),
                new MovedKeys(clickhouse, table),
                new Issued(migration, control));
    }

    /** The changes that are held now. Take the checkpoint to compare at first, so that none before it is missed. */
    public Holds holds() {
        TableControl control = migration.control(table.target());
        return Authority.of(control).holdsSnowflakeChanges()
                ? Holds.of(
                        control,
                        migration.held(
                                table,
                                migration.board(table).getSettled(Board.BRIDGE).orElse(BridgeProgress.NONE)))
                : Holds.NONE;
    }

    public Comparison at(Checkpoint checkpoint) {
        return at(checkpoint, holds());
    }

    /** @param holds the changes in Snowflake that are to be left out of account */
    public Comparison at(Checkpoint checkpoint, Holds holds) {
        schema.requireAsDefined();
        migration.rulings().refresh();
        return new Comparison(
                table, sides, checkpoint, Baseline.of(table, checkpoint, holds, sides.issued()::readLive));
    }

    /** What to note before a comparison whose reading goes to the monitor. */
    public ParityEvent.Start start() {
        return new ParityEvent.Start(
                migration.ledger(table).orElse(Ledger.EMPTY).readings(),
                migration.board(table).get(Board.TARGET).map(TargetWatch::mark).orElse(""));
    }

    @Override
    public void close() {
        sides.issued().close();
    }
}
