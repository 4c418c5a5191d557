package dev.thaw.runtime.role;

import dev.failsafe.ExecutionContext;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.thaw.liveness.Liveness;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.Failures;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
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
    private final Clock clock;
    private final Runnable task;
    private final Thread thread;
    private volatile Liveness liveness = new Liveness(System::nanoTime);
    private volatile boolean stopping;
    private volatile @Nullable Throwable failure;
    private volatile boolean backingOff;
    private volatile boolean workedSinceFailure;
    private @Nullable String logged;

    /** @param subject what the task works on, for the log */
    public Supervisor(String name, String subject, Clock clock, Runnable task) {
        this.clock = clock;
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

    /** Each round of this loop is one series of attempts, whose pauses grow until the task has worked again. */
    private void run() {
        RetryPolicy<Void> backoff = RetryPolicy.<Void>builder()
                .handle(Throwable.class)
                .withBackoff(FIRST_BACKOFF, LAST_BACKOFF)
                .withMaxRetries(-1)
                .abortOn(thrown -> stopping || workedSinceFailure)
                .build();
        while (!stopping) {
            try {
                Failsafe.with(backoff).run(this::attempt);
            } catch (Throwable thrown) {
                // The attempt has noted its failure. A lack of memory may be the cause, so nothing here needs any.
                workedSinceFailure = false;
            }
        }
    }

    private void attempt(ExecutionContext<Void> series) throws Throwable {
        Throwable last = failure;
        if (series.isFirstAttempt() && backingOff && last != null) {
            // The failure that ended the last series gets the first pause of this one.
            throw last;
        }
        backingOff = false;
        try {
            liveness = new Liveness(System::nanoTime);
            if (!stopping) {
                liveness.watch(task);
            }
        } catch (Throwable thrown) {
            failure = stopping ? failure : thrown;
            backingOff = true;
            // The task may have left the flag set, which would end the pause at once.
            Thread.interrupted();
            problem().ifPresent(this::log);
            throw thrown;
        }
    }

    /** Says that the task is not stuck. It has to do so at least once a minute. */
    public void alive() {
        liveness.sign();
    }

    /** Says that a step has succeeded, which clears the last failure. */
    public void worked() {
        failure = null;
        workedSinceFailure = true;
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

    public boolean isStopping() {
        return stopping;
    }

    public void stop() {
        stopping = true;
    }

    /** Lets the current step finish if it can. One that cannot is safe to abandon, as after a crash. */
    public void awaitEnd(Instant deadline) {
        Waiting.until(Duration.between(clock.instant(), deadline), () -> backingOff || !thread.isAlive());
    }
}
