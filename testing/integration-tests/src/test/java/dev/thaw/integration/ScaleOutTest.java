package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SplitProgress;
import dev.thaw.sandbox.Sandbox;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Splits, a stage and shards, in a sandbox that has an S3 server and two ClickHouse servers. */
@Tag("slow")
@Isolated
class ScaleOutTest {
    private static final String ORDERS =
            "{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED, orderBy: [PLACED]%s}";
    private static final String KEYLESS = "{source: $S.ORDERS, target: $C.orders, time: PLACED%s}";
    private static final String STAGE = ", stage: $S.UNLOAD";

    @TempDir
    private static Path directory;

    private static Sandbox sandbox;
    private Scenario it;

    @BeforeAll
    static void startSandbox() {
        sandbox = Sandbox.start(directory.resolve("sandbox"), Sandbox.Extra.SHARDS, Sandbox.Extra.OBJECT_STORE);
    }

    @AfterAll
    static void stopSandbox() {
        sandbox.close();
    }

    @BeforeEach
    void begin() {
        it = new Scenario(directory, new Environment(sandbox.environment()));
        it.snowflake("CREATE STAGE $S.UNLOAD URL = 's3://sandbox/$C/'");
    }

    @AfterEach
    void end() throws Exception {
        it.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {ORDERS, KEYLESS})
    void twoInstancesShareTheSplitsAndOneIsKilled(String table) throws IOException {
        it.orders().insertOrders(400_000).config("splitRows: 30000\ntables: [" + table.formatted("") + "]");
        // A merge would hide a repeat.
        it.init().clickhouse("SYSTEM STOP MERGES $C.orders");
        TcpProxy server = it.closeLater(new TcpProxy(it.environment, "CLICKHOUSE_URL"));
        try (ThawProcess first = new ThawProcess(it, server.insteadIn(it.environment), "run", "bridge")) {
            often().until(() -> splits().anyMatch(split -> progress(split).attempt() != null));
            // The first instance now keeps the splits that it has, with their inserts wherever they have got to.
            server.pause();
            try (ThawProcess second = new ThawProcess(it, "run", "bridge")) {
                long finished = finishedSplits();
                often().until(() -> finishedSplits() > finished + 3);
                first.close();
                server.resume();
                assertThat(finishedSplits()).isLessThan(splits().count());

                it.start(RoleName.SINK_CLICKHOUSE, RoleName.SINK_SNOWFLAKE).awaitPhase(Phase.DUAL_WRITE);
                assertOnce(400_000);
                assertThat(it.context().evidence(it.table()).storedRows())
                        .as("rows that went through Kafka")
                        .isZero();
                assertThat(second.isAlive()).isTrue();
            }
        }
    }

    private long finishedSplits() {
        return splits().filter(split -> progress(split).finished()).count();
    }

    @Test
    void aSnapshotWhoseTableIsReplacedEndsInAComparison() {
        it.orders()
                .insertOrders(2_000)
                .config("backfillRate: 1\ntables: [" + ORDERS.formatted("") + "]")
                .init()
                .start(RoleName.BRIDGE);
        often().until(() -> splits().anyMatch(split -> progress(split).done() > 0));
        it.snowflake(
                "CREATE OR REPLACE TABLE $S.ORDERS (ID NUMBER(18,0) NOT NULL, PLACED TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR(100)) CHANGE_TRACKING = TRUE AS SELECT * FROM $S.ORDERS WHERE ID < 700");
        it.start().awaitPhase(Phase.DUAL_WRITE);
        assertThat(it.clickhouse("SELECT count(), max(id) FROM $C.orders_current"))
                .isEqualTo("700\t699");
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(700);
    }

    @Test
    void everyTypeGoesThroughAStageUnchanged() {
        TypesTest.takeEveryPath(it, STAGE);
        assertThat(it.context().evidence(it.table()).bridge().repaired())
                .as("the last repair")
                .isNegative();
        assertThat(it.context().evidence(it.table()).bridge().shippedRows())
                .as("rows that went through Kafka")
                .isEqualTo(7);
    }

    @Test
    void ordinaryValuesOfEveryTypeLoadFromAStage() {
        StagedTypes.loadUnchanged(it);
    }

    @Test
    void aTableOfTenTerabytesAsksForNoLargerFilesThanSnowflakeWrites() {
        Table table = it.orders().insertOrders(1).init().table();
        Snowflake snowflake = it.closeLater(new Snowflake(it.environment, "test"));

        assertThat(new Stage(snowflake, SourceName.parse(it.expand("$S.UNLOAD")))
                        .unload(table, snowflake.now(), 10L << 40, "large/"))
                .hasSize(1);
    }

    @Test
    void aTargetThatFeedsAViewIsNotLoadedFromItsStage() {
        it.orders()
                .insertOrders(10)
                .config("tables: [" + ORDERS.formatted(STAGE) + "]")
                .init();
        it.clickhouse("""
                CREATE MATERIALIZED VIEW $C.ids ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 1000
                AS SELECT id FROM $C.orders""");

        it.start(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE).awaitPhase(Phase.DUAL_WRITE);

        assertThat(it.context().evidence(it.table()).bridge().shippedRows())
                .as("rows that Thaw carried itself")
                .isEqualTo(10);
        assertThat(it.clickhouse("SELECT count() FROM $C.ids")).isEqualTo("10");
    }

    @Test
    void anUpdateOfAStagedRowIsNoticedForAViewAfterItHasBeenMerged() {
        it.orders()
                .insertOrders(10)
                .config("tables: [" + ORDERS.formatted(STAGE) + "]")
                .migrate();
        it.clickhouse("""
                CREATE MATERIALIZED VIEW $C.ids ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 1000
                AS SELECT id FROM $C.orders""");
        it.thaw("check").exits(0);

        it.snowflake("UPDATE $S.ORDERS SET NOTE = 'changed' WHERE ID = 3");
        it.verifyEqual();
        it.clickhouse("OPTIMIZE TABLE $C.orders FINAL");

        assertThat(it.thaw("check").exits(1).out()).contains(".ids takes each update");
    }

    @Test
    void rowsOfAStageThatDoNotFitAreDeadLetteredAndEqualRowsAllArrive() {
        it.snowflake("""
        CREATE TABLE $S.T (N NUMBER(38,2), AT_TIME TIMESTAMP_NTZ(9), ON_DAY DATE, F FLOAT);
        INSERT INTO $S.T VALUES (1, '2024-01-01', '2024-01-01', 0.5), (1, '2024-01-01', '2024-01-01', 0.5), (-128, NULL, NULL, NULL)""");
        it.config(
                        "tables: [{source: $S.T, target: $C.t, writers: snowflake" + STAGE
                                + ", columns: {N: {type: Int8}, AT_TIME: {type: Nullable(DateTime)}, ON_DAY: {type: Nullable(Date)}, F: {type: Nullable(Float32)}}}]")
                .init();
        it.snowflake("""
        INSERT INTO $S.T VALUES (128, NULL, NULL, NULL), (1.5, NULL, NULL, NULL), (NULL, NULL, NULL, NULL), (2, '1969-12-31', NULL, NULL),
            (3, '2024-01-01 00:00:00.5', NULL, NULL), (4, NULL, '2150-01-01', NULL), (5, NULL, NULL, 0.1)""");
        it.start().awaitDeadLetters(7);
        assertThat(
                        it.clickhouse(
                                "SYSTEM FLUSH LOGS; SELECT exception FROM system.query_log WHERE exception != '' AND query LIKE '%s3(%$C%'"))
                .isEmpty();
        assertThat(it.clickhouse("SELECT n, at_time, on_day, f FROM $C.t ORDER BY n")
                        .lines())
                .containsExactly(
                        "-128\t\\N\t\\N\t\\N",
                        "1\t2024-01-01 00:00:00\t2024-01-01\t0.5",
                        "1\t2024-01-01 00:00:00\t2024-01-01\t0.5");
    }

    @ParameterizedTest
    @ValueSource(strings = {ORDERS, KEYLESS})
    void twoInstancesLoadTheFilesOfAStageAndOneIsKilled(String table) throws IOException {
        // Notes that do not compress, for more files than one instance has workers.
        it.orders().config("tables: [" + table.formatted(STAGE) + "]").snowflake("""
                INSERT INTO $S.ORDERS SELECT SEQ8(), DATEADD(SECOND, SEQ8(), '2024-01-01'::TIMESTAMP_NTZ), MD5(SEQ8()) || MD5(-SEQ8() - 1) || MD5(SEQ8() || 'x')
                FROM TABLE(GENERATOR(ROWCOUNT => 1600000))""");
        // A merge would hide a repeat.
        it.init().clickhouse("SYSTEM STOP MERGES $C.orders");
        TcpProxy storage = it.closeLater(new TcpProxy(it.environment, "STAGE_ENDPOINT"));
        storage.pause();
        try (ThawProcess first = new ThawProcess(it, storage.insteadIn(it.environment), "run", "bridge");
                ThawProcess second = new ThawProcess(it, storage.insteadIn(it.environment), "run", "bridge")) {
            eventually()
                    .until(() -> Integer.parseInt(
                                    it.clickhouse(
                                            "SELECT count() FROM system.processes WHERE query_kind = 'Insert' AND query LIKE '%$C%'"))
                            > 2);
            storage.resume();
            first.close();
            boolean hasKey = it.table().hasKey();
            it.producer().upsert(order(7, Instant.EPOCH, "moved")).join();

            it.start(RoleName.SINK_CLICKHOUSE, RoleName.SINK_SNOWFLAKE).awaitPhase(Phase.DUAL_WRITE);

            assertThat(second.isAlive()).isTrue();
            assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(hasKey ? 1_600_000 : 1_600_001);
            assertThat(it.clickhouse("SELECT count() FROM $C.orders WHERE length(note) = 96"))
                    .isEqualTo("1600000");
            it.clickhouse("SYSTEM FLUSH LOGS");
            assertThat(it.clickhouse("SELECT count(), countIf(note = 'moved') FROM $C.orders_current WHERE id = 7"))
                    .isEqualTo(hasKey ? "1\t1" : "2\t1");
            assertThat(it.snowflake("LIST '@$S.UNLOAD'")).isEmpty();
            assertThat(first.output()
                            + it.clickhouse("SELECT query, exception FROM system.query_log WHERE query LIKE '%s3(%'"))
                    .doesNotContain(secret());
        }
    }

    /** Where release 0.2.0 could stop in a backfill through a stage. */
    enum Left {
        BEFORE_THE_UNLOAD,
        WITH_FILES_TO_LOAD,
        WITH_A_LOAD_IN_DOUBT,
        WITH_ALL_LOADED,
        WITH_THE_FILES_GIVEN_UP
    }

    @ParameterizedTest
    @EnumSource
    void aBackfillThatTheLastReleaseLeftInItsStageIsFinished(Left left) {
        it.orders().insertOrders(100).config("tables: [" + KEYLESS.formatted(STAGE) + "]");
        it.init().clickhouse("SYSTEM STOP MERGES $C.orders");
        EarlierStagedBackfill earlier = new EarlierStagedBackfill(it);
        switch (left) {
            case BEFORE_THE_UNLOAD -> earlier.storePlan("UNLOADING");
            case WITH_FILES_TO_LOAD -> earlier.unload().storePlan("OPEN");
            case WITH_A_LOAD_IN_DOUBT -> earlier.unload().loadHalfOfTheFile().storePlan("OPEN");
            case WITH_ALL_LOADED -> earlier.unload().loadTheFile().storePlan("CLOSED");
            case WITH_THE_FILES_GIVEN_UP -> earlier.unload().loadHalfOfTheFile().storePlan("CLOSED");
        }

        it.start(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE, RoleName.SINK_SNOWFLAKE)
                .awaitPhase(Phase.DUAL_WRITE);

        assertOnce(100);
        assertThat(it.context().evidence(it.table()).storedRows())
                .as("rows that went through Kafka")
                .isEqualTo(left == Left.WITH_THE_FILES_GIVEN_UP ? 50 : 0);
        assertThat(it.snowflake("LIST '@$S.UNLOAD'")).isEmpty();
    }

    @Test
    void wrongKeysAreNamedAndNotShownAndAnAbortRemovesTheFiles() {
        it.orders().insertOrders(10).config("tables: [" + ORDERS.formatted(STAGE) + "]");
        it.snowflake("CREATE OR REPLACE STAGE $S.UNLOAD URL = 's3://sandbox/$C'");
        assertThat(it.thaw("init").exits(2).err()).contains("does not end with a slash");
        it.snowflake("CREATE OR REPLACE STAGE $S.UNLOAD URL = 's3://sandbox/$C/'");
        Map<String, String> variables = new HashMap<>(sandbox.environment());
        variables.remove("STAGE_SECRET_ACCESS_KEY");
        assertThat(it.thaw(new Environment(variables), "", "init").exits(2).toString())
                .contains("Set STAGE_SECRET_ACCESS_KEY");
        variables.put("STAGE_SECRET_ACCESS_KEY", "a-wrong-secret");
        it.init().start(new Environment(variables), RoleName.BRIDGE).awaitGateReason("Split 1 of 1 has failed");
        assertThat(it.thaw("status").toString()).doesNotContain("a-wrong-secret");
        assertThat(it.snowflake("LIST '@$S.UNLOAD'")).isNotEmpty();
        it.thaw("abort", "--yes").exits(0);
        assertThat(it.snowflake("LIST '@$S.UNLOAD'")).isEmpty();
    }

    @Test
    void eachShardHasEachOfItsRowsOnceThoughOneIsKilled() {
        it.orders()
                .insertOrders(600_000)
                .config("cluster: main\nsplitRows: 100000\ntables: [" + ORDERS.formatted("") + "]");
        it.thaw("check").exits(0);
        it.init().clickhouse("SYSTEM STOP MERGES $C.orders_local");
        try (ThawProcess first = new ThawProcess(it, "run", "bridge");
                ThawProcess second = new ThawProcess(it, "run", "bridge")) {
            it.start(RoleName.SINK_CLICKHOUSE, RoleName.SINK_SNOWFLAKE, RoleName.FORWARDER, RoleName.PARITY_MONITOR);
            often().until(() -> finishedSplits() > 0
                    && splits().anyMatch(split -> progress(split).attempt() != null));
            sandbox.kill(Sandbox.Service.SECOND_SHARD);
            first.close();
            it.awaitGateReason("has failed, and is tried again");
            sandbox.restart(Sandbox.Service.SECOND_SHARD);
            // libchdb can abort when a peer resets a native connection.
            if (ProcessHandle.of(sandbox.pid(Sandbox.Service.CLICKHOUSE)).isEmpty()) {
                sandbox.restart(Sandbox.Service.CLICKHOUSE);
            }
            it.awaitPhase(Phase.DUAL_WRITE);
            assertOnce(600_000);
            assertThat(it.clickhouse("SELECT count() BETWEEN 290000 AND 310000 FROM $C.orders_local"))
                    .isEqualTo("1");
            assertThat(second.isAlive()).isTrue();
        }
    }

    @Test
    void aShardedTableGoesThroughAWholeMigration() {
        it.orders()
                .insertOrders(1_000)
                .config("cluster: main\ntables: [" + ORDERS.formatted(STAGE) + "]")
                .migrate();
        TableProducer producer = it.producer();
        LongStream.range(0, 20)
                .forEach(
                        id -> producer.upsert(order(id, Instant.EPOCH, "moved")).join());
        it.snowflake("ALTER TABLE $S.ORDERS ADD COLUMN QTY NUMBER(9,0) DEFAULT 3");
        it.awaitDefinition(1);
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(1_000);
        assertThat(it.clickhouse("SELECT count(), sum(qty) FROM $C.orders_current"))
                .isEqualTo("1000\t3000");
        assertThat(it.rebuild().exits(1).toString()).contains("is sharded");

        Map<String, String> variables = new HashMap<>(sandbox.environment());
        variables.put("CLICKHOUSE_URL", variables.get("CLICKHOUSE_SHARD_URLS").split(",", -1)[1]);
        Environment secondShard = new Environment(variables);
        it.thaw(
                        secondShard,
                        "",
                        "sql",
                        "clickhouse",
                        it.expand(
                                "ALTER TABLE $C.orders_local UPDATE note = 'x' WHERE id > 900 SETTINGS mutations_sync = 1"))
                .exits(0);
        it.awaitGateReason("The warehouses differ");
        it.thaw("repair", "--wait", "90s").exits(0);

        it.cutover();
        String insert = it.expand(
                "INSERT INTO $C.orders (id, placed, note) SETTINGS distributed_foreground_insert = 1 SELECT number, toDateTime('2024-01-01', 'UTC') + number, 'direct' FROM numbers(20, 100)");
        assertThat(it.thaw(secondShard, "", "sql", "clickhouse", insert).toString())
                .contains("written_by_thaw_until_release");
        it.complete();
        it.thaw("release", "--yes").exits(0);
        it.thaw(secondShard, "", "sql", "clickhouse", insert).exits(0);
        it.awaitInClickHouse("SELECT count(), countIf(note = 'direct') FROM $C.orders_current", "1000\t100");
    }

    @Test
    void aLargeWindowOfAShardedMirrorIsMovedOnEachShard() {
        it.snowflake("CREATE TABLE $S.PADS (N INT, PAD VARCHAR)");
        it.config("cluster: main\ntables: [{source: $S.PADS, target: $C.versions, view: $C.pads, writers: snowflake}]")
                .migrate();

        it.insertMoreThanABatch("$S.PADS");

        it.awaitInClickHouse("SELECT count(), uniqExact(n) FROM $C.pads", "8000\t8000");
        assertThat(it.clickhouse("SYSTEM FLUSH LOGS; SELECT count() FROM system.query_log"
                        + " WHERE type = 'QueryFinish' AND query LIKE 'ALTER%$C%MOVE PARTITION%'"))
                .isEqualTo("1");
        assertThat(it.thaw("complete", "--yes", "--wait", "90s").exits(0).out()).contains("on all shards at once");
        assertThat(it.clickhouse("SHOW TABLES FROM $C; SELECT count() FROM $C.pads"))
                .isEqualTo("pads\nversions\nversions_local\n8000");
    }

    private static String secret() {
        return sandbox.environment().get("STAGE_SECRET_ACCESS_KEY");
    }

    private static ConditionFactory often() {
        return eventually().pollInterval(Duration.ofMillis(20));
    }

    private void assertOnce(long rows) {
        assertThat(it.clickhouse("SELECT count(), uniqExact(id) FROM $C.orders"))
                .isEqualTo(rows + "\t" + rows);
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(rows);
    }

    private ProgressStore store() {
        return it.context().migration().progress(it.table());
    }

    private Stream<Integer> splits() {
        return IntStream.range(
                        0,
                        store().get(SnapshotPlan.ENTRY)
                                .map(SnapshotPlan::splits)
                                .orElse(0))
                .boxed();
    }

    private SplitProgress progress(int split) {
        return store().get(SplitProgress.entry(split)).orElse(SplitProgress.NONE);
    }
}
