package dev.thaw.reconcile;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.reconcile.gate.Ledger;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceRows;
import dev.thaw.snowflake.SourceTable;
import java.util.Optional;

/** Makes comparisons of one table, over connections that the caller owns. */
public final class Reconciler implements AutoCloseable {
    private final Migration migration;
    private final TableControl defined;
    private final Table table;
    private final SourceRows source;
    private final TargetRows target;
    private final LogLookup log;

    public Reconciler(Migration migration, TableControl control, Snowflake snowflake, ClickHouse clickhouse) {
        this(
                migration,
                control,
                new SourceTable(snowflake, control.table()),
                new TargetTable(clickhouse, control.table()));
    }

    public Reconciler(Migration migration, TableControl control, SourceRows source, TargetRows target) {
        this.migration = migration;
        this.defined = control;
        this.table = control.table();
        this.source = source;
        this.target = target;
        this.log = new LogLookup(
                migration.validator(control),
                migration.liveLog(table),
                migration.broker().reader(),
                migration.logEnd(table));
    }

    /** The changes that are held now. Take the checkpoint to compare at first, so that none before it is missed. */
    public Holds holds() {
        TableControl control = migration.controlLog().current(table.target());
        if (!control.authority().holdsSnowflakeChanges()) {
            return Holds.NONE;
        }
        BridgeProgress progress =
                migration.progress(table).getSettled(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
        return migration.heldLog(table).holds(control, progress);
    }

    public Comparison at(Checkpoint checkpoint) {
        return at(checkpoint, holds());
    }

    /** @param holds the changes in Snowflake that are to be left out of account */
    public Comparison at(Checkpoint checkpoint, Holds holds) {
        target.requireAsDefined();
        migration.rulings().refresh();
        return new Comparison(
                defined, source, target, log, checkpoint, Baseline.of(table, checkpoint, holds, log::readLive));
    }

    public Ledger ledger() {
        return Ledger.of(migration.verdicts(), table.target());
    }

    /** What to note before a comparison whose reading goes to the monitor. */
    public ParityEvent.Start start() {
        long readings = ledger().readings();
        Optional<TargetWatch> watch = migration.progress(table).get(ProgressStore.TARGET);
        return new ParityEvent.Start(readings, watch.map(TargetWatch::mark).orElse(""));
    }

    /** Tells the monitor what a comparison found. */
    public void publish(ParityEvent.Reading reading) {
        Waiting.result(migration.broker().send(reading.toRecord(migration.topics(table))));
    }

    @Override
    public void close() {
        log.close();
    }
}
