package dev.thaw.bridge;

import dev.thaw.bridge.snapshot.SplitLoader;
import dev.thaw.clickhouse.insert.InsertRecovery;
import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SnapshotPlan.State;
import dev.thaw.protocol.progress.SplitProgress;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The bridge's part in a snapshot: it has the splits planned, loads them beside the {@link SplitWorker}s, and completes the first
 * checkpoint. If they cannot be finished, it has the table scanned again, or else leaves the rest to a comparison.
 */
final class Snapshot {
    private final Lease lease;
    private final ControlLog controlLog;
    private final SnapshotPlanner planner;
    private final SplitWorker worker;
    private final BacklogWriter backlog;
    private final SplitLoader loader;
    private final ProgressStore store;

    Snapshot(Lease lease, ControlLog controlLog, SnapshotPlanner planner, SplitWorker worker) {
        this.lease = lease;
        this.controlLog = controlLog;
        this.planner = planner;
        this.worker = worker;
        this.backlog = planner.backlog;
        this.loader = planner.sources.splits();
        this.store = loader.queue().store();
    }

    /**
     * Returns false if the lease ended first. Otherwise the bridge has its first checkpoint, or is to get that by comparison: the target
     * had rows of its own, the splits were given up, or an earlier release sent part of the snapshot through Kafka.
     *
     * @param offsets gives a first offset once there is one
     */
    boolean run(Supplier<Optional<SourceOffset>> offsets) {
        SnapshotPlan plan = store.getSettled(SnapshotPlan.ENTRY).orElse(null);
        if (plan == null
                && (backlog.progress().first() != null
                        || !loader.warehouses().rows().isEmpty())) {
            return true;
        }
        while (lease.isActive()) {
            plan = plan == null ? offsets.get().flatMap(planner::begin).orElse(null) : advance(plan);
            if (plan != null && plan.state() == State.OVER) {
                return true;
            }
        }
        return false;
    }

    /** Takes the plan to its next state, unless the lease ends first. */
    private SnapshotPlan advance(SnapshotPlan plan) {
        return switch (plan.state()) {
            case UNLOADING -> planner.unload(plan);
            case OPEN -> load(plan);
            case CLOSED -> fence(plan) ? end(plan) : plan;
            case OVER -> plan;
        };
    }

    /** Until every split is finished, or there is an obstacle. The bridge takes splits itself, so a small table waits for no worker. */
    private SnapshotPlan load(SnapshotPlan plan) {
        SnapshotWatch watch = new SnapshotWatch(lease, planner, store, plan);
        boolean finished = plan.isOpen()
                && watch.await(() -> {
                    worker.loadOne(loader, watch, backlog::rememberUnfit);
                    if (watch.isActive()) {
                        loader.queue().problem(plan).ifPresent(problem -> {
                            throw ThawException.refused(problem);
                        });
                        lease.worked();
                    }
                    return areFinished(plan.progress(store));
                });
        watch.rethrow();
        if (finished) {
            return end(plan);
        } else if (!lease.isActive()) {
            return plan;
        }
        SnapshotPlan closed = plan.in(State.CLOSED);
        backlog.commit(closed, backlog.progress().window());
        return closed;
    }

    /** Sees to it that no split of a closed plan can add a row any more. Returns false if the lease ended first. */
    private boolean fence(SnapshotPlan plan) {
        List<SplitProgress> seen = plan.progress(store);
        for (int split = 0; split < seen.size() && lease.isActive(); split++) {
            if (!seen.get(split).finished()) {
                loader.fence().apply(split).close();
            }
        }
        // This waits for their last transactions.
        store.getSettled(SnapshotPlan.ENTRY);
        return lease.await(() -> plan.progress(store).stream()
                .map(SplitProgress::attempt)
                .allMatch(attempt -> attempt == null || loader.isOver(plan, attempt)));
    }

    /** No split may be able to add a row any more. */
    private SnapshotPlan end(SnapshotPlan plan) {
        planner.discard(plan);
        List<SplitProgress> splits = plan.progress(store);
        Window window = backlog.adopt(splits);
        SnapshotPlan.Unload unload = plan.unload();
        if (!areFinished(splits) || (unload != null && unload.url().isEmpty())) {
            return giveUp(plan, splits);
        } else if (unload != null && storedRows() < window.total()) {
            // The repair finds the rows that were left out, and gives each its dead letter.
            controlLog.requestOwnRepair(backlog.table().target());
        }
        SnapshotPlan over = plan.in(State.OVER);
        backlog.add(over);
        backlog.complete(plan.target(), Minutes.ALL, ForeignWrites.NONE);
        return over;
    }

    /** Returns the plan that takes its place. */
    private SnapshotPlan giveUp(SnapshotPlan plan, List<SplitProgress> splits) {
        Optional<SnapshotPlan> again = planner.scanAgain(plan);
        doubtViews(splits);
        if (again.isPresent()) {
            backlog.restart(again.get());
            SnapshotPlan open = planner.open(again.get());
            // What is read from here on must be the new splits' progress.
            store.getSettled(SnapshotPlan.ENTRY);
            return open;
        }
        SnapshotPlan over = plan.in(State.OVER);
        backlog.commit(over, null);
        return over;
    }

    /** The table is mended after an insert that nobody finishes, but there is no telling what a view got of it. */
    private void doubtViews(List<SplitProgress> splits) {
        for (SplitProgress split : splits) {
            InsertAttempt attempt = split.attempt();
            if (attempt != null && loader.warehouses().rows().feedsViews()) {
                long rows = Math.max(1, split.attemptEnd() - split.done());
                backlog.doubtViews(
                        attempt, InsertRecovery.viewDoubt(backlog.table(), rows, "its rows could not be read again"));
            }
        }
    }

    private static boolean areFinished(List<SplitProgress> splits) {
        return splits.stream().allMatch(SplitProgress::finished);
    }

    private long storedRows() {
        return loader.warehouses().rows().estimate(Minutes.ALL, new Grouping.ByTime(1 << 20)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }
}
