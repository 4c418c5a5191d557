package dev.thaw.protocol.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SchemaRegistryTest {
    @Test
    void aCallEndsWhenTheRegistryFallsSilentHalfwayThroughItsAnswer() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            SchemaRegistry registry = new SchemaRegistry(
                    new Environment(Map.of("SCHEMA_REGISTRY_URL", "http://127.0.0.1:" + server.getLocalPort())));
            CompletableFuture<Void> ping = CompletableFuture.runAsync(registry::ping, Waiting.daemon("ping"));
            try (Socket client = server.accept()) {
                client.getInputStream().read();
                client.getOutputStream().write("HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n[".getBytes(US_ASCII));
                assertThat(ping)
                        .failsWithin(Duration.ofSeconds(30))
                        .withThrowableThat()
                        .withMessageContaining("has not answered for 10s. Check SCHEMA_REGISTRY_URL");
            }
        }
    }
}
