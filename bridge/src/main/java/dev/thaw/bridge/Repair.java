package dev.thaw.bridge;

import dev.thaw.core.Words;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Write;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress.Sightings;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.Row;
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
    private final Checkpoint checkpoint;
    private final String notice;
    private final List<Write> waiting = new ArrayList<>();
    private long waitingCharacters;
    private long shipped;

    Repair(Assignment assignment, Shipment shipment, Moment moment, String notice) {
        this.assignment = assignment;
        this.shipment = shipment;
        this.checkpoint = shipment.issue(moment);
        this.notice = notice;
    }

    /** @param unwatched whether writes may have been made that the bridge did not see */
    void run(Reconciler reconciler, boolean unwatched) {
        TableControl control = assignment.control();
        LOG.info("{}: {}", assignment.table(), notice);
        shipment.commit(checkpoint, null, notice);
        // A row that is still on its way would otherwise be shipped a second time.
        if (!assignment.await(
                () -> applied().filter(place -> place.reached(checkpoint)).isPresent())) {
            return;
        }
        Positions upTo =
                control.phase() == Phase.CUT_OVER ? applied().orElseThrow().live() : checkpoint.positions();
        reconciler
                .at(
                        checkpoint,
                        mismatch ->
                                mismatch.repair(assignment.table(), checkpoint).ifPresent(this::add))
                .everything(upTo);
        flush();
        Sightings foreign = unwatched && shipped > 0 ? new Sightings(shipped, checkpoint.time(), null) : Sightings.NONE;
        shipment.complete(checkpoint, Minutes.ALL, foreign, Sightings.NONE, control.repairRequested());
        LOG.info("{}: the repair shipped {}", assignment.table(), Words.count(shipped, "row"));
    }

    private Optional<ClickHouseProgress.Place> applied() {
        return assignment.board().get(Board.CLICKHOUSE).map(ClickHouseProgress::applied);
    }

    /** Writes wait here, so that no Kafka transaction is open during a slow query. */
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
        shipment.commit(checkpoint, null, notice);
        shipped += waiting.size();
        waiting.clear();
        waitingCharacters = 0;
    }
}
