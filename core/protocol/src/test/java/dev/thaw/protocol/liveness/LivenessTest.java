package dev.thaw.protocol.liveness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.thaw.model.Waiting;
import dev.thaw.protocol.liveness.Liveness.Reply;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The test owns the clock. The threads are real. */
@SuppressWarnings("try") // A watch is only opened and closed.
class LivenessTest {
    private final AtomicLong clock = new AtomicLong();
    private final Liveness run = new Liveness(clock::get);
    private final ExecutorService pool = Executors.newCachedThreadPool();
    private final Semaphore blocked = new Semaphore(0);
    private final AtomicReference<Reply> reply = new AtomicReference<>(Reply.WORKING_ON_IT);

    @AfterEach
    void end() {
        blocked.release(10);
        pool.shutdown();
    }

    @Test
    void aBusyThreadHidesNoStuckOne() {
        run.watch(() -> {
            Future<?> stuck = blockOnAnotherThread(() -> {
                run.sign();
                blocked.acquireUninterruptibly();
            });
            pass(Duration.ofSeconds(59));
            assertThat(run.problem()).isEmpty();

            pass(Duration.ofSeconds(1));
            run.sign();
            assertThat(problem()).contains("stuck for 1m or more, in LivenessTest.", "restart this `thaw run`");

            blocked.release();
            Waiting.result(stuck);
            awaitProblem("");
        });
    }

    @Test
    void progressCountsOnlyOnAThreadThatIsWatched() {
        run.watch(() -> {
            blockOnAnotherThread(() -> {
                Liveness.progressed();
                blocked.acquireUninterruptibly();
            });
            pass(Duration.ofHours(1));
            assertThat(problem()).contains("stuck");
            Liveness.progressed();
            assertThat(run.problem()).isEmpty();
        });
    }

    @Test
    void aPooledThreadCountsForTheRunThatItLastWorkedFor() {
        Liveness other = new Liveness(clock::get);
        blockOnAnotherThread(() -> {
            run.sign();
            other.sign();
            blocked.acquireUninterruptibly();
        });
        pass(Duration.ofHours(1));
        assertThat(run.problem()).isEmpty();
        assertThat(other.problem()).isPresent();
    }

    @Test
    void aCallAndItsWaiterAreHealthyForAsLongAsTheServerWorksOnIt() {
        blockOnAnotherThread(() -> run.watch(() -> {
            Liveness.CallWatcher calls = Liveness.watcher("ClickHouse", "Check it.");
            CompletableFuture.runAsync(
                            () -> {
                                try (Liveness.Watched unused = calls.begin(reply::get)) {
                                    blocked.acquireUninterruptibly();
                                }
                            },
                            pool)
                    .join();
        }));
        pass(Duration.ofHours(5));
        awaitProblem("");

        reply.set(Reply.NONE);
        pass(Duration.ofSeconds(19));
        assertThat(run.problem()).isEmpty();
        pass(Duration.ofSeconds(1));
        assertThat(problem()).isEqualTo("ClickHouse has not answered for 20s. Check it.");

        reply.set(Reply.NOT_WORKING_ON_IT);
        await().until(() -> {
            pass(Duration.ofSeconds(4));
            return problem().startsWith("ClickHouse is up, but a request to it has had no answer for 1m.");
        });
    }

    private Future<?> blockOnAnotherThread(Runnable work) {
        Future<?> done = pool.submit(work);
        await().until(blocked::hasQueuedThreads);
        return done;
    }

    private void pass(Duration time) {
        clock.addAndGet(time.toNanos());
    }

    private String problem() {
        return run.problem().orElse("");
    }

    private void awaitProblem(String expected) {
        await().untilAsserted(() -> assertThat(problem()).isEqualTo(expected));
    }
}
