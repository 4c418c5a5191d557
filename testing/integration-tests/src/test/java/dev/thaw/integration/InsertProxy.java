package dev.thaw.integration;

import dev.thaw.core.config.Environment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** Stands between a sink and ClickHouse, and lets a test lose the answer to one insert or hold one back. */
final class InsertProxy implements AutoCloseable {
    private final AtomicReference<Fault> next = new AtomicReference<>();
    private final HttpProxy proxy;

    /** An insert waits for {@code release}, and goes on to ClickHouse. Its sender never gets the answer. */
    record Fault(CompletableFuture<Void> arrived, CompletableFuture<Void> release, CompletableFuture<Integer> status) {}

    InsertProxy(Environment direct) {
        proxy = new HttpProxy(direct, "CLICKHOUSE_URL", (request, clickhouse) -> {
            Fault fault = request.isInsert() ? next.getAndSet(null) : null;
            if (fault == null) {
                return clickhouse.apply(request);
            }
            fault.arrived.complete(null);
            fault.release.join();
            fault.status.complete(clickhouse.apply(request).status());
            return null;
        });
    }

    Environment environment() {
        return proxy.environment();
    }

    Fault holdNextInsert() {
        Fault fault = new Fault(new CompletableFuture<>(), new CompletableFuture<>(), new CompletableFuture<>());
        next.set(fault);
        return fault;
    }

    @Override
    public void close() {
        proxy.close();
    }
}
