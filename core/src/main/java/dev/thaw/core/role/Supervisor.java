package dev.thaw.core.role;

import dev.thaw.core.Failures;
import dev.thaw.core.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that runs a task again and again until it is stopped, with a backoff after a failure. Nothing that the task
 * throws ends the thread, and {@link #problem} tells of a task that fails or is stuck.
 */
public final class Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(200);
    private static final Duration LAST_BACKOFF = Duration.ofSeconds(10);

    private final String name;
    private final String subject;
    private final Runnable task;
    private final Thread thread;
    private volatile Liveness liveness = new Liveness(System::nanoTime);
    private volatile boolean stopping;
    private volatile @Nullable Throwable failure;
    private volatile Duration backoff = FIRST_BACKOFF;
    private volatile Instant workedAt = Instant.now();
    private @Nullable String logged;

    /** @param subject what the task works on, for the log */
    public Supervisor(String name, String subject, Runnable task) {
        this.name = name;
        this.subject = subject;
        this.task = task;
        this.thread = new Thread(this::run, name + " on " + subject);
        thread.setDaemon(true);
    }

    /** Does nothing if it has started before. */
    public synchronized void start() {
        if (thread.getState() == Thread.State.NEW) {
            thread.start();
        }
    }

    private void run() {
        boolean failed = false;
        while (!stopping) {
            try {
                if (failed) {
                    failed = false;
                    pause();
                } else {
                    liveness = new Liveness(System::nanoTime);
                    liveness.watch(task);
                }
            } catch (Throwable thrown) {
                // Nothing here may need memory or stack, since the lack of either can be the failure.
                failure = stopping ? failure : thrown;
                failed = true;
            }
        }
    }

    private void pause() {
        // The task may have left the flag set, which would end every wait at once.
        Thread.interrupted();
        Duration pause = backoff;
        backoff = Collections.min(List.of(pause.multipliedBy(2), LAST_BACKOFF));
        problem().ifPresent(this::log);
        Waiting.until(pause, this::isStopping);
    }

    /** Says that the task is not stuck. It has to do so at least once a minute. */
    public void alive() {
        liveness.sign();
    }

    /** Says that a step has succeeded, which clears the last failure. */
    public void worked() {
        failure = null;
        backoff = FIRST_BACKOFF;
        workedAt = Instant.now();
    }

    /** Why the task is not working, with the next step. The log tells of each change that a call of this finds. */
    public Optional<String> problem() {
        Optional<String> problem = liveness.problem()
                .or(() -> Optional.ofNullable(failure)
                        .map(thrown -> Failures.explainInRole(thrown).getMessage()));
        log(problem.orElse(null));
        return problem;
    }

    private synchronized void log(@Nullable String problem) {
        if (stopping || Objects.equals(problem, logged)) {
            return;
        }
        if (problem == null) {
            LOG.info("{} works again on {}", name, subject);
        } else {
            LOG.warn("{} waits on {}: {}", name, subject, problem);
            Optional.ofNullable(failure).ifPresent(thrown -> LOG.debug("The last failure in full", thrown));
        }
        logged = problem;
    }

    Liveness liveness() {
        return liveness;
    }

    Instant workedAt() {
        return workedAt;
    }

    public boolean isStopping() {
        return stopping;
    }

    public void stop() {
        stopping = true;
    }

    /** Lets the current step finish if it can. One that cannot is safe to abandon, as after a crash. */
    public void awaitEnd(Instant deadline) {
        Waiting.until(Duration.between(Instant.now(), deadline), () -> !thread.isAlive());
    }
}
