package dev.thaw.integration;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code plan}, {@code check} and {@code init --print}. */
class PreparationTest extends ScenarioTest {
    @Test
    void planPrintsAConfigThatCheckAccepts() throws IOException {
        it.snowflake("""
                CREATE TABLE $S.LINES (ORDER_ID INTEGER, LINE_NO INTEGER, UPDATED_AT TIMESTAMP_NTZ, CREATED_AT TIMESTAMP_NTZ, STATE VARCHAR, "state" VARCHAR) CHANGE_TRACKING = TRUE;
                INSERT INTO $S.LINES SELECT FLOOR(N / 3), MOD(N, 3), '2024-02-02', '2024-01-01', 'open', NULL
                  FROM (SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) AS N FROM TABLE(GENERATOR(ROWCOUNT => 900)));
                CREATE TABLE $S."no: time" (CODE VARCHAR PRIMARY KEY) CHANGE_TRACKING = TRUE""");

        String plan = it.thaw("plan", it.expand("$S.lines"), it.expand("$S.\"no: time\""))
                .exits(0)
                .out();

        assertThat(plan)
                .contains(
                        "900 rows",
                        "key: [ORDER_ID, LINE_NO]",
                        "time: CREATED_AT",
                        "STATE: {type: 'LowCardinality(Nullable(String))'}",
                        "key: [CODE]")
                .doesNotContain("orderBy");
        Files.writeString(it.configFile, plan);
        assertThat(it.thaw("check").exits(0).out())
                .contains("fingerprints of awkward values")
                .doesNotContain("FAILED");
    }

    @Test
    void planSaysWhatHavingNoKeyMeansForProducers() {
        it.snowflake(
                "CREATE TABLE $S.CLICKS (USER_ID INTEGER, PAGE VARCHAR); INSERT INTO $S.CLICKS VALUES (7, 'a'), (7, 'a'), (8, 'b')");

        assertThat(it.thaw("plan", it.expand("$S.CLICKS")).exits(0).out())
                .contains("producers can only add rows")
                .doesNotContain("key: [");
    }

    @Tag(RealSnowflake.STAND_IN)
    @Test
    void checkGivesStatementsThatMendWhatItFindsAndChangesNothing() {
        it.orders().insertOrders(3).withOnly("SELECT, INSERT, DELETE");
        it.snowflake("""
                ALTER TABLE $S.ORDERS SET DATA_RETENTION_TIME_IN_DAYS = 0;
                CREATE MASKING POLICY $S.HIDE AS (V VARCHAR) RETURNS VARCHAR -> '***';
                ALTER TABLE $S.ORDERS MODIFY COLUMN NOTE SET MASKING POLICY $S.HIDE""");
        Waiting.result(it.context()
                .kafka()
                .admin()
                .createTopics(List.of(new NewTopic(it.expand("$C.$C.orders.dual"), 2, (short) 1)
                        .configs(Map.of("retention.ms", "1000"))))
                .all());

        Map<String, String> fixes = failures();

        assertThat(fixes)
                .containsOnlyKeys(
                        "Time Travel",
                        "masking and row access policies",
                        "rights in Snowflake",
                        "topics' retention and replication");
        assertThat(it.clickhouse("SHOW TABLES FROM $C")).isEmpty();
        assertThat(fixes.remove("topics' retention and replication")).contains("--add-config retention.ms=-1");
        it.snowflake(Stream.of(fixes.remove("rights in Snowflake").split("; "))
                .filter(grant -> grant.contains("UPDATE, DELETE"))
                .findAny()
                .orElseThrow());
        fixes.values().forEach(it::snowflake);
        assertThat(failures()).containsOnlyKeys("topics' retention and replication");
    }

    @Test
    void checkNamesBadKeysAndUnfitValues() {
        it.snowflake("""
                CREATE TABLE $S.A (ID INTEGER, N INTEGER); INSERT INTO $S.A VALUES (1, 1), (1, 300), (NULL, 1);
                CREATE TABLE $S.B (ID INTEGER, PLACE GEOGRAPHY)""");
        it.config(
                "tables: [{source: $S.A, target: $C.a, key: [ID], columns: {N: {type: Int8}}}, {source: $S.B, target: $C.b, key: [PLACE]}]");

        assertThat(it.thaw("check").exits(2).out())
                .contains(
                        "1 is in 2 rows",
                        "NULL is in 1 row",
                        "values from 1 to 300, which Int8 cannot hold",
                        "SET CHANGE_TRACKING = TRUE",
                        "column PLACE is GEOGRAPHY");
    }

    @Test
    void initPrintsWhatSomeoneElseCanApplyAndChangesNothing() {
        String script = it.orders().thaw("init", "--print").exits(0).out();

        assertThat(script)
                .contains(
                        "CHANGE_TRACKING = TRUE",
                        "GRANT SELECT ON TABLE",
                        "ReplacingMergeTree(_version, _deleted)",
                        "kafka-topics",
                        "kafka-acls");
        assertThat(it.clickhouse("SHOW TABLES FROM $C")).isEmpty();
        it.thaw("status").exits(2);

        it.clickhouse(script.substring(
                script.indexOf("CREATE TABLE IF NOT EXISTS `"), script.indexOf("GRANT SELECT, INSERT ON")));
        it.init();
        assertThat(it.thaw("init").exits(0).out()).contains("was set up already");
        assertThat(it.thaw("init", "--print").out().lines().filter(line -> line.startsWith("kafka-topics")))
                .anyMatch(line -> line.contains("segment.bytes"))
                .allMatch(script::contains);
    }

    @Test
    void aDroppedTableSpoilsNoOtherTablesResult() {
        it.snowflake("CREATE TABLE $S.A (ID INTEGER); CREATE TABLE $S.B (ID INTEGER)");
        it.config("tables: [{source: $S.A, target: $C.a, key: [ID]}, {source: $S.B, target: $C.b, key: [ID]}]");
        it.snowflake("DROP TABLE $S.A");

        Result printed = it.thaw("init", "--print").exits(2);
        Result applied = it.thaw("init").exits(2);

        assertThat(printed.out()).contains("`b`").doesNotContain("`a`");
        assertThat(printed.err()).contains(it.expand("Snowflake has no table $S.A"));
        assertThat(applied.out()).contains(it.expand("$S.B → $C.b is set up."));
        assertThat(applied.out() + applied.err()).contains(it.expand("Snowflake has no table $S.A"));
        assertThat(it.thaw("check").exits(2).out())
                .contains(it.expand("FAILED  $S.A"), it.expand("ok      $S.B: target table"))
                .doesNotContain(it.expand("FAILED  $S.B"));
    }

    @Test
    void aMaxLagThatTheIntervalOutrunsIsNamedAndStillAllowed() {
        it.interval("5m").orders();

        assertThat(it.thaw("init").exits(0).err()).contains("`gate.maxLag` is 1m");
        assertThat(it.thaw("check").exits(0).err()).contains("`gate.maxLag` is 1m");
    }

    private Map<String, String> failures() {
        return it.thaw("check", "--json")
                .exits(1)
                .json()
                .get("checks")
                .valueStream()
                .filter(check -> !check.get("ok").asBoolean())
                .collect(toMap(
                        check -> check.get("check").asText(),
                        check -> check.get("fix").asText()));
    }
}
