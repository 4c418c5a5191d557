package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.snapshot.SplitLoader;
import dev.thaw.clickhouse.InsertRecovery;
import dev.thaw.core.ThawException;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.BacklogOutput;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SnapshotPlan.State;
import dev.thaw.protocol.progress.SplitProgress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bridge's part in a snapshot: it has the splits planned, loads them beside the {@link SplitWorker}s, adds up their progress, and
 * completes the first checkpoint. If the splits cannot be finished, it leaves the rest to a comparison.
 */
final class Snapshot {

    private static final Logger LOG = LoggerFactory.getLogger(Snapshot.class);
    private static final Duration BETWEEN_SUMS = Duration.ofMillis(250);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(5);
    private static final Duration RESULT_KEPT = Duration.ofHours(24);

    private final Lease lease;
    private final ControlLog controlLog;
    private final SnapshotPlanner planner;
    private final SplitWorker worker;
    private final BacklogWriter backlog;
    private final SplitLoader loader;
    private final ProgressStore store;
    private final Stopwatch sinceSum;
    private final Stopwatch sinceCheck;
    private @Nullable String givenUp;

    Snapshot(Lease lease, ControlLog controlLog, SnapshotPlanner planner, SplitWorker worker) {
        this.lease = lease;
        this.controlLog = controlLog;
        this.planner = planner;
        this.worker = worker;
        this.backlog = planner.backlog();
        this.loader = planner.sources().splits();
        this.store = loader.queue().store();
        this.sinceSum = new Stopwatch(planner.clock());
        this.sinceCheck = new Stopwatch(planner.clock());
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
        while (plan == null) {
            if (!lease.isActive()) {
                return false;
            }
            plan = offsets.get().flatMap(planner::begin).orElse(null);
            sinceCheck.restart();
        }
        if (plan.state() == State.UNLOADING) {
            plan = planner.unload(plan);
        }
        return plan.state() == State.OVER || ((!plan.isOpen() || load(plan)) && end(plan));
    }

    /** Until every split is finished or the plan is given up. The bridge takes splits itself, so a small table waits for no worker. */
    private boolean load(SnapshotPlan plan) {
        return lease.await(() -> {
            if (!watch(plan)) {
                return true;
            }
            Watching watching = new Watching(plan);
            worker.loadOne(loader, watching, backlog::rememberUnfit);
            if (watching.failure != null) {
                throw watching.failure;
            }
            loader.queue().problem(plan).ifPresent(problem -> {
                throw ThawException.refused(problem);
            });
            lease.worked();
            return areFinished(plan.progress(store));
        });
    }

    /** The lease for a split that the bridge loads itself. The bridge goes on watching the plan meanwhile. */
    private final class Watching implements Lease {
        private final SnapshotPlan plan;

        /** It is the bridge's and not the split's, so the split only stops. */
        private @Nullable RuntimeException failure;

        Watching(SnapshotPlan plan) {
            this.plan = plan;
        }

        private boolean goesOn() {
            try {
                return failure == null && watch(plan);
            } catch (RuntimeException e) {
                failure = e;
                return false;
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

    /** Keeps {@code status} up to date, and returns false once the plan is given up. */
    private boolean watch(SnapshotPlan plan) {
        if (givenUp == null && sinceCheck.hasRun(BETWEEN_CHECKS)) {
            givenUp = obstacle(plan).orElse(null);
            sinceCheck.restart();
        }
        if (sinceSum.hasRun(BETWEEN_SUMS)) {
            Window window = sum(plan.progress(store));
            if (!window.equals(window())) {
                backlog.commit(plan.target(), window, null);
            }
            sinceSum.restart();
        }
        return givenUp == null;
    }

    /** Why the splits that are left should not be loaded, if so. */
    private Optional<String> obstacle(SnapshotPlan plan) {
        SnapshotPlan.Scan scan = plan.scan();
        if (scan == null) {
            // Files need no Snowflake any more.
            return planner.settings().stage() == null
                    ? Optional.of("the config no longer has a stage")
                    : Optional.empty();
        } else if (!planner.isSame(plan.target())) {
            return Optional.of("the table was altered or replaced in Snowflake");
        }
        // A snapshot can take hours, and records that have a new column wait until it is noticed.
        planner.sources().history().requireAsDefined();
        boolean expired = planner.clock().instant().isAfter(window().startedAt().plus(RESULT_KEPT));
        return expired || !loader.warehouses().scans().isReadable(scan)
                ? Optional.of("Snowflake no longer has its result as it was read")
                : Optional.empty();
    }

    private boolean end(SnapshotPlan plan) {
        List<SplitProgress> splits = plan.progress(store);
        if (!areFinished(splits)) {
            backlog.commit(plan.in(State.CLOSED), window());
            splits = fence(plan, splits);
            if (!lease.await(() -> plan.progress(store).stream()
                    .map(SplitProgress::attempt)
                    .allMatch(attempt -> attempt == null || loader.isOver(plan, attempt)))) {
                return false;
            }
        }
        planner.discard(plan);
        Window window = sum(splits);
        SnapshotPlan.Unload unload = plan.unload();
        if (!areFinished(splits) || (unload != null && unload.url().isEmpty())) {
            LOG.info("{}: the snapshot is given up{}", backlog.table(), givenUp == null ? "" : ", since " + givenUp);
            doubtViews(splits);
            backlog.commit(plan.in(State.OVER), null);
            return true;
        } else if (unload != null && storedRows() < window.total()) {
            // The repair finds the rows that were left out, and gives each its dead letter.
            controlLog.requestOwnRepair(backlog.table().target());
        }
        backlog.add(plan.in(State.OVER));
        backlog.complete(plan.target(), Minutes.ALL, ForeignWrites.NONE);
        return true;
    }

    /** Returns the progress that the splits end with. */
    private List<SplitProgress> fence(SnapshotPlan plan, List<SplitProgress> seen) {
        for (int split = 0; split < seen.size(); split++) {
            if (!seen.get(split).finished()) {
                loader.fence().apply(split).close();
            }
            lease.worked();
        }
        // This waits for their last transactions.
        store.getSettled(SnapshotPlan.ENTRY);
        return plan.progress(store);
    }

    /** The comparison mends the table after an insert that nobody finishes, but cannot tell what a view got of it. */
    private void doubtViews(List<SplitProgress> splits) {
        for (SplitProgress split : splits) {
            InsertAttempt attempt = split.attempt();
            if (attempt != null && loader.warehouses().rows().feedsViews()) {
                long rows = Math.max(1, split.attemptEnd() - split.done());
                backlog.doubtViews(
                        attempt, InsertRecovery.viewDoubt(backlog.table(), rows, "the snapshot was given up"));
            }
        }
    }

    private static boolean areFinished(List<SplitProgress> splits) {
        return splits.stream().allMatch(SplitProgress::finished);
    }

    private Window sum(List<SplitProgress> splits) {
        backlog.adopt(splits.stream().map(SplitProgress::output).reduce(BacklogOutput.NONE, BacklogOutput::plus));
        return window().doneTo(splits.stream().mapToLong(SplitProgress::done).sum());
    }

    private long storedRows() {
        return loader.warehouses().rows().estimate(Minutes.ALL, new Grouping.ByTime(1 << 20)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private Window window() {
        return requireNonNull(backlog.progress().window());
    }
}
