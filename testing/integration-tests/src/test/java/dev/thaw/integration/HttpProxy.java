package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.thaw.core.config.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Stands between Thaw and one HTTP service of the sandbox, and lets a test change, hold or answer requests. */
final class HttpProxy implements AutoCloseable {
    private static final String HOP_HEADERS =
            "(?i)host|connection|content-length|transfer-encoding|expect|upgrade|keep-alive";

    private final Environment direct;
    private final String variable;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    /** @param body in Latin-1, which keeps every byte */
    record Request(String method, String uri, Map<String, List<String>> headers, String body) {

        Request withUri(String other) {
            return new Request(method, other, headers, body);
        }

        Request withBody(String other) {
            return new Request(method, uri, headers, other);
        }

        boolean isInsert() {
            return uri.contains("insert_deduplication_token");
        }
    }

    record Response(int status, Map<String, List<String>> headers, byte[] body) {}

    /** Returns null to close the connection with no answer. */
    interface Handler {
        Response handle(Request request, Function<Request, Response> service);
    }

    /** @param variable the one with the service's address */
    HttpProxy(Environment direct, String variable, Handler handler) {
        this.direct = direct;
        this.variable = variable;
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(threads);
        server.createContext("/", exchange -> serve(exchange, handler));
        server.start();
    }

    Environment environment() {
        Map<String, String> variables = new HashMap<>(direct.variables());
        variables.put(variable, "http://127.0.0.1:" + server.getAddress().getPort());
        return new Environment(variables);
    }

    private void serve(HttpExchange exchange, Handler handler) throws IOException {
        try (exchange) {
            Request request = new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1));
            Response response = handler.handle(request, this::forward);
            if (response != null) {
                response.headers.forEach((name, values) -> {
                    if (!name.matches(HOP_HEADERS)) {
                        exchange.getResponseHeaders().put(name, values);
                    }
                });
                exchange.sendResponseHeaders(response.status, 0);
                exchange.getResponseBody().write(response.body);
            }
        }
    }

    private Response forward(Request request) {
        HttpRequest.Builder copy = HttpRequest.newBuilder(URI.create(direct.require(variable) + request.uri))
                .method(request.method, HttpRequest.BodyPublishers.ofString(request.body, ISO_8859_1));
        request.headers.forEach((name, values) -> {
            if (!name.matches(HOP_HEADERS)) {
                copy.header(name, values.get(0));
            }
        });
        HttpResponse<byte[]> answer = client.sendAsync(copy.build(), HttpResponse.BodyHandlers.ofByteArray())
                .join();
        return new Response(answer.statusCode(), answer.headers().map(), answer.body());
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
