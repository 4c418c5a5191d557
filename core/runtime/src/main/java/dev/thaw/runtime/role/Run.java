package dev.thaw.runtime.role;

import dev.thaw.liveness.Lease;
import dev.thaw.liveness.Liveness;
import dev.thaw.model.Stopwatch;
import dev.thaw.protocol.Failures;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A task's time on a lane. To the step it is a lease like any other, and its end is an ordinary stop. */
final class Run implements Lease {
    private final Task task;
    private final Clock clock;
    private final Stopwatch sinceStart;
    private final Liveness liveness = new Liveness(System::nanoTime);
    private volatile Scheduler.@Nullable Need need;
    private volatile boolean contended;
    private volatile boolean met;
    private volatile boolean ended;
    private volatile @Nullable Instant workedAt;
    private volatile @Nullable Throwable failure;

    /** @param need null for a task that runs only to clear its problem, and so is at its goal from the start */
    Run(Task task, Scheduler.@Nullable Need need, Clock clock) {
        this.task = task;
        this.need = need;
        this.clock = clock;
        this.sinceStart = new Stopwatch(clock).restart();
    }

    /** Throws nothing. */
    void execute(Step step) {
        try {
            liveness.watch(() -> step.run(task, this));
        } catch (Throwable thrown) {
            // A step that is cut short may fail for that reason alone.
            failure = ended ? null : thrown;
            LoggerFactory.getLogger(Scheduler.class).debug("A step on {} failed", task.target(), thrown);
        }
    }

    @Override
    public boolean isActive() {
        liveness.sign();
        if (!ended && contended && isAtGoal()) {
            met = true;
            ended = true;
        }
        return !ended;
    }

    private boolean isAtGoal() {
        Scheduler.Need own = need;
        return own == null || own.goal().getAsBoolean();
    }

    /**
     * A run keeps the goal that it began with, since a busy task would never reach a goal that moves. That ends once the task has no
     * work, since a change of phase can put a goal out of reach.
     */
    void offer(Scheduler.@Nullable Need latest) {
        if (latest == null || Scheduler.Need.UNKNOWN.equals(need)) {
            need = latest;
        }
    }

    @Override
    public boolean isContended() {
        return contended;
    }

    @Override
    public void worked() {
        liveness.sign();
        workedAt = clock.instant();
    }

    /** While its lane is wanted back, the run ends once it has met its goal. */
    void setContended(boolean contended) {
        this.contended = contended;
    }

    void end() {
        ended = true;
    }

    /** Whether it was told to stop, as opposed to returning by itself. */
    boolean wasEnded() {
        return ended;
    }

    boolean endedAtGoal() {
        return met;
    }

    boolean hasFailed() {
        return failure != null;
    }

    boolean hasRun(Duration duration) {
        return sinceStart.hasRun(duration);
    }

    Optional<Instant> workedAt() {
        return Optional.ofNullable(workedAt);
    }

    Optional<String> problem() {
        return liveness.problem()
                .or(() -> Optional.ofNullable(failure)
                        .map(thrown -> Failures.explainInRole(thrown).getMessage()));
    }
}
