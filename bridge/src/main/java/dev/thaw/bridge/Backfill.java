package dev.thaw.bridge;

import dev.thaw.model.Formats;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Moves a table on once ClickHouse has all of its snapshot.
 *
 * @param openView lets the readers in
 */
record Backfill(ControlLog controlLog, ProgressStore store, TargetName target, Runnable openView) {
    /** Whether the table is in its backfill, with nothing left to store. */
    static boolean isDone(ProgressStore store, TableControl control, BridgeProgress bridge) {
        Long end = bridge.backfillEnd();
        return control.phase() == Phase.BACKFILL
                && end != null
                && store.get(ProgressStore.CLICKHOUSE)
                                .map(sink -> sink.applied().backlog())
                                .orElse(0L)
                        >= end;
    }

    void endIfDone(BridgeProgress bridge) {
        if (!isDone(store, controlLog.recent(target), bridge)) {
            return;
        }
        String shipped = store.get(SnapshotPlan.ENTRY)
                .map(SnapshotPlan::unload)
                .map(unload -> "The backfill went through the stage " + unload.stage() + ".")
                .orElse("The backfill shipped " + Formats.count(bridge.shippedRows(), "row") + ".");
        TableControl control = controlLog.current(target);
        if (control.phase() == Phase.BACKFILL) {
            openView.run();
            controlLog.transition(control, Phase.DUAL_WRITE, List.of(shipped), null);
            LoggerFactory.getLogger(Backfill.class).info("{}: {}", control.table(), shipped);
        }
    }
}
