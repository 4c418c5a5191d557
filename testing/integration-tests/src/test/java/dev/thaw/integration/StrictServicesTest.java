package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.producer.TableProducer;
import dev.thaw.sandbox.Sandbox;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * In a sandbox that refuses what ClickHouse 24.8, Cloud, replicas and MSK Serverless refuse. These tests mostly wait out its delays, so
 * they leave {@link Services#ANOTHER_SANDBOX} to others.
 */
@Tag("slow")
@Execution(ExecutionMode.SAME_THREAD) // One of them restarts ClickHouse.
@StartsEarly
class StrictServicesTest {
    @TempDir
    private static Path directory;

    private static Sandbox sandbox;
    private static Result firstCommand;

    @BeforeAll
    static void startSandbox() throws Exception {
        sandbox = Sandbox.start(directory.resolve("sandbox"), Sandbox.Extra.STRICT);
        try (Scenario elsewhere = new Scenario(directory)) {
            firstCommand = elsewhere.orders().thaw(new Environment(sandbox.environment()), "", "check");
        }
    }

    @AfterAll
    static void stopSandbox() {
        sandbox.close();
    }

    private static Scenario scenario() {
        return new Scenario(directory, new Environment(sandbox.environment()));
    }

    @Test
    void aCommandWaitsForAnIdleServiceToWake() {
        assertThat(firstCommand.err()).contains("An idle service takes a while to wake");
        assertThat(firstCommand.out()).contains("ok      ClickHouse: connection");
    }

    @Test
    void aUsersOwnStatementWaitsForItToo() throws Exception {
        try (Scenario it = scenario()) {
            sandbox.restart(Sandbox.Service.CLICKHOUSE);

            assertThat(it.thaw("sql", "clickhouse", "SELECT 6 * 7").exits(0).out())
                    .isEqualTo("42\n");
        }
    }

    @Test
    void theSandboxRefusesWhatThoseServicesRefuse() throws Exception {
        try (Scenario it = scenario().orders()) {
            it.clickhouse("CREATE TABLE $C.a (n UInt8) ENGINE = Memory; CREATE TABLE $C.b (n UInt8) ENGINE = Memory");
            Map.of(
                            "SELECT fromUnixTimestamp64Second(toInt64(1))", "Code: 46",
                            "CHECK GRANT SELECT ON *.*", "Code: 62",
                            "SELECT 1 SETTINGS use_query_condition_cache = 0", "Code: 115",
                            "RENAME TABLE $C.a TO $C.c, $C.b TO $C.a", "Code: 48")
                    .forEach((sql, error) -> assertThat(
                                    it.thaw("sql", "clickhouse", it.expand(sql)).err())
                            .as(sql)
                            .contains(error));
            NewTopic tuned = new NewTopic(it.name, 1, (short) 1).configs(Map.of("segment.ms", "600000"));
            assertThatThrownBy(() -> Waiting.result(it.context()
                            .kafka()
                            .admin()
                            .createTopics(List.of(tuned))
                            .all()))
                    .isInstanceOf(PolicyViolationException.class);
        }
    }

    /** The sandbox's user {@code default} may read no table. */
    @Test
    void checkFindsMissingRightsWithoutCheckGrant() throws Exception {
        try (Scenario it = scenario().orders()) {
            it.clickhouse("CREATE TABLE $C.orders (id Int64) ENGINE = Memory");

            assertThat(it.thaw(it.with("CLICKHOUSE_USER", "default", "CLICKHOUSE_PASSWORD", ""), "", "check")
                            .out())
                    .contains(
                            it.expand("GRANT SELECT ON `$C`.`orders`"),
                            it.expand("GRANT INSERT ON `$C`.`orders`"),
                            "GRANT CREATE TEMPORARY TABLE");
            assertThat(it.thaw("check").out()).containsPattern("ok .*: rights in ClickHouse");
        }
    }

    @Test
    void thePrintedTopicsHaveNoSettingThatTheClusterRefuses() throws Exception {
        try (Scenario it = scenario().orders()) {
            assertThat(it.thaw("init", "--print").exits(0).out())
                    .contains("--config cleanup.policy=compact")
                    .doesNotContain("segment.");
        }
    }

    @Test
    void aLongQueryOutlastsALoadBalancerAndStillGivesItsError() throws Exception {
        try (Scenario it = scenario()) {
            Function<String, CompletableFuture<Result>> query = sql ->
                    CompletableFuture.supplyAsync(() -> it.thaw("sql", "clickhouse", sql), Waiting.daemon("query"));
            String slow =
                    "SELECT sum(sleepEachRow(0.1) + throwIf(number = %s, 'late')) + count() FROM numbers(480) SETTINGS max_block_size = 1";
            CompletableFuture<Result> whole = query.apply(slow.formatted(999));
            CompletableFuture<Result> failing = query.apply(slow.formatted(440));
            HttpRequest withoutProgress = HttpRequest.newBuilder(URI.create(it.environment.require("CLICKHOUSE_URL")))
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("X-ClickHouse-User", it.environment.require("CLICKHOUSE_USER"))
                    .header("X-ClickHouse-Key", it.environment.require("CLICKHOUSE_PASSWORD"))
                    .POST(HttpRequest.BodyPublishers.ofString(slow.formatted(999)))
                    .build();

            assertThatThrownBy(() ->
                            HttpClient.newHttpClient().send(withoutProgress, HttpResponse.BodyHandlers.ofString()))
                    .as("a connection that stays silent")
                    .isInstanceOf(IOException.class);
            assertThat(whole.join().exits(0).out()).isEqualToIgnoringNewLines("480");
            assertThat(failing.join().exits(1).err()).contains("Code: 395", "late");
        }
    }

    @Test
    void aWholeMigrationPassesWithAnAdoptionAndARebuild() throws Exception {
        try (Scenario it = scenario().orders().insertOrders(5_000)) {
            it.clickhouse(
                    "CREATE TABLE $C.orders (id Int64, placed DateTime, note String) ENGINE = MergeTree ORDER BY id; INSERT INTO $C.orders VALUES (1, '2024-01-01 00:00:01', 'loaded')");
            it.snowflake("CREATE TABLE $S.RATES AS SELECT 1 AS N");
            String tables =
                    "tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED, orderBy: [%s]}, {source: $S.RATES, target: $C.rates, writers: snowflake}]";
            it.config(tables.formatted("PLACED"));

            assertThat(it.thaw("init", "--adopt").exits(0).err()).contains("Kafka limits how fast topics are created");
            it.thaw("check").exits(0);
            it.start();
            TableProducer producer = it.producer();
            Load load = it.closeLater(new Load(n -> producer.upsert(order(5_000 + n, "live"))));
            eventually().until(() -> it.status().phase() == Phase.DUAL_WRITE);
            it.awaitInClickHouse("SELECT sum(n) FROM $C.rates_current", "1");
            it.snowflake("CREATE OR REPLACE TABLE $S.RATES CHANGE_TRACKING = TRUE AS SELECT 2 AS N");
            it.awaitInClickHouse("SELECT sum(n) FROM $C.rates_current", "2");
            it.config(tables.formatted(""))
                    .thaw("rebuild", "--yes", "--table", "orders")
                    .exits(0);
            it.cutover();
            load.awaitMore(20);
            it.thaw("rollback", "--yes").exits(0);
            it.cutover();
            int sent = load.stop().size();
            it.complete();
            it.thaw("release", "--yes").exits(0);

            assertThat(it.clickhouse("SELECT count(), countIf(note = 'old') FROM $C.orders_current"))
                    .isEqualTo((5_000 + sent) + "\t5000");
            assertThat(it.clickhouse("SELECT note FROM $C.orders_before_thaw")).isEqualTo("loaded");
        }
    }
}
