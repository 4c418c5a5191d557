package dev.thaw.snowflake;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SilentLoginTest {
    private static final String HALF_A_RESPONSE = "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n{\"data\":";

    private final Queue<Closeable> sockets = new ConcurrentLinkedQueue<>();

    /** The cases run at once, since each takes the whole limit. */
    @Test
    void aLoginEndsWhenTheServerTakesTheConnectionAndFallsSilent(@TempDir Path directory) throws Exception {
        Map<String, String> credentials =
                Map.of("SNOWFLAKE_PASSWORD", "secret", "SNOWFLAKE_PRIVATE_KEY_PATH", newKey(directory));
        List<CompletableFuture<Throwable>> logins = new ArrayList<>();
        for (String lastWords : List.of("", HALF_A_RESPONSE)) {
            String url = listen(lastWords);
            credentials.forEach((name, value) -> {
                Environment environment =
                        new Environment(Map.of("SNOWFLAKE_URL", url, "SNOWFLAKE_USER", "thaw", name, value));
                logins.add(CompletableFuture.supplyAsync(
                        () -> catchThrowable(() -> new Snowflake(environment, "test")), Waiting.daemon("login")));
            });
        }

        assertThat(CompletableFuture.allOf(logins.toArray(CompletableFuture<?>[]::new)))
                .succeedsWithin(Duration.ofSeconds(90));
        assertThat(logins)
                .map(CompletableFuture::join)
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOfSatisfying(
                                ThawException.class,
                                e -> assertThat(e.kind()).isEqualTo(ThawException.Kind.UNAVAILABLE))
                        .hasMessageContainingAll("Snowflake", "Check", "network"));
    }

    private String listen(String lastWords) throws IOException {
        ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        sockets.add(server);
        Waiting.daemon("silent server")
                .execute(() -> catchThrowable(() -> {
                    while (!server.isClosed()) {
                        Socket client = server.accept();
                        sockets.add(client);
                        client.getOutputStream().write(lastWords.getBytes(US_ASCII));
                    }
                }));
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    private static String newKey(Path directory) throws Exception {
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        String pem = "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                .formatted(Base64.getMimeEncoder().encodeToString(key));
        return Files.writeString(directory.resolve("key.p8"), pem).toString();
    }

    @AfterEach
    void close() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
    }
}
