package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.source.SourceEvent;
import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.protocol.deadletter.Hold;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;

/**
 * After the cutover, deals with a table of which Snowflake cannot say how it changed. Nothing is shipped. If it no longer
 * matches ClickHouse, that is one dead letter, and Snowflake stops being the baseline for comparisons.
 */
record LostHistory(ControlLog controlLog, BacklogWriter backlog, Reconciler reconciler) {
    void compare(TableControl control, SourceEvent.Gap gap, String cause) {
        Checkpoint checkpoint = backlog.issue(gap.offset());
        Holds holds = backlog.holds(control);
        if (backlog.awaitClickHouse(checkpoint).isEmpty()) {
            return;
        }
        Hold.Counts counts = differences(checkpoint, holds.beforeFirstUnlisted());
        if (counts.total() > 0) {
            hold(control, checkpoint, cause, gap.sourceState(), counts);
            return;
        }
        controlLog.resolve(
                control.target(),
                holds.fromFirstUnlisted().stream().map(HeldChanges::id).toList(),
                Resolved.RESTORED);
        backlog.complete(checkpoint, Minutes.ALL, ForeignWrites.NONE, met(control));
    }

    /** Stands in for a repair that Thaw has asked for itself, as it does when a column comes or goes. */
    void holdWhatARepairWouldOverwrite(TableControl control) {
        Checkpoint checkpoint =
                backlog.issue(requireNonNull(backlog.progress().checkpoint()).offset());
        if (backlog.awaitClickHouse(checkpoint).isEmpty()) {
            return;
        }
        Hold.Counts counts = differences(checkpoint, backlog.holds(control));
        if (counts.updated() + counts.deleted() > 0) {
            hold(
                    control,
                    checkpoint,
                    "Under its present columns, Snowflake has other values than ClickHouse.",
                    "",
                    counts);
        } else {
            backlog.complete(checkpoint, Minutes.ALL, ForeignWrites.NONE, met(control));
        }
    }

    private Hold.Counts differences(Checkpoint checkpoint, Holds holds) {
        Findings found = reconciler.at(checkpoint, holds).minutes(Minutes.ALL).findings();
        return new Hold.Counts(
                found.total(Difference.Kind.MISSING),
                found.total(Difference.Kind.CHANGED),
                found.total(Difference.Kind.EXTRA));
    }

    /** This meets Thaw's own request for a repair. One number says which requests are met, so it waits for an operator's. */
    private long met(TableControl control) {
        long met = backlog.progress().repaired();
        return control.repairs().operator() > met ? met : control.repairRequested();
    }

    void holdUnreadable(TableControl control, SourceEvent.Unreadable gone) {
        hold(control, backlog.issue(gone.offset()), gone.reason(), gone.sourceState(), Hold.Counts.NONE);
    }

    /** The same loss is found again at each checkpoint, and gets only one dead letter. */
    private void hold(
            TableControl control, Checkpoint checkpoint, String cause, String sourceState, Hold.Counts counts) {
        Hold last = backlog.holds(control).lastUnknown().map(HeldChanges::hold).orElse(null);
        if (last != null
                && last.sourceState().equals(sourceState)
                && last.counts().equals(counts)) {
            backlog.complete(checkpoint, Minutes.EMPTY, ForeignWrites.NONE, met(control));
            return;
        }
        Checkpoint from = requireNonNull(backlog.progress().checkpoint());
        Hold hold = new Hold(
                control.lastCutover(), from, checkpoint.number(), Hold.Extent.UNKNOWN, counts, cause, sourceState);
        backlog.hold(new HoldBuilder.Built(hold, control.table().toString(), ""));
        backlog.complete(
                checkpoint, Minutes.ALL, new ForeignWrites(counts.total(), checkpoint.time(), null), met(control));
    }
}
