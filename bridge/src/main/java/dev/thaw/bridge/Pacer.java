package dev.thaw.bridge;

import static dev.thaw.model.Intervals.tick;

import dev.thaw.bridge.snapshot.Throttle;
import dev.thaw.liveness.Lease;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** Says when the bridge may read on: once an interval or when someone asks. */
final class Pacer {

    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(250);

    private final Lease lease;
    private final ProgressStore store;
    private final ControlLog controlLog;
    private final BacklogWriter backlog;
    private final Backfill backfill;
    private final Bridge.Settings settings;
    private final Clock clock;
    private final Throttle throttle;
    private Instant begunAt = Instant.EPOCH;

    Pacer(
            Lease lease,
            ProgressStore store,
            ControlLog controlLog,
            BacklogWriter backlog,
            Backfill backfill,
            Bridge.Settings settings,
            Clock clock) {
        this.lease = lease;
        this.store = store;
        this.controlLog = controlLog;
        this.backlog = backlog;
        this.backfill = backfill;
        this.settings = settings;
        this.clock = clock;
        this.throttle = new Throttle(settings.backfillRate(), clock);
    }

    /** Notes that a window begins, and returns the time. */
    Instant begin() {
        begunAt = clock.instant();
        return begunAt;
    }

    /** A comparison that finishes a backfill keeps to the backfill's rate. */
    void throttle(int rows) {
        if (backlog.progress().checkpoint() == null) {
            throttle.await(lease, rows);
        }
    }

    void awaitNextWindow() {
        Instant endedAt = clock.instant();
        lease.await(() -> {
            endBackfill();
            lease.worked();
            Instant now = clock.instant();
            return isRepairRequested()
                    || tick(now, settings.interval()) > tick(begunAt, settings.interval())
                    || ((lease.isContended() || isAwaitedSinceStart(now))
                            && now.isAfter(begunAt.plus(SHORTEST_INTERVAL)))
                    || store.isHurriedLookDue(endedAt, settings.settle());
        });
    }

    /** After a start the gate waits for a checkpoint that is later than it, and the interval may be an hour. */
    private boolean isAwaitedSinceStart(Instant now) {
        Checkpoint last = backlog.progress().checkpoint();
        return last != null
                && store.get(ProgressStore.started(RoleName.BRIDGE))
                        .filter(start -> last.time().isBefore(start)
                                && now.isAfter(start.plus(settings.settle()).plus(SHORTEST_INTERVAL)))
                        .isPresent();
    }

    boolean isRepairRequested() {
        return controlLog.recent(backlog.table().target()).repairRequested()
                > backlog.progress().repaired();
    }

    /** Moves the table on once ClickHouse has all of its snapshot. */
    void endBackfill() {
        backfill.endIfDone(backlog.progress());
    }
}
