package dev.thaw.bridge;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Moves a table on once ClickHouse has all of its snapshot. */
final class Backfill {
    private Backfill() {}

    static void endIfStored(ControlLog controlLog, ProgressStore store, TableControl known) {
        if (known.phase() != Phase.BACKFILL) {
            return;
        }
        BridgeProgress bridge = store.get(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
        Long end = bridge.backfillEnd();
        if (end == null
                || store.get(ProgressStore.CLICKHOUSE)
                        .filter(sink -> sink.applied().backlog() >= end)
                        .isEmpty()) {
            return;
        }
        String shipped = store.get(SnapshotPlan.ENTRY)
                .map(SnapshotPlan::unload)
                .map(unload -> "The backfill went through the stage " + unload.stage() + ".")
                .orElse("The backfill shipped " + Formats.count(bridge.shippedRows(), "row") + ".");
        TableControl control = controlLog.current(known.target());
        try {
            if (control.phase() == Phase.BACKFILL) {
                controlLog.transition(control, Phase.DUAL_WRITE, List.of(shipped), null);
                LoggerFactory.getLogger(Backfill.class).info("{}: {}", control.table(), shipped);
            }
        } catch (ThawException e) {
            // The table's task and the probe both look, and the first counts.
            e.rethrowUnless(ThawException.Kind.REFUSED);
        }
    }
}
