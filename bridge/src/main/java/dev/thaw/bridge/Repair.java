package dev.thaw.bridge;

import dev.thaw.core.Words;
import dev.thaw.core.control.Authority;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.held.Holds;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.Write;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.BridgeProgress.Sightings;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.Row;
import dev.thaw.reconcile.ClickHouseWait;
import dev.thaw.reconcile.Reconciler;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares everything at one moment, and ships only what differs, under a checkpoint number of its own. */
final class Repair {
    private static final Logger LOG = LoggerFactory.getLogger(Repair.class);
    private static final int COMMIT_ROWS = 20_000;

    private final Assignment assignment;
    private final Shipment shipment;
    private final Reconciler reconciler;
    private final Checkpoint checkpoint;
    private final String notice;
    private final List<Write> waiting = new ArrayList<>();
    private long waitingCharacters;
    private long shipped;

    Repair(Assignment assignment, Shipment shipment, Reconciler reconciler, Moment moment, String notice) {
        this.assignment = assignment;
        this.shipment = shipment;
        this.reconciler = reconciler;
        this.checkpoint = shipment.issue(moment);
        this.notice = notice;
    }

    /** At the last checkpoint's moment, as the operator asked. */
    void onRequest() {
        TableControl control = assignment.migration().control(assignment.table().target());
        if (ship(control, reconciler.holds())) {
            shipment.complete(checkpoint, Minutes.ALL, Sightings.NONE, control.repairRequested());
        }
    }

    /**
     * At a new moment, where Snowflake cannot say what has changed.
     *
     * @param control read after the moment, and with Snowflake as the authority
     */
    void catchUp(TableControl control) {
        boolean watchedBefore = shipment.progress().checkpoint() != null;
        if (ship(control, Holds.NONE)) {
            Sightings foreign =
                    watchedBefore && shipped > 0 ? new Sightings(shipped, checkpoint.time(), null) : Sightings.NONE;
            shipment.complete(checkpoint, Minutes.ALL, foreign, control.repairRequested());
        }
    }

    /** Returns false if the assignment ended first. */
    private boolean ship(TableControl control, Holds holds) {
        LOG.info("{}: {}", assignment.table(), notice);
        shipment.commit(checkpoint, null, notice);
        // A row that is still on its way would otherwise be shipped a second time.
        Optional<Place> settled = ClickHouseWait.until(assignment, checkpoint);
        if (settled.isEmpty()) {
            return false;
        }
        reconciler
                .at(checkpoint, holds)
                .repairWith(this::add)
                .everything(Authority.of(control)
                        .comparedTo(checkpoint, settled.get().live()));
        flush();
        LOG.info("{}: the repair shipped {}", assignment.table(), Words.count(shipped, "row"));
        return true;
    }

    /** Rows wait here, so that no Kafka transaction is open during a slow query. */
    private void add(Write write) {
        waiting.add(write);
        Row row = write.row();
        waitingCharacters += row == null ? 0 : row.characters();
        if (waiting.size() == COMMIT_ROWS || waitingCharacters > 16 << 20) {
            flush();
        }
    }

    private void flush() {
        waiting.forEach(shipment::add);
        shipped += waiting.size();
        shipment.commit(checkpoint, null, notice);
        waiting.clear();
        waitingCharacters = 0;
    }
}
