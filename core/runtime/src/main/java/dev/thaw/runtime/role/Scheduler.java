package dev.thaw.runtime.role;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which tasks run. A task starts when it has work. It then keeps its lane, and so its connections, until it has met its goal and
 * another task waits for the lane, or until it has been idle for a minute.
 *
 * <p>It has no thread of its own and never waits. Its owner says what the tasks need, and calls {@link #dispatch} at least every second.
 */
public final class Scheduler {
    private static final Duration SHORT_RUN = Duration.ofSeconds(10);

    private final String role;
    private final Lanes lanes;
    private final Step step;
    private final Clock clock;
    private final Executor threads;
    private final Map<Task, TaskState> tasks = new LinkedHashMap<>();

    /** Includes the runs of tasks that were taken away. */
    private final Set<Run> unfinished = new HashSet<>();

    private long endOfQueue;

    /**
     * @param count how many tasks run at a time
     * @param spare further lanes, to which long runs move so that they hold up no short ones
     */
    public record Lanes(int count, int spare) {
        /** Once the spare lanes are full too, a long run is cut short for a task that waits. */
        public static Lanes withSpares(int count) {
            return new Lanes(count, 8);
        }

        /** For steps that end by themselves. None is cut short. */
        public static Lanes fixed(int count) {
            return new Lanes(count, 0);
        }

        public int most() {
            return count + spare;
        }
    }

    /**
     * Work that a task has.
     *
     * @param goal whether it is done. The step's threads ask that, so it may read from Kafka
     * @param hurried whether a command is waiting for it
     */
    public record Need(BooleanSupplier goal, boolean hurried) {
        /** For a task of which nothing is known. Its run finds out what is wrong, and takes the first goal that is known. */
        public static final Need UNKNOWN = new Need(() -> false, false);
    }

    /**
     * @param workedAt when the task last finished a step
     * @param problem why it fails or is stuck
     */
    public record Status(Instant workedAt, @Nullable String problem) {}

    /**
     * @param role for the log
     * @param threads starts each run at once, on a thread of its own
     */
    public Scheduler(String role, Lanes lanes, Step step, Clock clock, Executor threads) {
        this.role = role;
        this.lanes = lanes;
        this.step = step;
        this.clock = clock;
        this.threads = threads;
    }

    /** Makes these the tasks. A new one is idle, and the run of one that is left out is told to stop. */
    public synchronized void assign(Collection<Task> all) {
        Set<Task> kept = Set.copyOf(all);
        tasks.keySet().stream().filter(task -> !kept.contains(task)).toList().forEach(this::remove);
        all.forEach(task -> tasks.computeIfAbsent(task, key -> new TaskState(role, task, clock, endOfQueue++)));
    }

    public synchronized void remove(Task task) {
        TaskState state = tasks.remove(task);
        if (state != null) {
            state.run().ifPresent(Run::end);
        }
    }

    /** Takes in what a probe has found, which stands until the next call. A task that is left out is idle. */
    public synchronized void update(Map<Task, Need> needs) {
        tasks.forEach((task, state) -> state.needs(needs.get(task)));
    }

    /** Starts the tasks that can have a lane, and tells the runs whether theirs is wanted. */
    public void dispatch() {
        plan().forEach(threads::execute);
    }

    private synchronized List<Runnable> plan() {
        List<TaskState> waiting = tasks.values().stream()
                .filter(state -> !state.isIdle() && state.canStart())
                .sorted(TaskState.ORDER)
                .toList();
        long free = freeLanes();
        boolean contended = waiting.size() > free;
        boolean full = lanes.spare > 0 && runs().size() >= lanes.most();
        List<Runnable> started =
                waiting.stream().limit(Math.max(0, free)).map(this::start).toList();
        for (TaskState state : tasks.values()) {
            state.run().ifPresent(run -> {
                run.setContended(contended || state.isLongIdle());
                if (contended && full && state.hasOverstayed()) {
                    run.end();
                }
            });
        }
        return started;
    }

    /** A spare lane lasts only while its run has work. So this is below zero once such a run has become idle. */
    private long freeLanes() {
        long longRuns = tasks.values().stream()
                .filter(state -> !state.isIdle()
                        && state.run().filter(run -> run.hasRun(SHORT_RUN)).isPresent())
                .count();
        return lanes.count + Math.min(lanes.spare, longRuns) - runs().size();
    }

    private List<Run> runs() {
        return tasks.values().stream().flatMap(state -> state.run().stream()).toList();
    }

    private Runnable start(TaskState state) {
        Run run = state.start();
        unfinished.add(run);
        return () -> {
            try {
                run.execute(step);
            } finally {
                finish(state, run);
                dispatch();
            }
        };
    }

    private synchronized void finish(TaskState state, Run run) {
        unfinished.remove(run);
        state.finish(endOfQueue++);
    }

    /** Call it every second or so, since it is also what finds a run that is stuck. */
    public synchronized Map<Task, Status> status() {
        return tasks.values().stream().collect(toMap(TaskState::task, TaskState::review));
    }

    /** The tasks that have a lane. */
    public synchronized Set<Task> running() {
        return tasks.values().stream()
                .filter(state -> state.run().isPresent())
                .map(TaskState::task)
                .collect(toSet());
    }

    /** False while every task is idle, whether or not it still has a lane. */
    public synchronized boolean hasWork() {
        return !tasks.values().stream().allMatch(TaskState::isIdle);
    }

    /** Whether every step has returned, those of former tasks too. */
    public synchronized boolean isQuiet() {
        return unfinished.isEmpty();
    }
}
