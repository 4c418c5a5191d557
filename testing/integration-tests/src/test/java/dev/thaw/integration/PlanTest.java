package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.runtime.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class PlanTest extends ScenarioTest {
    @Test
    void aTableThatCannotBePlannedBecomesACommentAndSpoilsNoOther() throws IOException {
        it.orders().insertOrders(3);
        it.snowflake("CREATE TABLE $S.CLICKS (PAGE VARCHAR); INSERT INTO $S.CLICKS VALUES ('a'), ('a');"
                + " CREATE TABLE $S.\"a\nb: c\u2028d\" (N INT) DATA_RETENTION_TIME_IN_DAYS = 0");
        String awkward = it.expand("$S.\"a\nb: c\u2028d\"");

        Result plan = it.thaw("plan", it.expand("$S.NOWHERE"), it.expand("$S.ORDERS"), it.expand("$S.CLICKS"), awkward)
                .exits(2);

        assertThat(plan.out())
                .contains(
                        it.expand("# $S.NOWHERE is left out. Snowflake has no table"),
                        "key: [ID]",
                        it.expand("target: thaw_test_$C.orders_versions"),
                        it.expand("view: thaw_test_$C.orders\n"))
                .doesNotContain("orderBy")
                .contains("it has no key: producers can only add rows", "has no Time Travel");
        assertThat(plan.err()).contains("NOWHERE");
        Files.writeString(it.configFile, plan.out());
        assertThat(Config.read(it.configFile, it.environment).tables()).hasSize(2);

        Result json = it.thaw("plan", "--json", awkward, it.expand("$S.ORDERS")).exits(1);
        assertThat(json.json().path("config").asText()).contains("key: [ID]");
        assertThat(json.json().at("/leftOut/0/reason").asText()).contains("has no Time Travel");
        assertThat(json.json().at("/totals/rows").asLong()).isEqualTo(3);
    }

    @Test
    void aWholeSchemaIsMovedAsItIsPlanned() {
        it.snowflake("""
                USE SCHEMA $S;
                CREATE TABLE EVENTS (ID INTEGER, REGION VARCHAR, QTY INTEGER, SEEN TIMESTAMP_TZ, SEEN_OFFSET VARCHAR, "_row" INT) CLUSTER BY (REGION, TO_DATE(SEEN));
                INSERT INTO EVENTS SELECT SEQ8(), 'r' || MOD(SEQ8(), 5), MOD(SEQ8(), 9), '2024-01-01 00:00:00 +05:30', NULL, NULL FROM TABLE(GENERATOR(ROWCOUNT => 10000));
                CREATE TABLE USERS (ID INTEGER PRIMARY KEY, BORN DATE); INSERT INTO USERS VALUES (1, '9999-12-31');
                CREATE TABLE USERS_CURRENT (ID INTEGER PRIMARY KEY); INSERT INTO USERS_CURRENT VALUES (1), (1);
                CREATE VIEW BY_REGION AS SELECT REGION, SUM(QTY) AS QTY FROM EVENTS GROUP BY REGION;
                CREATE MATERIALIZED VIEW KEPT AS SELECT ID FROM EVENTS;
                CREATE TABLE DATED AS SELECT OBJECT_CONSTRUCT('day', CURRENT_DATE()) AS V;
                CREATE STREAM NEW_EVENTS ON TABLE EVENTS;
                CREATE PIPE LOAD_EVENTS AUTO_INGEST = TRUE AS COPY INTO EVENTS FROM @LANDING;
                CREATE TASK NIGHTLY WAREHOUSE = SANDBOX_WH SCHEDULE = '60 MINUTE' AS DELETE FROM $S.users WHERE ID < 0;
                CREATE PROCEDURE TIDY() RETURNS VARCHAR LANGUAGE SQL EXECUTE AS CALLER AS 'BEGIN TRUNCATE TABLE USERS_CURRENT, ELSEWHERE.USERS END'""");

        String plan = it.thaw("plan", it.expand("$S.*")).exits(0).out();

        assertThat(plan.replace(it.expand("$S."), ""))
                .containsSubsequence(
                        "source: BY_REGION",
                        "interval: 5m",
                        "# DATED is left out. Column V has 1 value that JSON cannot hold")
                .containsSubsequence(
                        "The stream NEW_EVENTS",
                        "The pipe LOAD_EVENTS",
                        "source: EVENTS",
                        "orderBy: [REGION, SEEN]",
                        "ID: {codec: 'Delta, ZSTD'}",
                        "REGION: {type: 'LowCardinality(Nullable(String))'}")
                .doesNotContain("QTY: {")
                .containsSubsequence(
                        "# KEPT is left out.",
                        "The task NIGHTLY",
                        "source: USERS\n",
                        "key: [ID]",
                        "The procedure TIDY",
                        "source: USERS_CURRENT",
                        "its primary key is not unique")
                .containsOnlyOnce("key: [")
                .containsOnlyOnce("The procedure")
                .contains("# In all: 4 tables, 10,008 rows", "# Kafka's disk:", "# Warehouse hours:");
        it.config(plan.replaceFirst("name: .*", ""));
        it.thaw("check").exits(0);
        it.migrate().thaw("verify", "--wait", "90s").exits(0);
        assertThat(it.clickhouse("SELECT DISTINCT seen, seen_offset FROM thaw_test_$C.events"))
                .isEqualTo("2023-12-31 18:30:00.000000000\t330");
    }
}
