package dev.thaw.sandbox.clickhouse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.thaw.sandbox.http.LoopbackServer;
import dev.thaw.sandbox.process.ServiceSettings;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands before ClickHouse in a strict sandbox, as Cloud's load balancer would. It applies {@link StrictRules}, drops a connection
 * that is silent, and keeps requests waiting while an idle service wakes. Its times are shorter than any real ones.
 */
public final class StrictGateway {
    public static final String PORT = "gatewayPort";

    private static final Logger LOG = LoggerFactory.getLogger(StrictGateway.class);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(45);
    private static final Duration IDLE_AFTER = Duration.ofMinutes(5);
    private static final Duration TO_WAKE = Duration.ofSeconds(20);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int serverPort;
    private final StrictRules rules;
    private long idleAt = System.nanoTime();
    private long awakeAt;

    private StrictGateway(int serverPort, StrictRules rules) {
        this.serverPort = serverPort;
        this.rules = rules;
    }

    /** Runs until the process ends. */
    static void start(ServiceSettings settings, StrictRules rules) throws IOException {
        ServerSocket listener = new ServerSocket();
        listener.bind(LoopbackServer.address(Integer.parseInt(settings.extra(PORT))), 256);
        StrictGateway gateway = new StrictGateway(settings.port(), rules);
        gateway.threads.execute(() -> gateway.accept(listener));
    }

    private void accept(ServerSocket listener) {
        try (listener) {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> serve(client));
            }
        } catch (IOException e) {
            LOG.error("The gateway has stopped", e);
        }
    }

    /** One request to a connection, so that the answer can be passed on byte by byte, headers too. */
    private void serve(Socket client) {
        try (client;
                DefaultBHttpServerConnection connection =
                        new DefaultBHttpServerConnection("http", Http1Config.DEFAULT);
                Socket server = new Socket()) {
            connection.bind(client);
            ClassicHttpRequest request = connection.receiveRequestHeader();
            if (request == null) {
                return;
            }
            connection.receiveRequestEntity(request);
            String body = request.getEntity() == null
                    ? ""
                    : new String(EntityUtils.toByteArray(request.getEntity()), ISO_8859_1);
            TimeUnit.NANOSECONDS.sleep(untilAwake());
            server.connect(LoopbackServer.address(serverPort));
            server.setSoTimeout((int) LONGEST_SILENCE.toMillis());
            server.getOutputStream().write(forward(request, body).getBytes(ISO_8859_1));
            server.getInputStream().transferTo(client.getOutputStream());
        } catch (IOException | HttpException | InterruptedException e) {
            LOG.debug("A connection has ended", e);
        }
    }

    private synchronized long untilAwake() {
        long now = System.nanoTime();
        if (now - idleAt >= 0) {
            awakeAt = now + TO_WAKE.toNanos();
        }
        idleAt = now + IDLE_AFTER.toNanos();
        return awakeAt - now;
    }

    /** A refused request becomes one for which the server itself gives that error. */
    private String forward(ClassicHttpRequest request, String body) {
        String uri = request.getPath() + (request.getPath().contains("?") ? "&" : "?") + "compatibility="
                + StrictRules.VERSION;
        String statement = body.split(" FORMAT RowBinary\n", 2)[0];
        Optional<StrictRules.Refusal> refusal = rules.refusal(uri, statement);
        String sent = refusal.map(
                        error -> "SELECT throwIf(1, '%s', toInt32(%s)) SETTINGS allow_custom_error_code_in_throwif = 1"
                                .formatted(error.message(), error.code()))
                .orElse(statement.replace("version()", "'" + StrictRules.VERSION + ".1.1'")
                        + body.substring(statement.length()));
        return request.getMethod() + " " + (refusal.isPresent() ? uri.replaceFirst("(?<=[?&])query=[^&]*", "") : uri)
                + " HTTP/1.1\r\n"
                + Stream.of(request.getHeaders())
                        .filter(header -> !header.getName().matches("(?i)connection|content-length|transfer-encoding"))
                        .map(header -> header.getName() + ": " + header.getValue() + "\r\n")
                        .collect(joining())
                + "Connection: close\r\nContent-Length: " + sent.length() + "\r\n\r\n" + sent;
    }
}
