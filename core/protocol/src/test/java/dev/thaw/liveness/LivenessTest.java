package dev.thaw.liveness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.Waiting;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LivenessTest {
    private final AtomicLong clock = new AtomicLong();
    private final Liveness step = new Liveness(clock::get);

    @Test
    void aStepIsStuckFromItsDeadlineUntilItsNextProgress() {
        step.watch(() -> {
            pass(Duration.ofSeconds(59));
            assertThat(step.problem()).isEmpty();
            pass(Duration.ofSeconds(1));
            assertThat(step.problem().orElseThrow()).contains("stuck for 1m or more", "restart this `thaw run`");
            step.sign();
            assertThat(step.problem()).isEmpty();
        });
    }

    @Test
    void aThreadThatOnlyReadsKafkaHidesNoStuckStep() {
        step.watch(() -> {
            pass(Duration.ofHours(1));
            CompletableFuture.runAsync(Liveness::progressed, Waiting.daemon("renewal"))
                    .join();
            assertThat(step.problem()).isPresent();
            Liveness.progressed();
            assertThat(step.problem()).isEmpty();
        });
    }

    @Test
    void aPooledThreadCountsForTheStepThatItRunsNow() {
        Liveness next = new Liveness(clock::get);
        step.watch(() -> {});
        next.watch(() -> {
            pass(Duration.ofHours(1));
            assertThat(step.problem()).isEmpty();
            assertThat(next.problem()).isPresent();
            Liveness.progressed();
            assertThat(next.problem()).isEmpty();
        });
    }

    private void pass(Duration time) {
        clock.addAndGet(time.toNanos());
    }
}
