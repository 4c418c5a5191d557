package dev.thaw.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.clickhouse.client.api.ClickHouseException;
import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.ClientConfigProperties;
import com.clickhouse.client.api.DataStreamWriter;
import com.clickhouse.client.api.insert.InsertSettings;
import com.clickhouse.client.api.query.QuerySettings;
import com.clickhouse.data.ClickHouseFormat;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.json.Json;
import dev.thaw.model.Pool;
import dev.thaw.model.Waiting;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.Sharding;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A client of ClickHouse's HTTP interface. Safe for several threads. */
public final class ClickHouse implements AutoCloseable {
    /** For one of the replicas behind a load balancer, which has yet to fetch a part. Its refusal comes before any row. */
    private static final RetryPolicy<Object> AFTER_LAG = RetryPolicy.builder()
            .handleIf(ServerErrors::isReplicaBehind)
            .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(5))
            .withMaxAttempts(12)
            .build();

    /** Pinned, since a server's own defaults could hide rows or show stale ones. */
    private static final Map<String, String> READ_SETTINGS = Map.ofEntries(
            // The documented way to read the latest rows in Cloud. See Replicas for replicated tables.
            entry("select_sequential_consistency", "1"),
            entry("do_not_merge_across_partitions_select_final", "0"),
            entry("final", "0"),
            entry("use_query_cache", "0"),
            entry("enable_positional_arguments", "1"),
            entry("skip_unavailable_shards", "0"),
            // All rows of a key are on one shard, so a subquery on the same table need not leave it.
            entry("distributed_product_mode", "local"),
            // The fingerprint of a wide table is past the server's default limits.
            entry("max_query_size", "268435456"),
            entry("max_ast_elements", "10000000"),
            entry("max_expanded_ast_elements", "10000000"),
            // An error then comes as an error, and never as a result that is cut short.
            entry("wait_end_of_query", "1"));

    private static final int STATEMENT_MARGIN = 4_096;

    /** A balancer that picks one of two servers by chance gets past these once in 2,000 times. */
    private static final int BALANCER_PROBES = 12;

    private final Environment environment;
    private final String purpose;
    private final URI url;
    private final Map<Sharding, List<ClickHouse>> shards;
    private final Map<String, String> options = new HashMap<>();
    private final Client client;
    private final QueryWatcher queries;
    private final Map<String, String> readSettings;
    private volatile boolean reachesOneServer;

    /** @param purpose ends the comment of every query in the server's log */
    public ClickHouse(Environment environment, String purpose) {
        this(
                environment,
                purpose,
                environment
                        .url("CLICKHOUSE_URL")
                        .or(() -> environment.find("CLICKHOUSE_HOST").flatMap(host -> secureUrl(environment, host)))
                        .orElseThrow(() -> Environment.missing("CLICKHOUSE_URL or CLICKHOUSE_HOST")));
    }

    private ClickHouse(Environment environment, String purpose, URI url) {
        this.environment = environment;
        this.purpose = purpose;
        this.url = url;
        this.shards = new ConcurrentHashMap<>();
        set(ClientConfigProperties.USER, environment.find("CLICKHOUSE_USER").orElse("default"));
        set(
                ClientConfigProperties.PASSWORD,
                environment.find("CLICKHOUSE_PASSWORD").orElse(""));
        set(ClientConfigProperties.CONNECTION_TIMEOUT, 10_000);
        set(ClientConfigProperties.SOCKET_OPERATION_TIMEOUT, 3_600_000);
        // Long queries must leave connections for the probes that vouch for them.
        set(ClientConfigProperties.HTTP_MAX_OPEN_CONNECTIONS, 256);
        set(ClientConfigProperties.HTTP_KEEP_ALIVE_TIMEOUT, 2_000);
        // Only the sink can tell whether an insert may be sent again.
        set(ClientConfigProperties.RETRY_ON_FAILURE, 0);
        environment.file("CLICKHOUSE_CA_FILE").ifPresent(file -> set(ClientConfigProperties.CA_CERTIFICATE, file));
        options.put(ClientConfigProperties.serverSetting("log_comment"), "thaw:" + purpose);
        // A load balancer drops a connection that is silent for a minute. The client takes 100 headers, so these last
        // for an hour.
        options.put(ClientConfigProperties.serverSetting("send_progress_in_http_headers"), "1");
        options.put(ClientConfigProperties.serverSetting("http_headers_progress_interval_ms"), "40000");
        client = call(new Client.Builder().addEndpoint(endpoint().toString()).setOptions(options)::build);
        queries = new QueryWatcher(client, url);
        readSettings = READ_SETTINGS;
    }

    private ClickHouse(ClickHouse shared, Map<String, String> readSettings) {
        this.environment = shared.environment;
        this.purpose = shared.purpose;
        this.shards = shared.shards;
        this.url = shared.url;

        this.client = shared.client;
        this.queries = shared.queries;
        this.readSettings = readSettings;
    }

    private void set(ClientConfigProperties option, Object value) {
        options.put(option.getKey(), value.toString());
    }

    /** The same client, with more settings for its reads. Only the original is to be closed. */
    public ClickHouse with(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(readSettings);
        all.putAll(settings);
        return new ClickHouse(this, all);
    }

    /** Clients that the runs of a role take in turn. */
    public static Pool<ClickHouse> pool(Environment environment, String purpose) {
        return new Pool<>(() -> new ClickHouse(environment, purpose), ClickHouse::close);
    }

    Environment environment() {
        return environment;
    }

    /** A client of each shard, with the same sign-in. */
    List<ClickHouse> shards(Sharding sharding, Supplier<List<URI>> addresses) {
        return shards.computeIfAbsent(
                sharding,
                key -> addresses.get().stream()
                        .map(address -> new ClickHouse(environment, purpose, address))
                        .toList());
    }

    private static Optional<URI> secureUrl(Environment environment, String host) {
        String address =
                "https://" + host + ":" + environment.find("CLICKHOUSE_PORT").orElse("8443");
        return new Environment(Map.of("CLICKHOUSE_HOST with CLICKHOUSE_PORT", address))
                .url("CLICKHOUSE_HOST with CLICKHOUSE_PORT");
    }

    /** The server's own clock. It gives up soon on a server that does not answer. */
    public Instant now() {
        return Instant.ofEpochMilli(
                soon("SELECT toUnixTimestamp64Milli(now64(3))").asLong());
    }

    JsonNode soon(String sql) {
        QuerySettings settings = new QuerySettings();
        settings.setNetworkTimeout(15, ChronoUnit.SECONDS);
        return json(sql, settings).toList().get(0).get(0);
    }

    /** Whether new connections reach more than one server. A client that has found them to reach one does not ask again. */
    boolean isBalanced() {
        if (!reachesOneServer) {
            reachesOneServer = Stream.generate(() -> json(
                                            "SELECT hostName(), toString(serverUUID())",
                                            new QuerySettings().httpHeader("Connection", "close"))
                                    .toList())
                            .limit(BALANCER_PROBES)
                            .distinct()
                            .count()
                    == 1;
        }
        return !reachesOneServer;
    }

    /** The server's address, with its port. */
    public URI endpoint() {
        return url.getPort() >= 0 ? url : URI.create(url + (url.getScheme().equals("https") ? ":443" : ":80"));
    }

    /** What the JDBC driver needs to connect as this client does. */
    public Properties driverProperties() {
        Properties properties = new Properties();
        properties.putAll(options);
        return properties;
    }

    public void execute(String sql) {
        rows(sql);
    }

    /** The same, for a statement that a table's owner can run in Thaw's place. */
    public void executeOrAskOwner(String sql) {
        try {
            execute(sql);
        } catch (ThawException e) {
            throw ServerErrors.isDenied(e)
                    ? ThawException.misconfigured(e.getMessage() + " Grant them, or ask the owner to run: " + sql, e)
                    : e;
        }
    }

    public List<JsonNode> execute(String sql, String queryId, Duration timeout) {
        QuerySettings settings = readSettings();
        settings.setNetworkTimeout(timeout.toSeconds(), ChronoUnit.SECONDS);
        return json(sql, settings.setQueryId(queryId)).toList();
    }

    /** Each row as a JSON array. */
    public List<JsonNode> rows(String sql) {
        return json(sql, readSettings()).toList();
    }

    public JsonNode one(String sql) {
        return rows(sql).get(0).get(0);
    }

    private Cursor<JsonNode> json(String sql, QuerySettings settings) {
        return open(sql, settings.setFormat(ClickHouseFormat.JSONCompactEachRow), body -> {
            MappingIterator<JsonNode> rows =
                    Json.MAPPER.readerFor(JsonNode.class).readValues(Json.MAPPER.createParser(body));
            return () -> rows.hasNextValue() ? rows.nextValue() : null;
        });
    }

    <T> Cursor<T> binary(String sql, Function<RowBinaryReader, T> mapper) {
        return open(sql, readSettings().setFormat(ClickHouseFormat.RowBinary), body -> {
            RowBinaryReader reader = new RowBinaryReader(body);
            return () -> reader.isAtEnd() ? null : mapper.apply(reader);
        });
    }

    /** Runs a user's statement under the server's own defaults, and gives its output as tab-separated lines. */
    public Cursor<String> lines(String sql) {
        QuerySettings settings =
                new QuerySettings().setFormat(ClickHouseFormat.TabSeparated).serverSetting("wait_end_of_query", "1");
        return open(sql, settings, body -> new BufferedReader(new InputStreamReader(body, UTF_8))::readLine);
    }

    /** @param into what follows {@code INSERT INTO} and comes before the format */
    public void insert(String into, InsertSettings settings, RowBinaryWriter rows) {
        insert(into, settings, rows::writeTo);
    }

    public void insert(String into, InsertSettings settings, DataStreamWriter rows) {
        String id = requireNonNullElse(settings.getQueryId(), UUID.randomUUID().toString());
        byte[] statement = ("\n" + into + " FORMAT RowBinary\n").getBytes(UTF_8);
        settings.serverSetting("max_query_size", Integer.toString(statement.length + STATEMENT_MARGIN));
        DataStreamWriter body = out -> {
            out.write(statement);
            rows.onOutput(out);
        };
        Io<String> request = () -> {
            // The client's own statement goes in the URL, which has no room for a wide table's.
            // The server reads on into the body, so the rest of that line is made a comment.
            Waiting.result(client.insert("--", body, ClickHouseFormat.RowBinary, settings.setQueryId(id)))
                    .close();
            return into;
        };
        queries.await(id, () -> call(request), late -> {});
    }

    private QuerySettings readSettings() {
        QuerySettings settings = new QuerySettings();
        readSettings.forEach(settings::serverSetting);
        return settings;
    }

    private interface Io<T> {
        @Nullable
        T run() throws IOException;
    }

    private interface Parser<T> {
        Io<T> over(InputStream body) throws IOException;
    }

    private <T> Cursor<T> open(String sql, QuerySettings settings, Parser<T> parser) {
        String id = requireNonNullElse(settings.getQueryId(), UUID.randomUUID().toString());
        Io<ResponseBody> request =
                () -> new ResponseBody(Waiting.result(client.query(sql, settings.setQueryId(id))), queries, id);
        ResponseBody body =
                Failsafe.with(AFTER_LAG).get(() -> queries.await(id, () -> call(request), ResponseBody::close));
        Io<T> rows = call(() -> parser.over(body));
        return new Cursor<>() {
            @Override
            public @Nullable T next() {
                try {
                    return rows.run();
                } catch (IOException | UncheckedIOException | ClickHouseException e) {
                    throw explain(e);
                }
            }

            @Override
            public void close() {
                body.close();
            }
        };
    }

    private <T> T call(Io<T> call) {
        try {
            return requireNonNull(call.run());
        } catch (IOException | UncheckedIOException | ClickHouseException e) {
            throw explain(e);
        }
    }

    public ThawException explain(Exception failure) {
        return ServerErrors.explain(url, failure);
    }

    @Override
    public void close() {
        shards.values().forEach(nodes -> nodes.forEach(ClickHouse::close));
        client.close();
    }
}
