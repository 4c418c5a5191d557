package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.Words;
import dev.thaw.core.config.Config;
import dev.thaw.core.control.Authority;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.held.Hold;
import dev.thaw.core.held.Holds;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.log.Write;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.ruling.RecordValidator;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.state.BridgeProgress.Window;
import dev.thaw.core.table.Identity;
import dev.thaw.reconcile.ClickHouseWait;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.warehouse.clickhouse.TargetTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
    private final RecordValidator validator;
    private final TargetTable target;
    private final SourceLookup source;
    private final Reconciler reconciler;
    private final SnapshotTurn turn;
    private final List<Write> refused = new ArrayList<>();
    private @Nullable WindowShipper shipper;
    private Instant begunAt = Instant.now();
    private long rowsSinceBegin;

    EventConsumer(
            Assignment assignment,
            Config config,
            Shipment shipment,
            LiveLog log,
            SourceLookup source,
            TargetTable target,
            Reconciler reconciler,
            SnapshotTurn turn) {
        this.assignment = assignment;
        this.config = config;
        this.shipment = shipment;
        this.log = log;
        this.validator = assignment.migration().validator(assignment.started());
        this.target = target;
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
            if (!undoRefused()) {
                return;
            }
            requireNonNull(shipper).finish(source, assignment.control().lastCutover());
            shipper = null;
            rest(end.behind());
        } else if (event instanceof SourceEvent.Unknown unknown) {
            catchUp(unknown);
            rest(false);
        } else if (event instanceof SourceEvent.Unreadable gone) {
            begunAt = Instant.now();
            TableControl control = currentControl();
            if (!Authority.of(control).holdsSnowflakeChanges()) {
                throw gone.failure();
            }
            new LostHistory(assignment, shipment, reconciler, control, gone.moment())
                    .hold(gone.reason(), gone.sourceState(), Hold.Counts.NONE);
            rest(false);
        }
    }

    /**
     * An event's moment is in the past. So if the control log has no cutover now, all that the event covers came before
     * the cutover, whatever any clock says. If it has, some may have come before it, and is held with the rest.
     */
    private TableControl currentControl() {
        return assignment.migration().control(assignment.table().target());
    }

    private void catchUp(SourceEvent.Unknown unknown) {
        begunAt = Instant.now();
        String reason = requireNonNullElse(unknown.reason(), "The target already has rows.");
        TableControl control = currentControl();
        if (Authority.of(control).holdsSnowflakeChanges()) {
            new LostHistory(assignment, shipment, reconciler, control, unknown.moment())
                    .compare(reason, unknown.sourceState());
        } else {
            new Repair(
                            assignment,
                            shipment,
                            reconciler,
                            unknown.moment(),
                            reason + " Catching up by comparing every row.")
                    .catchUp(control);
        }
    }

    /**
     * ClickHouse may have got a record before Snowflake refused it: the constraint is new, or the cutover was rolled
     * back. A repair takes it out again. Returns false if the assignment ended first.
     */
    private boolean undoRefused() {
        if (refused.isEmpty()) {
            return true;
        }
        if (ClickHouseWait.until(assignment, requireNonNull(shipper).target()).isEmpty()) {
            return false;
        }
        Map<Identity, Write> stored =
                target.find(refused.stream().map(Write::identity).toList());
        if (refused.stream().anyMatch(write -> !write.isNewerThan(stored.get(write.identity())))) {
            assignment.migration().controlLog().requestRepair(assignment.table().target());
        }
        refused.clear();
        return true;
    }

    private void begin(SourceEvent.Begin begin) {
        begunAt = Instant.now();
        rowsSinceBegin = 0;
        BridgeProgress progress = shipment.progress();
        TableControl control = currentControl();
        Window window = progress.window();
        if (window == null) {
            boolean afterCutover = Authority.of(control).holdsSnowflakeChanges();
            window = new Window(shipment.issue(begin.moment()), 0, begin.rows(), afterCutover, begunAt);
        }
        WindowShipper next = new WindowShipper(
                assignment.table(),
                shipment,
                window,
                Holds.of(control, assignment.migration().held(assignment.table(), progress)));
        Checkpoint last = progress.checkpoint();
        if (last != null) {
            if (!last.positions().equals(begin.moment().positions())) {
                validator.refresh();
            }
            log.read(
                    last.positions(),
                    begin.moment().positions(),
                    record -> validator
                            .writesOrNone(record)
                            .forEach(validator.isRefused(record) ? refused::add : next::live));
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
            new Repair(assignment, shipment, reconciler, checkpoint.moment(), "Repairing, as requested.").onRequest();
        }
        assignment.await(() -> {
            endBackfill();
            assignment.worked();
            Instant now = Instant.now();

            return behind
                    || isRepairRequested()
                    || tick(now) > tick(begunAt)
                    || (assignment.board().isHurried() && now.isAfter(begunAt.plus(HURRIED_INTERVAL)));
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
