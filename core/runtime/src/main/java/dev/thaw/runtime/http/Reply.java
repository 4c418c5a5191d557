package dev.thaw.runtime.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.thaw.json.Json;
import java.io.IOException;
import java.util.Map;

/** An answer to a request. */
public record Reply(int status, String type, String body, Map<String, String> headers) {
    /** Nothing from elsewhere, nothing inline, and no string that the browser would parse as markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    public static Reply text(int status, String line) {
        return new Reply(status, "text/plain", line + "\n", Map.of());
    }

    public static Reply json(int status, Object value) {
        return new Reply(
                status, "application/json", Json.MAPPER.valueToTree(value).toString(), Map.of());
    }

    Reply with(String header, String value) {
        return new Reply(status, type, body, Map.of(header, value));
    }

    public void send(HttpExchange exchange) throws IOException {
        Headers all = exchange.getResponseHeaders();
        all.set("Content-Type", type + "; charset=utf-8");
        all.set("Content-Security-Policy", POLICY);
        all.set("X-Content-Type-Options", "nosniff");
        all.set("Cache-Control", "no-store");
        headers.forEach(all::set);
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(status, -1);
        } else {
            byte[] bytes = body.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }
}
