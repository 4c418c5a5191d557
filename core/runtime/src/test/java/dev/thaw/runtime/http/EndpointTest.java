package dev.thaw.runtime.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.config.Environment;
import dev.thaw.model.Secret;
import dev.thaw.runtime.config.Config;
import java.io.IOException;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EndpointTest {
    private static final Config.Http OPEN = new Config.Http("127.0.0.1", 0, null);
    private static final String LOCAL = "Host: localhost:1234";

    @Test
    void anAddressBeyondLoopbackNeedsAToken() {
        assertThatThrownBy(() -> new Endpoint(new Config.Http("0.0.0.0", 0, null)))
                .hasMessageContaining("Set http.token");
        assertThatThrownBy(() -> new Endpoint(new Config.Http("127.0.0.1", 0, new Secret(" "))))
                .hasMessageContaining("http.token is empty");
    }

    @Test
    void aTokenGuardsAllButHealth() throws IOException {
        String basic = Base64.getEncoder().encodeToString("anyone:se:cret".getBytes(UTF_8));
        try (Endpoint endpoint = serve(new Config.Http("127.0.0.1", 0, new Secret("se:cret")))) {
            assertThat(status(endpoint, "GET /health", LOCAL)).isEqualTo(200);
            assertThat(status(endpoint, "GET /metrics", LOCAL)).isEqualTo(401);
            assertThat(status(endpoint, "GET /metrics", "Authorization: Bearer cret"))
                    .isEqualTo(401);
            assertThat(status(endpoint, "GET /metrics", "Authorization: Basic !"))
                    .isEqualTo(401);
            assertThat(status(endpoint, "GET /metrics", "Authorization: Bearer se:cret"))
                    .isEqualTo(200);
            assertThat(status(endpoint, "GET /metrics", "Authorization: Basic " + basic))
                    .isEqualTo(200);
        }
    }

    @Test
    void withoutATokenItAnswersOnlyReadsByALoopbackName() throws IOException {
        try (Endpoint endpoint = serve(OPEN)) {
            assertThat(status(endpoint, "GET /metrics", LOCAL)).isEqualTo(200);
            assertThat(status(endpoint, "HEAD /metrics", "Host: [::1]:80")).isEqualTo(200);
            assertThat(status(endpoint, "GET /metrics", "Host: 127.0.0.1.example"))
                    .isEqualTo(403);
            assertThat(status(endpoint, "POST /metrics", LOCAL)).isEqualTo(405);
            assertThat(status(endpoint, "GET /", LOCAL)).isEqualTo(404);
        }
    }

    @Test
    void aSecondProcessWithTheSameConfigTakesAnotherPort() throws IOException {
        try (Endpoint first = serve(OPEN);
                Endpoint second =
                        serve(new Config.Http("127.0.0.1", first.address().getPort(), null))) {
            assertThat(second.address()).isNotEqualTo(first.address());
            assertThat(status(second, "GET /health", LOCAL)).isEqualTo(200);
        }
    }

    @Test
    void theEnvironmentOverridesTheConfig() {
        assertThat(OPEN.in(new Environment(Map.of("THAW_HTTP_PORT", "9000", "THAW_HTTP_TOKEN", "t"))))
                .isEqualTo(new Config.Http("127.0.0.1", 9000, new Secret("t")));
        assertThatThrownBy(() -> OPEN.in(new Environment(Map.of("THAW_HTTP_PORT", "70000"))))
                .hasMessageContaining("THAW_HTTP_PORT must be a number");
    }

    private static Endpoint serve(Config.Http http) {
        Endpoint endpoint = new Endpoint(http);
        endpoint.serve("shop", List.of(), () -> true, Map.of(), metrics -> {});
        return endpoint;
    }

    /** On a bare socket, since Java's clients do not let a caller set the Host header. */
    private static int status(Endpoint endpoint, String request, String header) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", endpoint.address().getPort())) {
            socket.getOutputStream().write((request + " HTTP/1.0\r\n" + header + "\r\n\r\n").getBytes(UTF_8));
            return Integer.parseInt(new String(socket.getInputStream().readAllBytes(), UTF_8).split(" ")[1]);
        }
    }
}
