package dev.thaw.integration;

import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.cli.Terminal;
import dev.thaw.cli.Thaw;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.operations.Context;
import dev.thaw.operations.run.Roles;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.queries.sql.Script;
import dev.thaw.queries.sql.SqlRunner;
import dev.thaw.reconcile.gate.TableStatus;
import dev.thaw.runtime.role.Role;
import dev.thaw.runtime.role.RoleRunner;
import dev.thaw.taxi.Demo;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.awaitility.core.ConditionFactory;

/**
 * One migration, driven through the commands as a user would. It has a name of its own, which {@code $S} (its Snowflake
 * schema) and {@code $C} (its ClickHouse database) stand for in SQL and config.
 */
final class Scenario implements AutoCloseable {
    /** The taxi example's gate, at the speed of a test. */
    private static final String SETTINGS = """
            gate: {maxLag: 60s, stableFor: 0s, quietFor: %s}
            interval: %s
            insertInterval: %s
            settle: 200ms
            partitions: 2
            http: {port: 0}
            kafka: {session.timeout.ms: 4000}
            """;

    final String name = "t" + UUID.randomUUID().toString().substring(0, 8);
    Environment environment;
    private final Environment owner;
    final Path configFile;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final Map<RoleName, Roles> running = new EnumMap<>(RoleName.class);
    private final List<Context> contexts = new ArrayList<>();
    private Context context;
    private String quietFor = "0s";
    private String interval = "1s";
    private String insertInterval = "200ms";

    Scenario(Path directory) {
        this(directory, Services.environment());
    }

    Scenario(Path directory, Environment environment) {
        this.environment = environment;
        this.owner = environment;
        this.configFile = directory.resolve(name + ".yaml");
        snowflake("CREATE DATABASE IF NOT EXISTS THAW_TEST; CREATE SCHEMA $S");
        clickhouse("CREATE DATABASE $C");
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(90))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(250))
                .pollInSameThread();
    }

    String expand(String text) {
        return text.replace("$S", "THAW_TEST." + name.toUpperCase(Locale.ROOT)).replace("$C", name);
    }

    Scenario quietFor(String duration) {
        quietFor = duration;
        return this;
    }

    Scenario interval(String duration) {
        interval = duration;
        return this;
    }

    Scenario insertInterval(String duration) {
        insertInterval = duration;
        return this;
    }

    /** Writes the config: the test's settings, and then the given lines. */
    Scenario config(String yaml) {
        try {
            Files.writeString(
                    configFile,
                    "name: " + name + "\n" + SETTINGS.formatted(quietFor, interval, insertInterval) + expand(yaml)
                            + "\n");
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The taxi example's table and columns, as {@code $S.TRIPS_RAW} and {@code $C.trips_raw}. */
    Scenario taxi() {
        Script.statements(SqlRunner.read(Demo.example("snowflake.sql"))).stream()
                .filter(statement -> statement.startsWith("CREATE TABLE IF NOT EXISTS NYC_TAXI_DB.RAW.TRIPS_RAW"))
                .forEach(statement -> snowflake(statement.replace("NYC_TAXI_DB.RAW", "$S")));
        String firstTable = SqlRunner.read(Demo.example("thaw.yaml")).split("- source:")[1];
        return config("tables:\n  - source:"
                + firstTable.replace("NYC_TAXI_DB.RAW", "$S").replace("default.", "$C."));
    }

    /** A small table, sorted by a column that can change: {@code $S.ORDERS (ID, PLACED, NOTE)}. */
    Scenario orders() {
        return orders("");
    }

    Scenario orders(String moreConfig) {
        snowflake(
                "CREATE TABLE IF NOT EXISTS $S.ORDERS (ID NUMBER(18,0) NOT NULL, PLACED TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR(100))");
        return config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED, orderBy: [PLACED]}]\n"
                + moreConfig);
    }

    /** The order with this id as {@link #insertOrders} makes it, with another note. */
    static Map<String, Object> order(long id, String note) {
        return order(id, Instant.parse("2024-01-01T00:00:00Z").plusSeconds(id), note);
    }

    static Map<String, Object> order(long id, Instant placed, String note) {
        return Map.of("ID", id, "PLACED", placed, "NOTE", note);
    }

    /** Orders with ids from 0, one a second. */
    Scenario insertOrders(long count) {
        snowflake("INSERT INTO $S.ORDERS SELECT N, DATEADD(SECOND, N, '2024-01-01'::TIMESTAMP_NTZ), 'old' FROM"
                + " (SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) - 1 AS N FROM TABLE(GENERATOR(ROWCOUNT => " + count
                + ")))");
        return this;
    }

    /** 8,000 rows of a number and a text, which the ClickHouse sink cannot hold at once. */
    void insertMoreThanABatch(String table) {
        snowflake(
                "INSERT INTO " + table + " SELECT SEQ8(), REPEAT('x', 12000) FROM TABLE(GENERATOR(ROWCOUNT => 8000))");
    }

    Result thaw(String... arguments) {
        return thaw(environment, "", arguments);
    }

    Result thaw(Environment variables, String input, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(
                variables,
                new BufferedReader(new StringReader(input)),
                new PrintWriter(out, true),
                new PrintWriter(err, true),
                false);
        int code = Thaw.run(
                terminal,
                Stream.concat(Stream.of("-c", configFile.toString()), Stream.of(arguments))
                        .toArray(String[]::new));
        return new Result(code, out.toString(), err.toString());
    }

    /** As the owner of the tables. */
    String snowflake(String sql) {
        return thaw(owner, "", "sql", "snowflake", expand(sql)).exits(0).out().stripTrailing();
    }

    String clickhouse(String sql) {
        return thaw("sql", "clickhouse", expand(sql)).exits(0).out().stripTrailing();
    }

    /** Changes rows in ClickHouse behind Thaw's back. */
    void damage(String alteration) {
        clickhouse("ALTER TABLE " + alteration + " SETTINGS mutations_sync = 1");
    }

    /** The environment with these variables, each followed by its value. */
    Environment with(String... variables) {
        Map<String, String> all = new HashMap<>(environment.variables());
        for (int i = 0; i < variables.length; i += 2) {
            all.put(variables[i], variables[i + 1]);
        }
        return new Environment(all);
    }

    /** The environment of a role that may use the schema, make tables in it, and do this with the orders. */
    Environment role(String role, String onOrders) {
        snowflake("""
                ALTER TABLE $S.ORDERS SET CHANGE_TRACKING = TRUE; GRANT USAGE ON WAREHOUSE SANDBOX_WH TO ROLE %1$s;
                GRANT USAGE ON DATABASE THAW_TEST TO ROLE %1$s; GRANT USAGE, CREATE TABLE ON SCHEMA $S TO ROLE %1$s;
                GRANT %2$s ON TABLE $S.ORDERS TO ROLE %1$s""".formatted(role, onOrders));
        return with("SNOWFLAKE_ROLE", expand(role).toUpperCase(Locale.ROOT));
    }

    /** From now on Thaw has the role {@code $C_THAW}, which owns nothing of the user's and sees every policy. */
    Scenario withOnly(String onOrders) {
        Stream.of("MASKING", "ROW ACCESS", "PROJECTION")
                .forEach(kind -> snowflake("GRANT APPLY " + kind + " POLICY ON ACCOUNT TO ROLE $C_THAW"));
        environment = role("$C_THAW", onOrders);
        return this;
    }

    Scenario init() {
        thaw("init").exits(0);
        return this;
    }

    /** {@code init}, {@code run}, and the end of the backfill. */
    Scenario migrate() {
        return init().start().awaitPhase(Phase.DUAL_WRITE);
    }

    synchronized Context context() {
        if (context == null) {
            context = Context.open(configFile, environment, line -> {});
        }
        return context;
    }

    /** Starts these roles in this process, or all. */
    Scenario start(RoleName... roles) {
        for (RoleName role : roles.length == 0 ? RoleName.values() : roles) {
            running.computeIfAbsent(
                    role, key -> new Roles(context(), Set.of(role), context().tables(List.of())));
        }
        return this;
    }

    /** Starts a role that reaches the services through other addresses. */
    Scenario start(Environment variables, RoleName role) {
        Context own = Context.open(configFile, variables, line -> {});
        contexts.add(own);
        running.put(role, new Roles(own, Set.of(role), own.tables(List.of())));
        return this;
    }

    /** Stops these roles, or all. */
    Scenario stop(RoleName... roles) {
        List<Roles> stopping = Stream.of(roles.length == 0 ? RoleName.values() : roles)
                .map(running::remove)
                .filter(Objects::nonNull)
                .toList();
        stopping.forEach(Roles::stop);
        stopping.forEach(Roles::close);
        return this;
    }

    RoleRunner runner(RoleName name, Role role, List<Table> tables) {
        RoleRunner runner = closeLater(new RoleRunner(
                context().migration(),
                context().kafka(),
                name,
                role,
                (survey, control) -> store -> false,
                tables.size()));
        runner.add(tables);
        return runner;
    }

    URI address(RoleName role) {
        return running.get(role).address();
    }

    Table table() {
        return context()
                .migration()
                .controlLog()
                .recent(context().config().tables().get(0).target())
                .table();
    }

    Topics topics() {
        return context().migration().topics(table());
    }

    TableStatus status() {
        return context().status(table());
    }

    Scenario awaitPhase(Phase phase) {
        eventually()
                .untilAsserted(() -> assertThat(
                                context().tables(List.of()).stream().map(context()::status))
                        .allSatisfy(status ->
                                assertThat(status.phase()).as("%s", status).isEqualTo(phase)));
        return this;
    }

    void awaitOpenGate() {
        eventually().untilAsserted(() -> assertThat(status().gate().reasons()).isEmpty());
    }

    void awaitGateReason(String text) {
        eventually()
                .untilAsserted(() -> assertThat(status().gate().reasons()).anyMatch(reason -> reason.contains(text)));
    }

    void awaitDeadLetters(long count) {
        eventually()
                .untilAsserted(() -> assertThat(status().counts().deadLetters()).isEqualTo(count));
    }

    void awaitInClickHouse(String sql, String expected) {
        eventually().untilAsserted(() -> assertThat(clickhouse(sql)).isEqualTo(expected));
    }

    JsonNode verifyEqual() {
        return thaw("verify", "--json", "--wait", "90s").exits(0).table();
    }

    void cutover() {
        thaw("cutover", "--yes", "--wait", "90s").exits(0);
    }

    /** Waits until Thaw has followed a change of the columns. */
    void awaitDefinition(int number) {
        eventually()
                .untilAsserted(() -> assertThat(context().control(table()).definitionNumber())
                        .as("%s", status().assessment())
                        .isEqualTo(number));
    }

    Result rebuild() {
        return thaw("rebuild", "--yes", "--wait", "90s");
    }

    void complete() {
        thaw("complete", "--yes", "--wait", "90s").exits(0);
    }

    TableProducer producer() {
        return producer(table().target().toString());
    }

    TableProducer producer(String target) {
        return closeLater(TableProducer.open(name, expand(target), environment, Map.of()));
    }

    /** Sends bytes to a topic, as a producer that knows nothing of the flip would. */
    RecordMetadata send(String topic, int partition, byte[] value) {
        return Waiting.result(context().migration().broker().send(new ProducerRecord<>(topic, partition, null, value)));
    }

    /** Sends a row straight to {@code dual}, unchecked. */
    RecordMetadata sendToDual(Object... values) {
        Row row = Row.of(values);
        return send(topics().dual(), table().partitionOf(table().identityOf(row)), encode(row));
    }

    byte[] encode(Row row) {
        return new ChangeEncoder(table(), context().control(table()).defined().schemaId())
                .encode(new Change(null, row));
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
        stop();
        contexts.forEach(Context::close);
        if (context != null) {
            context.close();
        }
    }
}
