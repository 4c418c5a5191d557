package dev.thaw.integration;

import static dev.thaw.integration.Scenario.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.model.control.RoleName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What happens in Snowflake after the cutover changes nothing in ClickHouse unless the operator asks. */
class HeldChangesTest extends ScenarioTest {
    private static final String ROWS = "SELECT count(), countIf(note = 'old') FROM $C.orders FINAL";

    @Test
    @Tag("slow")
    void deletesAndLateWritesWaitForTheOperatorAndAreStillProven() {
        it.orders().insertOrders(1_000).migrate().cutover();

        it.snowflake("DELETE FROM $S.ORDERS WHERE ID < 900");
        it.verifyEqual();
        assertThat(it.clickhouse(ROWS)).isEqualTo("1000\t1000");
        assertThat(it.thaw("status").exits(0).out()).contains("900 rows");
        assertThat(it.thaw("dead-letters", "dismiss").exits(0).out()).contains("dismissed 1 dead letter");
        assertThat(it.thaw("rollback", "--yes").exits(1).err()).contains("Snowflake has lost 900 rows");

        // A row that only ClickHouse has now is still checked, and a loader that inserts a row again removes nothing.
        it.snowflake("INSERT INTO $S.ORDERS SELECT * FROM $S.ORDERS WHERE ID = 950");
        it.damage("$C.orders UPDATE note = 'damaged' WHERE id = 5");
        assertThat(it.thaw("repair", "--wait", "90s").exits(0).out()).contains("shipped 1 row");
        assertThat(it.clickhouse(ROWS)).isEqualTo("1000\t1000");
        it.thaw("dead-letters", "dismiss").exits(0);

        it.producer().upsert(order(998, "producer")).join();
        it.snowflake("UPDATE $S.ORDERS SET NOTE = 'late' WHERE ID >= 998");
        it.awaitDeadLetters(1);
        it.thaw("dead-letters", "retry").exits(0);
        it.verifyEqual();
        assertThat(it.clickhouse("SELECT note FROM $C.orders FINAL WHERE id >= 998 ORDER BY id"))
                .isEqualTo("producer\nlate");
        assertThat(it.clickhouse(ROWS)).isEqualTo("1000\t998");
    }

    @Test
    void aTableThatIsReplacedAndThenDroppedIsNeverCalledEqual() {
        it.orders().insertOrders(1_000).migrate().cutover();

        it.snowflake(
                "CREATE OR REPLACE TABLE $S.ORDERS (ID NUMBER(18,0) NOT NULL, PLACED TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR(100))");
        JsonNode verified =
                it.thaw("repair", "--json", "--wait", "90s").exits(3).table().get("after");
        assertThat(verified.get("extra").asLong()).isZero();
        assertThat(verified.get("unchecked").asText()).contains("replaced");
        assertThat(it.clickhouse(ROWS)).isEqualTo("1000\t1000");
        assertThat(it.thaw("complete", "--yes").exits(1).err()).contains("dead letter", "were not compared");
        it.thaw("dead-letters", "dismiss").exits(0);

        it.snowflake("DROP TABLE $S.ORDERS");
        it.producer().upsert(order(1_000, "new")).join();
        assertThat(it.thaw("rollback", "--yes", "--wait", "90s").exits(1).err())
                .contains("dropped", "lost all of its rows");
        assertThat(it.thaw("dead-letters", "retry").exits(1).out()).contains("no table to take the rows from");
        it.thaw("dead-letters", "dismiss").exits(0);
        it.thaw("complete", "--yes", "--wait", "90s").exits(0);

        assertThat(it.clickhouse(ROWS)).isEqualTo("1001\t1000");
        assertThat(directory.resolve(it.topics().prefix() + ".record.md"))
                .content(UTF_8)
                .satisfies(record -> assertThat(record.substring(record.indexOf("To COMPLETE")))
                        .contains("The rows from before the cutover were not compared")
                        .doesNotContain("all equal"));
    }

    @Test
    void aRollbackWaitsUntilATruncatedTableIsRestored() {
        it.orders().insertOrders(100).migrate().cutover();
        it.producer().upsert(order(1, "producer")).join();
        it.stop(RoleName.BRIDGE).snowflake("CREATE TABLE $S.KEPT AS SELECT * FROM $S.ORDERS; TRUNCATE TABLE $S.ORDERS");
        it.start(RoleName.BRIDGE);

        assertThat(it.thaw("rollback", "--yes", "--wait", "90s").exits(1).err()).contains("Snowflake has lost 99 rows");
        it.snowflake("INSERT INTO $S.ORDERS SELECT * FROM $S.KEPT");
        it.thaw("rollback", "--yes", "--wait", "90s").exits(0);

        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(100);
        assertThat(it.clickhouse(ROWS)).isEqualTo("100\t99");
        it.awaitOpenGate();
    }

    @Tag("slow")
    @Test
    void moreChangesThanFitInAKafkaRecordAreOneEntry() {
        it.orders().insertOrders(100_000).migrate().cutover();

        it.snowflake("TRUNCATE TABLE $S.ORDERS");
        it.awaitDeadLetters(1);
        assertThat(it.thaw("dead-letters", "list").exits(0).out()).contains("remove 100,000 rows");
    }
}
