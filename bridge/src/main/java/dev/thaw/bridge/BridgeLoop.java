package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.bridge.source.SourceEvent;
import dev.thaw.model.Formats;
import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what becomes of each event from Snowflake. The next one is read only when this returns. */
final class BridgeLoop implements Consumer<SourceEvent> {
    private static final Logger LOG = LoggerFactory.getLogger(BridgeLoop.class);

    private final Lease lease;
    private final ControlLog controlLog;
    private final BacklogWriter backlog;
    private final WindowShipper.Inputs inputs;
    private final Repairer repairer;
    private final LostHistory lostHistory;
    private final Pacer pacer;
    private @Nullable WindowShipper shipper;

    BridgeLoop(
            Lease lease,
            ControlLog controlLog,
            BacklogWriter backlog,
            WindowShipper.Inputs inputs,
            Repairer repairer,
            LostHistory lostHistory,
            Pacer pacer) {
        this.lease = lease;
        this.controlLog = controlLog;
        this.backlog = backlog;
        this.inputs = inputs;
        this.repairer = repairer;
        this.lostHistory = lostHistory;
        this.pacer = pacer;
    }

    @Override
    public void accept(SourceEvent event) {
        // A step that was cut short by the end of the lease must not be built on.
        if (!lease.isActive()) {
            return;
        }
        if (event instanceof SourceEvent.Rows rows) {
            requireNonNull(shipper).ship(rows.changes());
            pacer.throttle(rows.changes().size());
        } else if (event instanceof SourceEvent.End end) {
            end(requireNonNull(shipper), end.behind());
        } else if (event instanceof SourceEvent.Begin begin) {
            shipper = begin(begin, pacer.begin());
        } else {
            pacer.begin();
            crossGap(event, control());
            rest();
        }
    }

    /**
     * An event's offset is in the past. So if the control log has no cutover now, all that the event covers came before
     * the cutover, whatever any clock says. If it has, some may have come before it, and is held with the rest.
     */
    private TableControl control() {
        return controlLog.current(backlog.table().target());
    }

    private WindowShipper begin(SourceEvent.Begin begin, Instant now) {
        TableControl control = control();
        Window window = backlog.progress().window();
        if (window == null) {
            boolean afterCutover = control.authority().holdsSnowflakeChanges();
            window = new Window(backlog.issue(begin.offset()), 0, begin.rows(), afterCutover, now);
        }
        if (backlog.progress().checkpoint() == null) {
            long left = window.total() - window.done();
            LOG.info("{}: backfilling{}", backlog.table(), left <= 0 ? "" : " about " + Formats.count(left, "row"));
            backlog.commit(window.target(), window, null);
        }
        return new WindowShipper(inputs, backlog, window, backlog.holds(control));
    }

    private void end(WindowShipper ending, boolean behind) {
        if (repairer.undoRefused(ending.refused(), ending.target())) {
            ending.finish(controlLog.recent(backlog.table().target()).lastCutover(), repairer);
            shipper = null;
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
        if (backlog.progress().checkpoint() != null && pacer.isRepairRequested() && lease.isActive()) {
            repairer.onRequest(control());
        }
        pacer.awaitNextWindow();
    }
}
