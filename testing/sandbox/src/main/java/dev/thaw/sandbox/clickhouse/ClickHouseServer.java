package dev.thaw.sandbox.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.thaw.sandbox.http.TlsRelay;
import dev.thaw.sandbox.process.ChildMain;
import dev.thaw.sandbox.process.PrivateFiles;
import dev.thaw.sandbox.process.ServiceSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * ClickHouse's own HTTP server, run from libchdb. The library has no server mode, but it can listen for as long as a
 * query runs, so it is given one that never ends.
 */
public final class ClickHouseServer {

    public static final List<String> JVM_OPTIONS = List.of("-Xmx512m", "-XX:TieredStopAtLevel=1");

    public static final String LIBRARY = "library";

    private static final long ENGINE_STACK_BYTES = 64L << 20;

    private static final String SERVE = """
            SYSTEM START LISTEN %s;
            SELECT number FROM system.numbers
            WHERE sleepEachRow(0.2) = 1
            SETTINGS max_block_size = 1, max_threads = 1, log_queries = 0 FORMAT Null
            """;

    /** The library has two threads for merges, and lets one table's mutations take both. The pools here are a server's. */
    private static final String CONFIG = """
            <clickhouse>
              <timezone>UTC</timezone>
              <background_pool_size>16</background_pool_size>
              <background_common_pool_size>8</background_common_pool_size>
              <merge_tree>
                <number_of_free_entries_in_pool_to_execute_mutation>20</number_of_free_entries_in_pool_to_execute_mutation>
              </merge_tree>
              <background_schedule_pool_size>32</background_schedule_pool_size>
              <users_config>users.xml</users_config>
              <logger>
                <log><![CDATA[%s]]></log>
                <size>20M</size>
                <count>1</count>
              </logger>
              <query_log>
                <database>system</database>
                <table>query_log</table>
                <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              </query_log>
              %s
            </clickhouse>
            """;

    private static final String USERS = """
            <clickhouse>
              <profiles>
                <default>
                  <implicit_select>0</implicit_select>
                  <log_queries>1</log_queries>
                </default>
              </profiles>
              <quotas><default/></quotas>
              <users>
                <!-- The library signs in as default with no password, so that user may do nothing but listen. -->
                <default>
                  <password/>
                  <networks><ip>127.0.0.1</ip></networks>
                  <grants>
                    <query>GRANT SYSTEM LISTEN ON *.*</query>
                    <query>GRANT SELECT ON system.numbers</query>
                  </grants>
                  <profile>default</profile>
                  <quota>default</quota>
                </default>
                <%1$s>
                  <password_sha256_hex>%2$s</password_sha256_hex>
                  <networks><ip>127.0.0.1</ip></networks>
                  <profile>default</profile>
                  <quota>default</quota>
                  <access_management>1</access_management>
                </%1$s>
              </users>
            </clickhouse>
            """;

    private static final String SHARD = """
            <shard><replica><host>127.0.0.1</host><port>%s</port><user>%s</user><password>%s</password></replica></shard>""";

    private static final String NATIVE_PORT = "nativePort";
    private static final String SHARD_PORTS = "shardPorts";

    private ClickHouseServer() {}

    /** @param nativePorts those of all shards of the cluster {@code main} */
    public static ServiceSettings asShard(ServiceSettings settings, List<Integer> nativePorts, int shard) {
        return settings.with(NATIVE_PORT, nativePorts.get(shard))
                .with(SHARD_PORTS, nativePorts.stream().map(String::valueOf).collect(joining(",")));
    }

    private static String cluster(ServiceSettings settings) {
        return !settings.has(NATIVE_PORT)
                ? ""
                : Stream.of(settings.extra(SHARD_PORTS).split(",", -1))
                        .map(port -> SHARD.formatted(port, settings.user(), settings.password()))
                        .collect(joining(
                                "",
                                "<tcp_port>" + settings.extra(NATIVE_PORT) + "</tcp_port><remote_servers><main>",
                                "</main></remote_servers>"));
    }

    public static void main(String[] args) {
        ChildMain.run(ClickHouseServer::start);
    }

    private static AutoCloseable start(ServiceSettings settings) throws Exception {
        // The library forgets its system tables, and cannot make the query log again while the old one's files are
        // there.
        Utils.delete(settings.data().resolve("data/data/system").toFile());
        String[] arguments = {
            "clickhouse",
            "--path=" + settings.data().resolve("data"),
            "--listen_host=" + ServiceSettings.HOST,
            "--http_port=" + settings.port(),
            "--log-level=warning",
            "--config-file=" + writeConfig(settings),
            "--query=" + SERVE.formatted(settings.has(NATIVE_PORT) ? "QUERIES ALL" : "HTTP")
        };
        FutureTask<String> engine = new FutureTask<>(() -> runEngine(settings.extra(LIBRARY), arguments));
        new Thread(null, engine, "clickhouse", ENGINE_STACK_BYTES).start();
        while (!succeeds(settings, "SELECT 1")) {
            if (engine.isDone()) {
                throw new IOException("ClickHouse did not start: " + engine.get());
            }
            Thread.sleep(25);
        }
        TlsRelay.startIfSecured(settings);
        if (settings.has(StrictGateway.PORT)) {
            StrictGateway.start(settings, StrictRules.of(query -> lines(settings, query)));
        }
        // Inserts are on disk when they are acknowledged, so there is nothing to lose.
        return () -> {};
    }

    private static Path writeConfig(ServiceSettings settings) throws IOException, NoSuchAlgorithmException {
        byte[] hash =
                MessageDigest.getInstance("SHA-256").digest(settings.password().getBytes(UTF_8));
        PrivateFiles.write(
                settings.data().resolve("users.xml"),
                USERS.formatted(settings.user(), HexFormat.of().formatHex(hash)));
        Path config = settings.data().resolve("config.xml");
        PrivateFiles.write(
                config,
                CONFIG.formatted(
                        settings.logs().resolve(settings.data().getFileName() + "-server.log"), cluster(settings)));
        return config;
    }

    /** Blocks until the engine ends, and returns its error message. */
    private static String runEngine(String path, String[] arguments) {
        NativeLibrary library = NativeLibrary.getInstance(path);
        // The JVM needs its own signal handlers.
        library.getFunction("chdb_set_signal_handlers_enabled").invokeVoid(new Object[] {0});
        Pointer result =
                library.getFunction("chdb_query_cmdline").invokePointer(new Object[] {arguments.length, arguments});
        return String.valueOf(library.getFunction("chdb_result_error").invokeString(new Object[] {result}, false));
    }

    private static boolean succeeds(ServiceSettings settings, String query) {
        try {
            lines(settings, query);
            return true;
        } catch (UncheckedIOException notListening) {
            return false;
        }
    }

    private static List<String> lines(ServiceSettings settings, String query) {
        try {
            URLConnection request =
                    URI.create("http://" + settings.address()).toURL().openConnection(Proxy.NO_PROXY);
            request.setRequestProperty("X-ClickHouse-User", settings.user());
            request.setRequestProperty("X-ClickHouse-Key", settings.password());
            request.setRequestProperty("Content-Type", "text/plain");
            request.setDoOutput(true);
            request.getOutputStream().write(query.getBytes(UTF_8));
            try (InputStream answer = request.getInputStream()) {
                return new String(answer.readAllBytes(), UTF_8).lines().toList();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
