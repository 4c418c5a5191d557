package dev.thaw.bridge.snapshot;

import dev.thaw.liveness.Claim;
import dev.thaw.liveness.Liveness;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SplitProgress;
import dev.thaw.protocol.progress.SplitProgress.Holder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hands a plan's splits out to workers. A claim only spreads the work: safety comes from the split's transactional id.
 *
 * @param rate see {@code backfillRate}
 * @param renewer gives each claim a thread
 * @param names gives each claim a name that no other has
 */
public record SplitQueue(ProgressStore store, int rate, Clock clock, Executor renewer, Supplier<String> names) {

    private static final Duration CLAIM = Duration.ofSeconds(10);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(2);

    /** The splits that are neither finished nor claimed. */
    public List<Integer> free(SnapshotPlan plan) {
        if (!plan.isOpen()) {
            return List.of();
        }
        boolean oneAtATime = plan.feedsViews() || (rate > 0 && plan.scan() != null);
        List<SplitProgress> splits = plan.progress(store);
        return IntStream.range(0, splits.size())
                .filter(split -> !splits.get(split).finished())
                .limit(oneAtATime ? 1 : splits.size())
                .filter(split -> store.get(SplitProgress.holder(split))
                        .filter(this::stands)
                        .isEmpty())
                .boxed()
                .toList();
    }

    private boolean stands(Holder holder) {
        return holder.until().isAfter(clock.instant());
    }

    Optional<Claimed> claim(SnapshotPlan plan) {
        // The workers of one instance share the store, and so never race.
        synchronized (store) {
            List<Integer> free = free(plan);
            if (free.isEmpty()) {
                return Optional.empty();
            }
            String worker = names.get();
            // Instances that ask at the same time mostly choose different ones.
            Claimed claimed = new Claimed(this, free.get(Math.floorMod(worker.hashCode(), free.size())), worker);
            return claimed.take() ? Optional.of(claimed) : Optional.empty();
        }
    }

    /** Why a split that is not finished has last failed, if one has. */
    public Optional<String> problem(SnapshotPlan plan) {
        List<SplitProgress> splits = plan.progress(store);
        return IntStream.range(0, splits.size())
                .filter(split -> !splits.get(split).finished())
                .mapToObj(split -> store.get(SplitProgress.holder(split)).map(Holder::problem))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** One worker's claim on one split. */
    static final class Claimed {

        final int split;
        private final SplitQueue queue;
        private final String worker;
        private final Claim claim;

        private Claimed(SplitQueue queue, int split, String worker) {
            this.queue = queue;
            this.split = split;
            this.worker = worker;
            this.claim = new Claim(CLAIM, queue.clock, this::renew);
        }

        private boolean take() {
            if (holder().filter(queue::stands).isPresent()) {
                return false;
            }
            claim.hold(queue.renewer);
            boolean taken = false;
            try {
                taken = isOwn();
                return taken;
            } finally {
                if (!taken) {
                    claim.close();
                }
            }
        }

        /** The claim of a worker that is stuck lapses, and one that another has taken over is not taken back. */
        private void renew(Instant until) {
            boolean lost = queue.store
                    .get(SplitProgress.holder(split))
                    .filter(holder -> queue.stands(holder) && !holder.worker().equals(worker))
                    .isPresent();
            if (!lost && !Liveness.isRunInTrouble()) {
                post(until, null);
            }
        }

        /**
         * @param problem why the split is not finished
         * @return false if another worker has taken it over, which is then the cause of any failure
         */
        boolean release(@Nullable String problem) {
            claim.close();
            boolean own = isOwn();
            if (own) {
                post(queue.clock.instant().plus(problem == null ? Duration.ZERO : AFTER_FAILURE), problem);
            }
            return own;
        }

        private Optional<Holder> holder() {
            return queue.store.getSettled(SplitProgress.holder(split));
        }

        private boolean isOwn() {
            return holder().filter(holder -> holder.worker().equals(worker)).isPresent();
        }

        private void post(Instant until, @Nullable String problem) {
            queue.store.post(SplitProgress.holder(split), new Holder(worker, until, problem));
        }
    }
}
