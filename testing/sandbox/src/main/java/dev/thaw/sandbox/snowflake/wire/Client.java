package dev.thaw.sandbox.snowflake.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.storage.Transaction;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A signed-in client: its session, and the thread on which its statements take turns. A statement outlives the HTTP
 * request that brought it, and a request that is sent again finds the same statement.
 */
final class Client {
    private static final Duration IDLE_LIMIT = Duration.ofHours(4);
    private static final long STACK_BYTES = 64L << 20;
    private static final ScheduledThreadPoolExecutor TIMEOUTS = new ScheduledThreadPoolExecutor(1);

    static {
        TIMEOUTS.setRemoveOnCancelPolicy(true);
    }

    private static final class Request {
        final CompletableFuture<ObjectNode> response = new CompletableFuture<>();
        volatile boolean answered;
        boolean cancelled;
    }

    private final Session session;
    private final QueryRunner runner;
    private final ExecutorService thread;
    private final Map<String, Request> requests = new ConcurrentHashMap<>();
    private @Nullable Request running;
    private volatile long lastSeen = System.nanoTime();

    Client(Session session, QueryRunner runner) {
        this.session = session;
        this.runner = runner;
        // Both the translator and DuckDB recurse over a statement.
        this.thread = Executors.newSingleThreadExecutor(
                task -> new Thread(null, task, "session-" + session.id(), STACK_BYTES));
    }

    void submit(String id, JsonNode body) {
        Request request = new Request();
        if (requests.putIfAbsent(id, request) == null) {
            requests.values().removeIf(earlier -> earlier.answered);
            thread.execute(() -> request.response.complete(run(request, id, body)));
        }
    }

    /** The response, or empty if it is not ready within the wait. */
    Optional<ObjectNode> await(String id, Duration wait) {
        Request request = requests.get(id);
        if (request == null) {
            return Optional.of(ResultJson.failure(
                    new SnowflakeException("000709", "02000", "Statement " + id + " not found"), id));
        }
        Optional<ObjectNode> response = request.response
                .thenApply(Optional::of)
                .completeOnTimeout(Optional.empty(), wait.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        request.answered = response.isPresent();
        return response;
    }

    synchronized void cancel(String id) {
        Request request = requests.get(id);
        if (request != null) {
            request.cancelled = true;
            if (request.equals(running)) {
                session.connection().cancel();
            }
        }
    }

    void touch() {
        lastSeen = System.nanoTime();
    }

    boolean isAbandoned() {
        return System.nanoTime() - lastSeen > IDLE_LIMIT.toNanos();
    }

    /** Returns when the open transaction is rolled back and its locks are free. */
    void close() {
        requests.keySet().forEach(this::cancel);
        CompletableFuture<Void> closed = CompletableFuture.runAsync(session::close, thread);
        thread.shutdown();
        closed.join();
    }

    private ObjectNode run(Request request, String id, JsonNode body) {
        if (!start(request)) {
            return ResultJson.failure(SnowflakeException.cancelled(), id);
        }
        Future<?> timeout = TIMEOUTS.schedule(
                () -> cancel(id), session.parameters().statementTimeout().toSeconds(), TimeUnit.SECONDS);
        try {
            return runner.run(session, body, id);
        } finally {
            timeout.cancel(false);
            finish();
        }
    }

    private synchronized boolean start(Request request) {
        running = request.cancelled ? null : request;
        return !request.cancelled;
    }

    private synchronized void finish() {
        running = null;
        session.connection().resume();
        Transaction transaction = session.transaction();
        if (transaction != null) {
            transaction.touch();
        }
    }
}
