package dev.thaw.liveness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.liveness.ServerCall.Reply;
import dev.thaw.model.Waiting;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The test gives the ticks. The real watchdog may add a few, so no assertion stands at the very edge of a limit. */
class ServerCallTest {
    private static final Duration SOON = Duration.ofSeconds(10);

    private final AtomicLong clock = new AtomicLong();
    private final Liveness step = new Liveness(clock::get);
    private final CompletableFuture<ServerCall> call = new CompletableFuture<>();
    private final CompletableFuture<String> answer = new CompletableFuture<>();
    private final CompletableFuture<String> discarded = new CompletableFuture<>();
    private final CompletableFuture<Throwable> outcome = new CompletableFuture<>();
    private final CompletableFuture<Void> stepEnds = new CompletableFuture<>();
    private volatile Reply reply = Reply.WORKING_ON_IT;
    private volatile boolean leftInterrupted;

    @AfterEach
    void end() {
        answer.complete("");
        stepEnds.complete(null);
    }

    @Test
    void aCallMayTakeHoursWhileTheServerWorksOnIt() {
        begin(this::request);
        pass(Duration.ofHours(2));
        assertThat(step.problem()).isEmpty();

        answer.complete("rows");
        assertThat(outcome).succeedsWithin(SOON).isNull();
    }

    @Test
    void aSilentServerIsReportedUntilItAnswersAgain() {
        reply = Reply.NONE;
        begin(this::request);
        pass(Duration.ofSeconds(10));
        assertThat(step.problem()).isEmpty();
        pass(Duration.ofSeconds(10));
        assertThat(step.problem()).contains("ClickHouse has not answered for 20s. Check it.");

        answer.complete("rows");
        assertThat(outcome).succeedsWithin(SOON).isNull();
        assertThat(step.problem()).isEmpty();
    }

    @Test
    void aCallToASilentServerEndsAndALateResultIsDiscarded() {
        reply = Reply.NONE;
        begin(this::request);
        pass(ServerCall.PATIENCE);
        assertThat(failure()).startsWith("ClickHouse has not answered for 3m");
        assertThat(step.problem()).as("while the step cleans up").isPresent();

        answer.complete("late");
        assertThat(discarded).succeedsWithin(SOON).isEqualTo("late");
    }

    @Test
    void aRequestThatTheServerDoesNotKnowIsReportedAndThenEnded() {
        reply = Reply.NOT_WORKING_ON_IT;
        begin(this::request);
        pass(Duration.ofMinutes(1));
        assertThat(step.problem().orElseThrow())
                .startsWith("ClickHouse is up, but a request to it has had no answer for 1m.");
        assertThat(outcome).isNotDone();

        pass(Duration.ofMinutes(2));
        assertThat(failure()).contains("no answer for 3m");
    }

    @Test
    void theInterruptThatEndsACallDoesNotOutliveIt() {
        reply = Reply.NONE;
        begin(started -> started.runInterruptibly(() -> {
            call.complete(started);
            return Waiting.result(answer);
        }));
        pass(ServerCall.PATIENCE);
        assertThat(failure()).startsWith("ClickHouse has not answered");
        assertThat(leftInterrupted).isFalse();
    }

    private void request(ServerCall started) {
        started.run(
                () -> {
                    call.complete(started);
                    return answer.join();
                },
                discarded::complete);
    }

    /** The call is made on a thread that the step has started, and for which it waits. */
    private void begin(Consumer<ServerCall> use) {
        Runnable caller = () -> {
            var server = new ServerCall.Server("ClickHouse", "Check it.");
            Throwable thrown =
                    catchThrowable(() -> use.accept(new ServerCall(server, ServerCall.PATIENCE, () -> reply)));
            leftInterrupted = Thread.interrupted();
            outcome.complete(thrown);
        };
        Waiting.daemon("step")
                .execute(() -> step.watch(() -> {
                    Waiting.daemon("caller").execute(caller);
                    stepEnds.join();
                }));
    }

    private void pass(Duration time) {
        for (long second = 0; second < time.toSeconds(); second++) {
            clock.addAndGet(Duration.ofSeconds(1).toNanos());
            call.join().tick();
            call.join().latestProbe().join();
        }
    }

    private String failure() {
        assertThat(outcome).succeedsWithin(SOON).isInstanceOf(NoAnswerException.class);
        return outcome.join().getMessage();
    }
}
