package dev.thaw.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.thaw.core.config.Environment;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;

/** Stands between a sink and ClickHouse, and lets a test lose the answer to one insert or hold one back. */
final class InsertProxy implements AutoCloseable {
    private static final String HOP_HEADERS =
            "(?i)host|connection|content-length|transfer-encoding|expect|upgrade|keep-alive";

    private final Environment direct;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private final AtomicReference<Fault> next = new AtomicReference<>();

    /** An insert waits for {@code release}, and goes on to ClickHouse. Its sender never gets the answer. */
    record Fault(CompletableFuture<Void> arrived, CompletableFuture<Void> release, CompletableFuture<Integer> status) {}

    InsertProxy(Environment direct) throws IOException {
        this.direct = direct;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/", this::pass);
        server.start();
    }

    Environment environment() {
        Map<String, String> variables = new HashMap<>(direct.variables());
        variables.put(
                "CLICKHOUSE_URL", "http://127.0.0.1:" + server.getAddress().getPort());
        return new Environment(variables);
    }

    Fault holdNextInsert() {
        Fault fault = new Fault(new CompletableFuture<>(), new CompletableFuture<>(), new CompletableFuture<>());
        next.set(fault);
        return fault;
    }

    private void pass(HttpExchange exchange) throws IOException {
        try (exchange) {
            HttpRequest.Builder request = HttpRequest.newBuilder(
                            URI.create(direct.require("CLICKHOUSE_URL") + exchange.getRequestURI()))
                    .POST(HttpRequest.BodyPublishers.ofByteArray(
                            exchange.getRequestBody().readAllBytes()));
            exchange.getRequestHeaders().forEach((name, values) -> {
                if (!name.matches(HOP_HEADERS)) {
                    request.header(name, values.get(0));
                }
            });
            Fault fault = exchange.getRequestURI().toString().contains("insert_deduplication_token")
                    ? next.getAndSet(null)
                    : null;
            if (fault != null) {
                fault.arrived.complete(null);
                fault.release.join();
            }
            HttpResponse<byte[]> answer = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                    .join();
            if (fault != null) {
                fault.status.complete(answer.statusCode());
                return;
            }
            answer.headers().map().forEach((name, values) -> {
                if (!name.matches(HOP_HEADERS)) {
                    exchange.getResponseHeaders().put(name, values);
                }
            });
            exchange.sendResponseHeaders(answer.statusCode(), 0);
            exchange.getResponseBody().write(answer.body());
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
