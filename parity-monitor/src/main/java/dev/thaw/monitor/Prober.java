package dev.thaw.monitor;

import dev.thaw.liveness.Lease;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.reconcile.gate.Ledger;
import java.util.function.Supplier;

/** Reads the minutes that are due back from both warehouses, at each checkpoint, and publishes the readings. */
final class Prober {
    private final Lease lease;
    private final ProgressStore store;
    private final Supplier<TableControl> control;
    private final Reconciler reconciler;
    private final Runnable beforeReading;
    private long probed;

    Prober(
            Lease lease,
            ProgressStore store,
            Supplier<TableControl> control,
            Reconciler reconciler,
            Runnable beforeReading) {
        this.lease = lease;
        this.store = store;
        this.control = control;
        this.reconciler = reconciler;
        this.beforeReading = beforeReading;
    }

    /** Returns false if there was no new checkpoint to read at. */
    boolean probe() {
        Ledger ledger = reconciler.ledger();
        Checkpoint checkpoint = ledger.checkpoint();
        Ledger.Proof proof = ledger.proof();
        // Until the last reading is in the ledger, its minutes would be read twice.
        if (checkpoint == null
                || checkpoint.number() <= probed
                || (proof == null ? 0 : proof.checkpoint().number()) < probed
                || store.get(ProgressStore.TARGET).isEmpty()) {
            return false;
        }
        store.awaitClickHouse(lease, checkpoint).ifPresent(settled -> {
            beforeReading.run();
            reconciler.publish(
                    read(ledger, checkpoint, control.get().authority().comparedTo(checkpoint, settled.live())));
            probed = checkpoint.number();
            lease.worked();
        });
        return true;
    }

    private ParityEvent.Reading read(Ledger ledger, Checkpoint checkpoint, Positions upTo) {
        ParityEvent.Start start = reconciler.start();
        Ledger.Proof proof = ledger.proof();
        Minutes due = ledger.dueMinutes();
        // Nothing says in which minute a change is that was made in ClickHouse behind Thaw's back.
        if (proof == null || due.isAll() || !ledger.accountsFor(start.targetMark())) {
            return reconciler.at(checkpoint).everything(upTo).findings().reading(start, checkpoint, upTo, Minutes.ALL);
        }
        Positions from = proof.checkedTo().max(checkpoint.positions());
        Findings findings = due.isEmpty() && from.reached(upTo)
                ? new Findings()
                : reconciler.at(checkpoint).minutes(due).liveLog(from, upTo).findings();
        return findings.reading(start, checkpoint, upTo, due);
    }
}
