package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.control.ControlRecord.Resolved;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.held.HeldChanges;
import dev.thaw.core.held.Hold;
import dev.thaw.core.held.Holds;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import dev.thaw.core.parity.Difference;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.BridgeProgress.Sightings;
import dev.thaw.core.table.Minutes;
import dev.thaw.reconcile.ClickHouseWait;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import java.util.List;

/**
 * After the cutover, deals with a table of which Snowflake cannot say how it changed. Nothing is shipped. If it no longer
 * matches ClickHouse, that is one dead letter, and Snowflake stops being the baseline for comparisons.
 */
final class LostHistory {
    private final Assignment assignment;
    private final Shipment shipment;
    private final Reconciler reconciler;
    private final TableControl control;
    private final Checkpoint last;
    private final Checkpoint checkpoint;
    private final Holds holds;

    LostHistory(Assignment assignment, Shipment shipment, Reconciler reconciler, TableControl control, Moment moment) {
        this.assignment = assignment;
        this.shipment = shipment;
        this.reconciler = reconciler;
        this.control = control;
        this.last = requireNonNull(shipment.progress().checkpoint());
        this.checkpoint = shipment.issue(moment);
        this.holds = Holds.of(control, assignment.migration().held(assignment.table(), shipment.progress()));
    }

    void compare(String cause, String sourceState) {
        if (ClickHouseWait.until(assignment, checkpoint).isEmpty()) {
            return;
        }
        Findings findings = reconciler
                .at(checkpoint, holds.beforeFirstUnlisted())
                .minutes(Minutes.ALL)
                .findings();
        if (findings.total() > 0) {
            hold(
                    cause,
                    sourceState,
                    new Hold.Counts(
                            findings.total(Difference.Kind.MISSING),
                            findings.total(Difference.Kind.CHANGED),
                            findings.total(Difference.Kind.EXTRA)));
            return;
        }
        List<Long> undone =
                holds.fromFirstUnlisted().stream().map(HeldChanges::id).toList();
        if (!undone.isEmpty()) {
            assignment.migration().controlLog().resolve(assignment.table().target(), undone, Resolved.RESTORED);
        }
        shipment.complete(
                checkpoint, Minutes.ALL, Sightings.NONE, shipment.progress().repaired());
    }

    void hold(String cause, String sourceState, Hold.Counts counts) {
        boolean isNews = holds.lastUnknown()
                .filter(earlier -> earlier.hold().sourceState().equals(sourceState)
                        && earlier.hold().counts().equals(counts))
                .isEmpty();
        if (isNews) {
            Hold hold = new Hold(
                    control.lastCutover(), last, checkpoint.number(), Hold.Extent.UNKNOWN, counts, cause, sourceState);
            shipment.hold(new HoldBuilder.Built(hold, assignment.table().toString(), ""));
        }
        shipment.complete(
                checkpoint,
                isNews ? Minutes.ALL : Minutes.EMPTY,
                isNews ? new Sightings(counts.total(), checkpoint.time(), null) : Sightings.NONE,
                shipment.progress().repaired());
    }
}
