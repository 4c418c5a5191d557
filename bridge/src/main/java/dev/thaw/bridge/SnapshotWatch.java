package dev.thaw.bridge;

import dev.thaw.liveness.Lease;
import dev.thaw.model.Stopwatch;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bridge's lease while a plan is open. Whenever it is asked, it adds up the splits' progress for {@code status} and looks for
 * an obstacle, which ends it. So the bridge goes on watching while it loads a split itself.
 */
final class SnapshotWatch implements Lease {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotWatch.class);
    private static final Duration BETWEEN_SUMS = Duration.ofMillis(250);

    private final Lease lease;
    private final SnapshotPlanner planner;
    private final ProgressStore store;
    private final SnapshotPlan plan;
    private final Stopwatch sinceSum;

    private boolean obstructed;
    private @Nullable RuntimeException failure;

    SnapshotWatch(Lease lease, SnapshotPlanner planner, ProgressStore store, SnapshotPlan plan) {
        this.lease = lease;
        this.planner = planner;
        this.store = store;
        this.plan = plan;
        this.sinceSum = new Stopwatch(planner.clock).restart();
    }

    /** A failure of the watch is the bridge's and not a split's, so a split only stops for it, and the bridge gets it from here. */
    void rethrow() {
        if (failure != null) {
            throw failure;
        }
    }

    private boolean goesOn() {
        try {
            if (failure == null && !obstructed) {
                look();
            }
        } catch (RuntimeException e) {
            failure = e;
        }
        return failure == null && !obstructed;
    }

    private void look() {
        BacklogWriter backlog = planner.backlog;

        planner.obstacle(plan).ifPresent(obstacle -> {
            LOG.info("{}: the snapshot is interrupted, since {}", backlog.table(), obstacle);
            obstructed = true;
        });

        if (sinceSum.hasRun(BETWEEN_SUMS)) {
            Window window = backlog.adopt(plan.progress(store));
            if (!window.equals(backlog.progress().window())) {
                backlog.commit(plan.target(), window, null);
            }
            sinceSum.restart();
        }
    }

    @Override
    public boolean isActive() {
        return lease.isActive() && goesOn();
    }

    @Override
    public boolean await(BooleanSupplier condition) {
        return lease.await(() -> !goesOn() || condition.getAsBoolean()) && goesOn();
    }

    @Override
    public void worked() {
        lease.worked();
    }
}
