package dev.thaw.protocol.liveness;

import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.liveness.Liveness.Reply;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A call to a warehouse that is under way. It may take hours, for as long as probes show the server working on it. */
final class ServerCall {
    private static final Duration SILENT = Duration.ofSeconds(20);
    private static final Duration PROBE_EVERY = Duration.ofSeconds(4);

    private final String server;
    private final String advice;
    private final Supplier<Reply> probe;
    private final LongSupplier nanoTime;
    private final long begunAt;
    private volatile long answeredAfter;
    private volatile long workingAfter;
    private long probedAfter;
    private Future<?> probing = CompletableFuture.completedFuture(null);

    ServerCall(String server, String advice, Supplier<Reply> probe, LongSupplier nanoTime) {
        this.server = server;
        this.advice = advice;
        this.probe = probe;
        this.nanoTime = nanoTime;
        this.begunAt = nanoTime.getAsLong();
    }

    /** Starts a probe if one is due, and does not wait for it. */
    synchronized @Nullable String problem() {
        long age = age();
        if (age - probedAfter >= PROBE_EVERY.toNanos() && probing.isDone()) {
            probedAfter = age;
            probing = CompletableFuture.runAsync(this::probe, Waiting.daemon(server + " probe"));
        }
        if (age - answeredAfter >= SILENT.toNanos()) {
            return server + " has not answered for " + Formats.duration(SILENT) + ". " + advice;
        }
        if (age - workingAfter >= Liveness.STUCK.toNanos()) {
            return server + " is up, but a request to it has had no answer for " + Formats.duration(Liveness.STUCK)
                    + ". Check any proxy or load balancer on the way, and restart this `thaw run`.";
        }
        return null;
    }

    private void probe() {
        try {
            Reply reply = probe.get();
            if (reply == Reply.WORKING_ON_IT) {
                workingAfter = age();
            }
            if (reply != Reply.NONE) {
                answeredAfter = age();
            }
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(ServerCall.class).debug("{} did not answer a probe", server, e);
        }
    }

    private long age() {
        return nanoTime.getAsLong() - begunAt;
    }
}
