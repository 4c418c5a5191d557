package dev.thaw.integration;

import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.kafka.TopicReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class RebuildTest extends ScenarioTest {
    private static final String TABLES =
            "SELECT name FROM system.tables WHERE database = '$C' AND name LIKE 'orders%' ORDER BY name";

    private void configure(String more) {
        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED, " + more + "}]");
    }

    @Test
    void readersNeverSeeAPartAndViewsStayFedAndTheUsersOwnColumnsAreKept() {
        it.orders().insertOrders(20_000).migrate();
        it.clickhouse("""
    ALTER TABLE $C.orders ADD COLUMN tag String DEFAULT 'none', ADD INDEX by_note note TYPE bloom_filter GRANULARITY 2, COMMENT COLUMN note 'Free text';
    ALTER TABLE $C.orders UPDATE tag = 'mine' WHERE id = 7 SETTINGS mutations_sync = 1;
    CREATE TABLE $C.counted (n UInt64) ENGINE = SummingMergeTree ORDER BY () SETTINGS non_replicated_deduplication_window = 1000;
    CREATE MATERIALIZED VIEW $C.counter TO $C.counted AS SELECT countIf(_deleted = 0) AS n FROM $C.orders""");
        TableProducer producer = it.producer();
        Load load = it.closeLater(new Load(n -> producer.upsert(order(20_000 + n, "new"))));
        configure(
                "partitionBy: 'intDiv(id, 10000)', columns: {ID: {type: Int32}, NOTE: {type: 'LowCardinality(Nullable(String))'}}");

        CompletableFuture<Result> rebuild = CompletableFuture.supplyAsync(it::rebuild);
        while (!rebuild.isDone()) {
            assertThat(it.clickhouse("SELECT count() FROM $C.orders_current WHERE id < 20000"))
                    .isEqualTo("20000");
        }
        rebuild.join().exits(0);
        load.awaitMore(50);
        int sent = load.stop().size();

        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(20_000 + sent);
        assertThat(it.clickhouse("SELECT sum(n) FROM $C.counted")).isEqualTo(Integer.toString(sent));
        assertThat(it.clickhouse("SELECT toTypeName(id), tag FROM $C.orders FINAL WHERE id = 7"))
                .isEqualTo("Int32\tmine");
        assertThat(it.clickhouse("SHOW CREATE TABLE $C.orders")).contains("INDEX by_note", "Free text");
        assertThat(
                        it.clickhouse(
                                "SELECT trim(BOTH '()' FROM sorting_key), count() FROM system.tables WHERE database = '$C' AND name = 'orders' AND partition_key LIKE '%intDiv(id, 10000)%' GROUP BY 1"))
                .isEqualTo("id\t1");
        assertThat(it.rebuild().exits(0).out()).contains("has the shape that the config gives it already");
        assertThat(it.clickhouse(TABLES)).isEqualTo("orders\norders_before_rebuild\norders_current");
    }

    @Test
    void aWiderTypeFreesTheDeadLettersAndANarrowerOneIsRefusedWithNothingChanged() {
        it.orders().insertOrders(200);
        configure("columns: {ID: {type: Int8}}");
        it.migrate().awaitDeadLetters(72);
        it.send(
                it.topics().dual(),
                it.table().partitionOf(new Identity(List.of(300L))),
                it.encode(Row.of(300L, Instant.EPOCH, "live")));
        it.awaitDeadLetters(73);

        configure("columns: {ID: {type: Int16}}");
        assertThat(it.rebuild().exits(0).out()).contains("Retried 73 of 73 dead letters", "equal, 201 rows");
        assertThat(it.status().counts().deadLetters()).isZero();

        it.producer()
                .upsert(order(301, Instant.ofEpochMilli(1_500), "has a fraction"))
                .join();
        it.verifyEqual();
        for (String narrow : List.of("ID: {type: UInt8}", "PLACED: {type: DateTime}")) {
            configure("columns: {" + narrow + "}");
            assertThat(it.rebuild().exits(1).err())
                    .contains(
                            "column " + narrow.split(":")[0] + " has a value",
                            "cannot hold exactly. Nothing was changed");
        }
        it.clickhouse("ALTER TABLE $C.orders MODIFY TTL toDateTime(placed) + INTERVAL 100 YEAR");
        assertThat(it.rebuild().exits(1).err()).contains("has a TTL of your own");
        assertThat(it.clickhouse(TABLES)).isEqualTo("orders\norders_before_rebuild\norders_current");
        assertThat(it.status().work().rebuild()).isNull();
    }

    @Test
    void everyKindOfValueKeepsItsMeaningInAnotherType() {
        it.snowflake("""
    CREATE TABLE $S.T (N NUMBER(20,0), D NUMBER(12,2), F FLOAT, DAY DATE, AT TIMESTAMP_NTZ(3), TZ TIMESTAMP_TZ(3), S VARCHAR, V VECTOR(INT, 2));
    INSERT INTO $S.T SELECT -5, 1.25, 0.5, '1960-02-29', '1969-12-31 23:59:59.125', '2024-06-01 12:00:00 +09:00', 'é', [1, 2]::VECTOR(INT, 2);
    INSERT INTO $S.T (N) VALUES (NULL), (NULL), (7);""");
        String table = "tables: [{source: $S.T, target: $C.t, writers: snowflake, %s}]";
        it.config(table.formatted("orderBy: [DAY]")).migrate();
        it.snowflake("DELETE FROM $S.T WHERE N = 7");

        for (String types : List.of(
                "Int16;Decimal(9,2);Float32;String;String;DateTime('Asia/Tokyo')",
                "Decimal(20,0);Decimal(38,2);Float64;DateTime64(3,'Asia/Tokyo');DateTime64(6);String",
                "Int128;Decimal(12,2);Float64;Date32;DateTime64(3);DateTime64(3)")) {
            it.config(table.formatted(
                    "orderBy: [S], columns: {N: {type: \"Nullable(%s)\"}, D: {type: \"Nullable(%s)\"}, F: {type: \"Nullable(%s)\"}, DAY: {type: \"Nullable(%s)\"}, AT: {type: \"Nullable(%s)\"}, TZ: {type: \"Nullable(%s)\"}}"
                            .formatted((Object[]) types.split(";"))));
            it.verifyEqual();
            long shipped = it.context().evidence(it.table()).bridge().shippedRows();
            assertThat(it.rebuild().exits(0).out()).contains("equal, 3 rows");
            assertThat(it.context().evidence(it.table()).bridge().shippedRows())
                    .as("rows that a repair had to ship after " + types)
                    .isEqualTo(shipped);
        }
    }

    @Test
    void aMirrorGetsAKeyOnlyIfThatMergesNoRows() {
        it.snowflake(
                "CREATE TABLE $S.M (ID NUMBER(9,0), KIND VARCHAR, SSN VARCHAR); INSERT INTO $S.M VALUES (1, 'a', 'x'), (2, 'a', 'y')");
        String table = "tables: [{source: $S.M, target: $C.m, writers: snowflake%s}]";
        it.config(table.formatted("")).migrate();
        // Only a change puts the column's values into the backlog.
        it.snowflake("UPDATE $S.M SET SSN = 'z' WHERE ID = 1");
        it.verifyEqual();

        it.config(table.formatted(", key: [KIND]"));
        assertThat(it.rebuild().exits(1).err()).contains("rows share a key");

        it.config(table.formatted(", key: [ID], columns: {SSN: {skip: true}}"));
        long shipped = it.context().evidence(it.table()).bridge().backlogEnd();
        String drop = it.expand("DROP TABLE `$C`.`m_before_rebuild` SYNC");
        assertThat(it.rebuild().exits(1).out()).contains("is rebuilt", drop);
        try (TopicReader reader = it.context().kafka().reader()) {
            assertThat(reader.beginning(new TopicPartition(it.topics().backlog(), 0)))
                    .isPositive()
                    .isGreaterThanOrEqualTo(shipped);
        }
        assertThat(it.thaw("check").exits(1).out()).contains(drop);
        it.clickhouse(drop);
        it.thaw("check").exits(0);
        it.snowflake("UPDATE $S.M SET KIND = 'b' WHERE ID = 2");
        it.verifyEqual();
        assertThat(it.clickhouse("SELECT * FROM $C.m_current ORDER BY id")).isEqualTo("1\ta\n2\tb");

        it.config(table.formatted(", columns: {SSN: {skip: true}}")).rebuild().exits(0);
    }

    /** The connection is lost just before the exchange, or just after it, and stays so for the rest of that run. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRebuildThatIsCutOffAtTheExchangeIsFinishedByTheNext(boolean exchanged) {
        it.orders().insertOrders(100).migrate().cutover();
        TableProducer producer = it.producer();
        Load load = it.closeLater(new Load(n -> producer.upsert(order(100 + n, "new"))));
        AtomicBoolean lost = new AtomicBoolean();
        HttpProxy proxy = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, server) -> {
            if (!lost.get() && request.body().contains("EXCHANGE")) {
                lost.set(true);
                if (exchanged) {
                    server.apply(request);
                }
            }
            return lost.get() ? new HttpProxy.Response(502, Map.of(), new byte[0]) : server.apply(request);
        }));
        configure("orderBy: [NOTE]");

        it.thaw(proxy.environment(), "", "rebuild", "--yes").exits(3);
        assertThat(it.thaw("status").out()).contains("Rebuild ");
        assertThat(it.thaw("init").code()).isNotZero();
        load.awaitMore(50);

        it.rebuild().exits(0);
        int sent = load.stop().size();
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(100 + sent);
        assertThat(it.clickhouse(TABLES)).isEqualTo("orders\norders_before_rebuild\norders_current");
        assertThat(it.thaw("sql", "clickhouse", it.expand("INSERT INTO $C.orders VALUES (1, 0, 'direct')"))
                        .err())
                .contains("written_by_thaw_until_release");
    }
}
