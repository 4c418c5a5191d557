package dev.thaw.liveness;

import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One call to a warehouse. It may take hours, for as long as probes show the server working on it. Otherwise it first
 * complains to its step's {@link Liveness}, and then ends with a {@link NoAnswerException}.
 *
 * <p>A socket timeout cannot do this, since a socket is as quiet during a long query as when the server is gone. Time is counted
 * in the ticks of a watchdog, so that a pause of this process is not taken for the server's silence.
 */
public final class ServerCall {
    /** After so long with no answer even to a probe, the server is reported. */
    public static final Duration SILENT = Duration.ofSeconds(20);

    /** The usual patience. It outlasts a network's hiccup, and the two minutes that an idle service may take to wake. */
    public static final Duration PATIENCE = Duration.ofMinutes(3);

    private static final int SECONDS_BETWEEN_PROBES = 4;
    private static final CompletableFuture<Void> NO_PROBE = CompletableFuture.completedFuture(null);
    private static final Set<ServerCall> WATCHED = ConcurrentHashMap.newKeySet();
    private static final Executor THREADS = Executors.newCachedThreadPool(Waiting.daemons("server call"));

    static {
        Waiting.daemon("server watchdog").execute(() -> {
            while (true) {
                Waiting.sleep(Duration.ofSeconds(1));
                WATCHED.forEach(ServerCall::tick);
            }
        });
    }

    /** @param advice what to do if the server does not answer */
    public record Server(String name, String advice) {}

    /** What a server says when it is asked about a call. */
    public enum Reply {
        NONE,
        WORKING_ON_IT,
        NOT_WORKING_ON_IT
    }

    private final Server server;
    private final Duration patience;
    private final Supplier<Reply> probe;
    private final @Nullable Liveness step = Liveness.current();

    /** Null unless the call is under way. */
    private @Nullable Runnable abort;

    // A call may be run for each row, so it is listed and signs once a tick, and not once a run.
    private boolean watched;
    private boolean signed;

    private int age;
    private int answeredAt;
    private int workingAt;
    private CompletableFuture<Void> probing = NO_PROBE;
    private boolean complained;
    private volatile boolean givenUp;

    /**
     * @param patience how long the call goes on with no sign that the server works on it
     * @param probe asked on another thread, and only if the call takes long. If it throws, there was no answer
     */
    public ServerCall(Server server, Duration patience, Supplier<Reply> probe) {
        this.server = server;
        this.patience = patience;
        this.probe = probe;
    }

    /**
     * Runs the request on another thread, since nothing wakes a thread that reads from a socket. One that is given up is left to
     * its client's own timeout.
     *
     * @param discard closes a result that comes too late
     */
    public <T> T run(Supplier<T> request, Consumer<T> discard) {
        CompletableFuture<T> result = new CompletableFuture<>();
        begin(() -> result.completeExceptionally(noAnswer()));
        THREADS.execute(() -> {
            Liveness.workFor(step);
            try {
                T value = request.get();
                if (!result.complete(value)) {
                    discard.accept(value);
                }
            } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        });
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            end();
        }
    }

    public void run(Runnable request) {
        run(
                () -> {
                    request.run();
                    return true;
                },
                late -> {});
    }

    /** Runs a request that an interrupt ends. It stays on the calling thread, so one call can be run again for each row. */
    public <T> T runInterruptibly(Supplier<T> request) {
        begin(Thread.currentThread()::interrupt);
        try {
            T value = request.get();
            requireNotGivenUp();
            return value;
        } catch (RuntimeException e) {
            requireNotGivenUp();
            throw e;
        } finally {
            end();
            if (givenUp) {
                Thread.interrupted();
            }
        }
    }

    /** What a request returns or throws after an interrupt cannot be trusted. */
    private void requireNotGivenUp() {
        if (givenUp) {
            throw noAnswer();
        }
    }

    private synchronized void begin(Runnable abort) {
        this.abort = abort;
        age = 0;
        answeredAt = 0;
        workingAt = 0;
        complained = false;
        if (!watched) {
            watched = WATCHED.add(this);
        }
    }

    private synchronized void end() {
        abort = null;
        if (step != null) {
            if (!signed) {
                step.sign();
                signed = true;
            }
            if (complained && !givenUp) {
                step.withdrawComplaint();
            }
        }
    }

    /** A second has passed. */
    synchronized void tick() {
        signed = false;
        if (abort == null) {
            watched = false;
            WATCHED.remove(this);
            return;
        }
        age++;
        if (age % SECONDS_BETWEEN_PROBES == 0 && probing.isDone()) {
            probing = CompletableFuture.runAsync(() -> heard(ask()), THREADS);
        }
        if (step != null) {
            report(step);
        }
        if (age - workingAt >= patience.toSeconds()) {
            givenUp = true;
            abort.run();
        }
    }

    synchronized CompletableFuture<Void> latestProbe() {
        return probing;
    }

    private void report(Liveness step) {
        step.sign();
        if (isSilent() || age - workingAt >= Liveness.STUCK.toSeconds()) {
            complained = true;
            step.complain(reason(SILENT, Liveness.STUCK));
        } else if (complained) {
            complained = false;
            step.withdrawComplaint();
        }
    }

    private boolean isSilent() {
        return age - answeredAt >= SILENT.toSeconds();
    }

    private synchronized NoAnswerException noAnswer() {
        return new NoAnswerException(reason(Duration.ofSeconds(age - answeredAt), patience));
    }

    private String reason(Duration silence, Duration waited) {
        return isSilent()
                ? server.name + " has not answered for " + Formats.duration(silence) + ". " + server.advice
                : server.name + " is up, but a request to it has had no answer for " + Formats.duration(waited)
                        + ". Check any proxy or load balancer on the way.";
    }

    private Reply ask() {
        try {
            return probe.get();
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(ServerCall.class).debug("{} did not answer a probe", server.name, e);
            return Reply.NONE;
        }
    }

    private synchronized void heard(Reply reply) {
        if (reply != Reply.NONE) {
            answeredAt = age;
        }
        if (reply == Reply.WORKING_ON_IT) {
            workingAt = age;
        }
    }
}
