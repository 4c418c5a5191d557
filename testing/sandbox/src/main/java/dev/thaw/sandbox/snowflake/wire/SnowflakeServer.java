package dev.thaw.sandbox.snowflake.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import dev.thaw.sandbox.http.LoopbackServer;
import dev.thaw.sandbox.objectstore.ObjectStore;
import dev.thaw.sandbox.process.ChildMain;
import dev.thaw.sandbox.process.ServiceSettings;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.session.Account;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;

/** The stand-in for Snowflake: the HTTP calls that its JDBC driver makes. */
public final class SnowflakeServer {

    /** DuckDB does the heavy work, so the optimizing compiler would only take CPU from it. */
    public static final List<String> JVM_OPTIONS = List.of(
            "-Xms256m",
            "-XX:TieredStopAtLevel=1",
            "-Xmx2g",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-Darrow.allocation.manager.type=Unsafe",
            "-Darrow.enable_unsafe_memory_access=true");

    /** The optional setting that names a host other than loopback. */
    public static final String HOST = "host";

    /** The file of the user's public key. With it, the password serves only as an access token. */
    public static final String PUBLIC_KEY = "publicKey";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String CHUNKS = "/chunks/";
    private static final Pattern RESULT = Pattern.compile("/queries/([^/]+)/result");
    private static final Pattern TOKEN = Pattern.compile("Snowflake Token=\"(.*)\"");
    private static final Pattern OPTION = Pattern.compile("([^&=]+)=([^&]*)");

    /** How long Snowflake holds a request before it tells the driver to ask again. */
    private static final Duration HOLD = Duration.ofSeconds(45);

    private static final long SWEEP_MILLIS = 10_000;

    private final ChunkStore chunks;
    private final Logins logins;

    private SnowflakeServer(ServiceSettings settings) throws IOException, SQLException {
        chunks = new ChunkStore(settings.data().resolve("results"));
        StatementLog log = new StatementLog(settings.logs().resolve("snowflake-statements.jsonl"));
        QueryRunner runner = new QueryRunner(
                chunks,
                new BindStage(settings.data().resolve("binds").toAbsolutePath()),
                log,
                "http://" + host(settings) + ":" + settings.port() + CHUNKS);
        logins = new Logins(Account.open(settings.data(), ObjectStore.of(settings)), settings, runner);
    }

    /** Stopping needs no care, since every commit is already on disk. */
    public static void main(String[] args) {
        ChildMain.run(settings -> {
            SnowflakeServer server = new SnowflakeServer(settings);
            server.sweepRegularly();
            return LoopbackServer.start(new InetSocketAddress(host(settings), settings.port()), server::handle);
        });
    }

    static String host(ServiceSettings settings) {
        return settings.extras().getOrDefault(HOST, ServiceSettings.HOST);
    }

    private void sweepRegularly() {
        TimerTask sweep = new TimerTask() {
            @Override
            public void run() {
                chunks.removeExpired();
                logins.signOutAbandoned();
            }
        };
        new Timer("sweep", true).schedule(sweep, SWEEP_MILLIS, SWEEP_MILLIS);
    }

    private void handle(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        if (path.startsWith(CHUNKS)) {
            Optional<byte[]> chunk = chunks.read(path.substring(CHUNKS.length()));
            LoopbackServer.respond(
                    exchange, chunk.isPresent() ? 200 : 404, "application/octet-stream", chunk.orElse(new byte[0]));
            return;
        }
        ObjectNode response;
        try {
            response = answer(path, exchange);
        } catch (SnowflakeException e) {
            response = ResultJson.failure(e, "");
        }
        LoopbackServer.respond(exchange, 200, "application/json", JSON.writeValueAsBytes(response));
    }

    private ObjectNode answer(String path, HttpExchange exchange) throws IOException {
        JsonNode body = body(exchange);
        Matcher result = RESULT.matcher(path);
        if (result.matches()) {
            return await(logins.client(token(exchange)), result.group(1));
        }
        switch (path) {
            case "/session/v1/login-request" -> {
                return ResultJson.success(logins.signIn(body.path("data"), options(exchange)));
            }
            case "/queries/v1/query-request" -> {
                Client client = logins.client(token(exchange));
                String id = options(exchange)
                        .getOrDefault("requestId", UUID.randomUUID().toString());
                client.submit(id, body);
                return await(client, id);
            }
            case "/queries/v1/abort-request" ->
                logins.client(token(exchange)).cancel(body.path("requestId").asText());
            case "/session" -> logins.signOut(token(exchange));
            case "/session/heartbeat", "/telemetry/send" -> logins.client(token(exchange));
            default -> throw SnowflakeException.unsupported(path);
        }
        return ResultJson.success(ResultJson.object());
    }

    private static ObjectNode await(Client client, String id) {
        return client.await(id, HOLD).orElseGet(() -> ResultJson.inProgress(id));
    }

    private static JsonNode body(HttpExchange exchange) throws IOException {
        boolean gzipped = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
        InputStream body = exchange.getRequestBody();
        return JSON.readTree(gzipped ? new GZIPInputStream(body, 1 << 16) : body);
    }

    private static String token(HttpExchange exchange) {
        Matcher token =
                TOKEN.matcher(Objects.toString(exchange.getRequestHeaders().getFirst("Authorization")));
        return token.matches() ? token.group(1) : "";
    }

    private static Map<String, String> options(HttpExchange exchange) {
        return OPTION.matcher(Objects.toString(exchange.getRequestURI().getRawQuery()))
                .results()
                .collect(Collectors.toMap(
                        it -> it.group(1), it -> URLDecoder.decode(it.group(2), UTF_8), (first, last) -> last));
    }
}
