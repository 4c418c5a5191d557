package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thaw.core.config.Environment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;

/** Stands before the Snowflake stand-in, and makes it misbehave by changing the JSON that passes. */
final class SnowflakeProxy {
    private SnowflakeProxy() {}

    /** Replaces in each request what a regular expression matches. */
    static HttpProxy changingRequests(Environment direct, String regex, String replacement) {
        return of(direct, request -> request.replaceAll(regex, replacement), (request, answer) -> answer);
    }

    /** @param answers is given the request as it was sent, and the stand-in's answer */
    static HttpProxy of(Environment direct, UnaryOperator<String> requests, BinaryOperator<String> answers) {
        return new HttpProxy(direct, "SNOWFLAKE_URL", (request, snowflake) -> {
            Map<String, List<String>> headers = new HashMap<>(request.headers());
            boolean gzipped = headers.keySet().removeIf("Content-Encoding"::equalsIgnoreCase);
            String body = gzipped ? gunzip(request.body()) : request.body();
            HttpProxy.Response response = snowflake.apply(
                    new HttpProxy.Request(request.method(), request.uri(), headers, requests.apply(body)));
            String answer = answers.apply(body, new String(response.body(), ISO_8859_1));
            return new HttpProxy.Response(response.status(), response.headers(), answer.getBytes(ISO_8859_1));
        });
    }

    private static String gunzip(String body) {
        try (InputStream plain = new GZIPInputStream(new ByteArrayInputStream(body.getBytes(ISO_8859_1)))) {
            return new String(plain.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
