package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.Words;
import dev.thaw.core.config.Config;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.state.BridgeProgress.Window;
import dev.thaw.core.wire.ChangeDecoder;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.warehouse.snowflake.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the connector's events, and sets the pace: the connector reads on only when this returns. */
final class EventConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(EventConsumer.class);
    private static final Duration HURRIED_INTERVAL = Duration.ofMillis(250);

    private final Assignment assignment;
    private final Config config;
    private final Shipment shipment;
    private final LiveLog log;
    private final ChangeDecoder decoder;
    private final SourceTable source;
    private final Reconciler reconciler;
    private final SnapshotTurn turn;
    private @Nullable WindowShipper shipper;
    private Instant begunAt = Instant.now();
    private long rowsSinceBegin;

    EventConsumer(
            Assignment assignment,
            Config config,
            Shipment shipment,
            LiveLog log,
            SourceTable source,
            Reconciler reconciler,
            SnapshotTurn turn) {
        this.assignment = assignment;
        this.config = config;
        this.shipment = shipment;
        this.log = log;
        this.decoder = assignment.decoder();
        this.source = source;
        this.reconciler = reconciler;
        this.turn = turn;
    }

    void accept(SourceEvent event) {
        // A step that was cut short by the end of the assignment must not be built on.
        if (!assignment.isActive()) {
            return;
        }
        if (event instanceof SourceEvent.Begin begin) {
            begin(begin);
        } else if (event instanceof SourceEvent.Rows rows) {
            requireNonNull(shipper).ship(rows.changes());
            throttle(rows.changes().size());
        } else if (event instanceof SourceEvent.End end) {
            requireNonNull(shipper).finish(source::find);
            shipper = null;
            rest(end.behind());
        } else if (event instanceof SourceEvent.Unknown unknown) {
            begunAt = Instant.now();
            String reason = requireNonNullElse(unknown.reason(), "The target already has rows.");
            new Repair(assignment, shipment, unknown.moment(), reason + " Catching up by comparing every row.")
                    .run(reconciler, shipment.progress().checkpoint() != null);
            rest(false);
        }
    }

    private void begin(SourceEvent.Begin begin) {
        begunAt = Instant.now();
        rowsSinceBegin = 0;
        BridgeProgress progress = shipment.progress();
        TableControl control = assignment.control();
        Window window = progress.window();
        if (window == null) {
            boolean afterCutover =
                    control.phase() == Phase.CUT_OVER && begin.moment().time().isAfter(control.phaseSince());
            window = new Window(shipment.issue(begin.moment()), 0, begin.rows(), afterCutover, begunAt);
        }
        WindowShipper next = new WindowShipper(assignment.table(), shipment, window);
        Checkpoint last = progress.checkpoint();
        if (last != null) {
            log.read(
                    last.positions(),
                    begin.moment().positions(),
                    record -> decoder.writesOrNone(record).forEach(next::live));
        } else {
            LOG.info(
                    "{}: backfilling about {}", assignment.table(), Words.count(window.total() - window.done(), "row"));
            shipment.commit(window.target(), window, null);
        }
        shipper = next;
    }

    private void throttle(int rows) {
        rowsSinceBegin += rows;
        if (config.backfillRate() > 0 && shipment.progress().checkpoint() == null) {
            Instant due = begunAt.plusMillis(rowsSinceBegin * 1_000 / config.backfillRate());
            assignment.await(() -> Instant.now().isAfter(due));
        }
    }

    /** Between checkpoints: repairs, the end of the backfill, and waiting. */
    private void rest(boolean behind) {
        turn.release();
        Checkpoint checkpoint = shipment.progress().checkpoint();
        if (checkpoint != null && !behind && isRepairRequested() && assignment.isActive()) {
            new Repair(assignment, shipment, checkpoint.moment(), "Repairing, as requested.").run(reconciler, false);
        }
        assignment.await(() -> {
            endBackfill();
            assignment.worked();
            Instant now = Instant.now();
            boolean hurried =
                    assignment.board().get(Board.HURRY).filter(now::isBefore).isPresent();
            return behind
                    || isRepairRequested()
                    || tick(now) > tick(begunAt)
                    || (hurried && now.isAfter(begunAt.plus(HURRIED_INTERVAL)));
        });
    }

    /** Intervals count from 1970, so that all tables wake the warehouse at the same time. */
    private long tick(Instant time) {
        return time.toEpochMilli() / Math.max(1, config.interval().toMillis());
    }

    private boolean isRepairRequested() {
        return assignment.control().repairRequested() > shipment.progress().repaired();
    }

    private void endBackfill() {
        TableControl control = assignment.control();
        Long end = shipment.progress().backfillEnd();
        if (control.phase() == Phase.BACKFILL
                && end != null
                && assignment
                        .board()
                        .get(Board.CLICKHOUSE)
                        .filter(sink -> sink.applied().backlog() >= end)
                        .isPresent()) {
            String shipped =
                    "The backfill shipped " + Words.count(shipment.progress().shippedRows(), "row") + ".";
            assignment.migration().controlLog().transition(control, Phase.DUAL_WRITE, List.of(shipped), null);
            LOG.info("{}: {}", assignment.table(), shipped);
        }
    }
}
