package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.bridge.source.SourceEvent;
import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of each event from Snowflake. The next one is read only when this returns. */
final class BridgeLoop implements Consumer<SourceEvent> {

    private final Lease lease;
    private final ControlLog controlLog;
    private final BacklogWriter backlog;
    private final WindowShipper.Inputs inputs;
    private final Repairer repairer;
    private final LostHistory lostHistory;
    private final Pacer pacer;
    private final Predicate<SourceOffset> isOutdated;
    private @Nullable WindowShipper shipper;
    private volatile boolean outdated;

    /** @param isOutdated whether the source has had DDL that an offset does not know of */
    BridgeLoop(
            Lease lease,
            ControlLog controlLog,
            BacklogWriter backlog,
            WindowShipper.Inputs inputs,
            Repairer repairer,
            LostHistory lostHistory,
            Pacer pacer,
            Predicate<SourceOffset> isOutdated) {
        this.lease = lease;
        this.controlLog = controlLog;
        this.backlog = backlog;
        this.inputs = inputs;
        this.repairer = repairer;
        this.lostHistory = lostHistory;
        this.pacer = pacer;
        this.isOutdated = isOutdated;
    }

    /** A reader looks at the DDL when it starts and when rows change. So DDL on a table that stands still ends the run. */
    boolean isActive() {
        return !outdated && lease.isActive();
    }

    @Override
    public void accept(SourceEvent event) {
        // A step that was cut short by the end of the lease must not be built on.
        if (!isActive()) {
            return;
        }
        if (event instanceof SourceEvent.Rows rows) {
            requireNonNull(shipper).ship(rows.changes());
        } else if (event instanceof SourceEvent.End end) {
            end(requireNonNull(shipper), end.behind());
        } else if (event instanceof SourceEvent.Begin begin) {
            shipper = begin(begin, pacer.begin());
        } else {
            pacer.begin();
            crossGap(event, control());
            Checkpoint last = backlog.progress().checkpoint();
            outdated = last != null && isOutdated.test(last.offset());
            rest();
        }
    }

    /**
     * An event's offset is in the past. So if the control log has no cutover now, all that the event covers came before
     * the cutover, whatever any clock says. If it has, some may have come before it, and is held with the rest.
     */
    private TableControl control() {
        TableControl control = controlLog.current(backlog.table().target());
        if (!control.table().equals(backlog.table())) {
            // Its request for a repair is for the next run, which has the new columns.
            throw ThawException.unavailable(backlog.table() + " has just got a new definition.");
        }
        return control;
    }

    private WindowShipper begin(SourceEvent.Begin begin, Instant now) {
        TableControl control = control();
        Window window = backlog.progress().window();
        if (window == null) {
            boolean afterCutover = control.authority().holdsSnowflakeChanges();
            window = new Window(backlog.issue(begin.offset()), 0, 0, afterCutover, now);
        }

        return new WindowShipper(inputs, backlog, window, backlog.holds(control));
    }

    private void end(WindowShipper ending, boolean behind) {
        boolean altered = isOutdated.test(ending.target().offset());
        if (altered && backlog.progress().window() == null) {
            // A command would take its checkpoint for proof that nothing has changed.
            outdated = true;
        } else if (repairer.undoRefused(ending.refused(), ending.target())) {
            ending.finish(controlLog.recent(backlog.table().target()).lastCutover(), repairer);
            shipper = null;
            // Only now, since the end of a run interrupts its step, and the next run would resume the same window.
            outdated = altered;
            if (behind) {
                pacer.endBackfill();
            } else {
                rest();
            }
        }
    }

    private void crossGap(SourceEvent event, TableControl control) {
        boolean holding = control.authority().holdsSnowflakeChanges();
        if (event instanceof SourceEvent.Unreadable gone) {
            if (!holding) {
                throw gone.failure();
            }
            lostHistory.holdUnreadable(control, gone);
        } else if (event instanceof SourceEvent.Gap gap) {
            String reason = requireNonNullElse(gap.reason(), "The target already has rows.");
            if (holding) {
                lostHistory.compare(control, gap, reason);
            } else {
                repairer.catchUp(control, gap.offset(), reason);
            }
        }
    }

    private void rest() {
        pacer.endBackfill();
        if (outdated) {
            return;
        } else if (backlog.progress().checkpoint() != null && pacer.isRepairRequested() && lease.isActive()) {
            repair(control());
        }
        pacer.awaitNextWindow();
    }

    /** What Thaw's own request finds is held first, so that an operator's repair does not take it along unseen. */
    private void repair(TableControl control) {
        if (!control.authority().allowsUnaskedRepairs()
                && control.repairs().own() > backlog.progress().repaired()) {
            lostHistory.holdWhatARepairWouldOverwrite(control);
        }
        if (control.repairRequested() > backlog.progress().repaired() && lease.isActive()) {
            repairer.onRequest(control);
        }
    }
}
