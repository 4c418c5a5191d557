package dev.thaw.runtime.role;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.Stopwatch;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a task needs, and how its last run went. The {@link Scheduler}'s lock guards it. */
final class TaskState {
    /** A task that a command waits for comes first, and then the one whose last run is longest ago. */
    static final Comparator<TaskState> ORDER = Comparator.comparing(
                    (TaskState state) -> state.need == null || !state.need.hurried())
            .thenComparingLong(state -> state.placeInQueue);

    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(200);
    private static final Duration LAST_BACKOFF = Duration.ofSeconds(10);
    private static final Duration FIRST_QUANTUM = Duration.ofSeconds(20);

    /** A table that is written more often than this never waits for a run to start. */
    private static final Duration LINGER = Duration.ofMinutes(1);

    private final String role;
    private final Task task;
    private final Clock clock;
    private final Stopwatch sinceRun;
    private final Stopwatch sinceNeed;
    private Scheduler.@Nullable Need need;
    private @Nullable Run run;
    private long placeInQueue;
    private Duration pause = Duration.ZERO;

    /** It doubles with each run that is cut short, so that a step which is longer than it gets done in the end. */
    private Duration quantum = FIRST_QUANTUM;

    private Instant workedAt;
    private @Nullable String problem;

    TaskState(String role, Task task, Clock clock, long placeInQueue) {
        this.role = role;
        this.task = task;
        this.clock = clock;
        this.placeInQueue = placeInQueue;
        this.sinceRun = new Stopwatch(clock);
        this.sinceNeed = new Stopwatch(clock);
        this.workedAt = clock.instant();
    }

    Task task() {
        return task;
    }

    void needs(Scheduler.@Nullable Need latest) {
        if (!isIdle()) {
            sinceNeed.restart();
        }
        need = latest;
        run().ifPresent(current -> current.offer(latest));
    }

    /** A task whose last run failed needs another, since only that clears its problem. */
    boolean isIdle() {
        return need == null && problem == null;
    }

    boolean isLongIdle() {
        return isIdle() && sinceNeed.hasRun(LINGER);
    }

    boolean canStart() {
        return run == null && sinceRun.hasRun(pause);
    }

    Optional<Run> run() {
        return Optional.ofNullable(run);
    }

    Run start() {
        run = new Run(task, need, clock);
        return run;
    }

    boolean hasOverstayed() {
        return run != null && run.hasRun(quantum);
    }

    /** Takes in how the last run went, and puts the task at this place in the queue. */
    void finish(long place) {
        Run over = requireNonNull(run);
        review();
        if (over.hasFailed()) {
            pause = over.workedAt().isPresent() || pause.isZero()
                    ? FIRST_BACKOFF
                    : Collections.min(List.of(pause.multipliedBy(2), LAST_BACKOFF));
        } else {
            // A step that finds nothing to do, as when every split is taken, must not spin.
            pause = over.wasEnded() || over.hasRun(FIRST_BACKOFF) ? Duration.ZERO : FIRST_BACKOFF;
        }
        if (over.endedAtGoal()) {
            quantum = FIRST_QUANTUM;
            need = null;
            note(null);
        } else if (over.wasEnded()) {
            quantum = quantum.multipliedBy(2);
        }
        placeInQueue = place;
        sinceRun.restart();
        run = null;
    }

    /** The last run's problem stands until this one has worked. */
    Scheduler.Status review() {
        if (run != null) {
            run.workedAt().ifPresent(at -> workedAt = at);
            note(run.problem().orElse(run.workedAt().isPresent() ? null : problem));
        }
        return new Scheduler.Status(workedAt, problem);
    }

    private void note(@Nullable String found) {
        if (found != null && !found.equals(problem)) {
            LOG.warn("{} waits on {}: {}", role, task.target(), found);
        } else if (found == null && problem != null) {
            LOG.info("{} works again on {}", role, task.target());
        }
        problem = found;
    }
}
