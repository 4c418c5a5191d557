package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Identity;
import dev.thaw.model.version.Change;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.wire.ChangeEncoder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A table with no key is a multiset: three equal rows are three rows. */
class KeylessTest extends ScenarioTest {
    private static final String TALLY = "SELECT kind, count() FROM $C.clicks_current GROUP BY kind ORDER BY kind";
    private static final Instant NOON = Instant.parse("2024-01-01T12:00:00Z");

    private void clicks(String settings) {
        it.snowflake("""
                CREATE TABLE $S.CLICKS (KIND VARCHAR, SEEN TIMESTAMP_NTZ(3), SCORE FLOAT);
                INSERT INTO $S.CLICKS VALUES ('a', '2024-01-01 12:00', 1.5), ('a', '2024-01-01 12:00', 1.5), ('a', '2024-01-01 12:00', 1.5),
                    ('b', NULL, NULL), ('b', NULL, NULL), (NULL, NULL, NULL)""");
        it.config("tables: [{source: $S.CLICKS, target: $C.clicks" + settings + "}]");
    }

    private static Map<String, Object> click(String kind) {
        return Map.of("KIND", kind, "SEEN", NOON, "SCORE", 1.5);
    }

    @Test
    void aMirrorFollowsUpdatesAndDeletesOfRepeatedRowsAndIsRepaired() {
        clicks(", writers: snowflake, time: SEEN, orderBy: [KIND, SEEN]");
        it.migrate().awaitInClickHouse(TALLY, "a\t3\nb\t2\n\\N\t1");

        it.snowflake("""
                BEGIN; DELETE FROM $S.CLICKS WHERE KIND = 'a';
                INSERT INTO $S.CLICKS VALUES ('a', '2024-01-01 12:00', 1.5), ('a', '2024-01-01 12:00', 1.5); COMMIT;
                UPDATE $S.CLICKS SET KIND = 'c' WHERE KIND = 'b'; INSERT INTO $S.CLICKS VALUES (NULL, NULL, NULL)""");
        it.awaitInClickHouse(TALLY, "a\t2\nc\t2\n\\N\t2");
        assertThat(it.verifyEqual().get("fetchedRows").asLong()).isZero();

        it.damage("$C.clicks DELETE WHERE kind = 'c'");
        it.clickhouse(
                "INSERT INTO $C.clicks VALUES ('a', '2024-01-01 12:00:00', 1.5), ('a', '2024-01-01 12:00:00', 1.5)");
        Result damaged = it.thaw("verify", "--wait", "90s").exits(1);
        assertThat(damaged.out()).contains("2 missing, 2 extra", "[\"c\",\"NULL\",\"NULL\"] is missing");
        it.thaw("repair", "--wait", "90s").exits(0);
        assertThat(it.clickhouse(TALLY)).isEqualTo("a\t2\nc\t2\n\\N\t2");
    }

    @Test
    void aCrowdedTableWithNoTimeIsNarrowedDownByTheRowsHashes() {
        it.snowflake(
                "CREATE TABLE $S.CLICKS AS SELECT MOD(SEQ8(), 10000) AS N FROM TABLE(GENERATOR(ROWCOUNT => 30000))");
        it.config("tables: [{source: $S.CLICKS, target: $C.clicks, writers: snowflake}]")
                .migrate();

        it.snowflake("UPDATE $S.CLICKS SET N = 6 WHERE N = 5");
        it.awaitInClickHouse("SELECT count(), countIf(n = 5), countIf(n = 6) FROM $C.clicks_current", "30000\t0\t6");
        it.damage("$C.clicks DELETE WHERE n = 7");

        JsonNode verified =
                it.thaw("verify", "--json", "--wait", "90s").exits(1).table();
        assertThat(verified.get("missing").asLong()).isEqualTo(3);
        assertThat(verified.get("fetchedRows").asLong()).isLessThan(1_000);
    }

    @Test
    @Tag("slow")
    void producersAppendThroughACutoverAndARollbackWhileDeletesInSnowflakeAreHeld() {
        clicks(", time: SEEN");
        TableProducer producer = it.migrate().producer();
        producer.upsert(click("a"));
        producer.upsert(click("a")).join();
        assertThatThrownBy(() -> producer.delete(click("a")))
                .isInstanceOf(UnfitException.class)
                .hasMessageContaining("has no key");
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(8);
        assertThat(it.status().counts().foreignWrites().count()).isZero();

        it.cutover();
        producer.upsert(click("a")).join();
        it.snowflake("DELETE FROM $S.CLICKS WHERE KIND = 'b'");
        it.awaitDeadLetters(1);
        it.verifyEqual();
        assertThat(it.clickhouse(TALLY)).isEqualTo("a\t6\nb\t2\n\\N\t1");
        assertThat(it.thaw("rollback", "--yes", "--wait", "90s").exits(1).err()).contains("Snowflake has lost 2 rows");

        it.thaw("dead-letters", "retry", "--yes").exits(0);
        it.verifyEqual();
        it.thaw("rollback", "--yes", "--wait", "90s").exits(0);
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(7);
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.CLICKS WHERE KIND = 'a'"))
                .isEqualTo("6");
        assertThat(it.clickhouse(TALLY)).isEqualTo("a\t6\n\\N\t1");
    }

    @Test
    void aRecordThatAConstraintRefusedIsRetriedOnce() {
        clicks("");
        it.snowflake("ALTER TABLE $S.CLICKS ADD CONSTRAINT KNOWN CHECK (KIND <> 'z') ENABLE NOVALIDATE");
        TableProducer producer = it.migrate().producer();
        producer.upsert(click("z"));
        producer.upsert(click("a")).join();
        it.awaitDeadLetters(1);

        it.snowflake("ALTER TABLE $S.CLICKS DROP CONSTRAINT KNOWN");
        it.thaw("dead-letters", "retry").exits(0);
        it.thaw("dead-letters", "retry").exits(0);

        it.verifyEqual();
        assertThat(it.clickhouse(TALLY)).isEqualTo("a\t4\nb\t2\nz\t1\n\\N\t1");
    }

    @Tag(RealSnowflake.STAND_IN)
    @Test
    void anAppendOnlyTableNeedsOnlyInsertsAndTakesNoDelete() {
        it.orders().insertOrders(2).withOnly("SELECT, INSERT");
        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], appendOnly: true}]")
                .migrate();

        it.producer().upsert(Scenario.order(2, "new")).join();
        Identity first = new Identity(List.of(0L));
        it.send(
                it.topics().dual(),
                it.table().partitionOf(first),
                new ChangeEncoder(
                                it.table(),
                                it.context().control(it.table()).defined().schemaId())
                        .encode(new Change(first, null)));

        it.awaitDeadLetters(1);
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(3);
        assertThat(it.thaw("dead-letters", "list").out()).contains("is `appendOnly`");
    }

    @Test
    void aKeyThatWasForgottenInTheConfigIsNoticed() {
        it.snowflake("CREATE TABLE $S.USERS (ID INT PRIMARY KEY)");

        Result init = it.config("tables: [{source: $S.USERS, target: $C.users}]")
                .thaw("init")
                .exits(2);

        assertThat(init.err() + init.out()).contains("has a primary key, and the config has no `key`");
    }
}
