package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.model.table.Row;
import dev.thaw.producer.TableProducer;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChangesTest extends ScenarioTest {
    private static final Instant MOVED = Instant.parse("2025-05-05T05:05:05Z");

    @Test
    void updatesAndDeletesFromBothSidesEndAlike() {
        it.orders().insertOrders(8).migrate();
        TableProducer producer = it.producer();

        producer.upsert(order(0, "kafka"));
        producer.delete(order(1, "old"));
        producer.update(order(2, "old"), order(2, MOVED, "moved in kafka"));
        producer.upsert(order(3, "undone"));
        producer.upsert(order(4, "deleted in snowflake")).join();
        eventually()
                .until(() -> it.snowflake("SELECT COUNT_IF(NOTE <> 'old') FROM $S.ORDERS")
                        .equals("4"));
        it.snowflake("""
                UPDATE $S.ORDERS SET NOTE = 'old' WHERE ID = 3;
                DELETE FROM $S.ORDERS WHERE ID IN (4, 5);
                UPDATE $S.ORDERS SET PLACED = '2020-02-02', NOTE = 'moved in snowflake' WHERE ID = 6;
                UPDATE $S.ORDERS SET NOTE = 'snowflake' WHERE ID = 7""");
        producer.upsert(order(5, "back"));
        producer.upsert(order(7, "kafka last"));
        producer.flush();

        it.verifyEqual();
        assertThat(it.clickhouse("SELECT id, toYear(placed), note FROM $C.orders FINAL ORDER BY id"))
                .isEqualTo("""
                0\t2024\tkafka
                2\t2025\tmoved in kafka
                3\t2024\told
                5\t2024\tback
                6\t2020\tmoved in snowflake
                7\t2024\tkafka last""");
    }

    @Test
    void aBadRecordIsDeadLetteredAloneAndCanBeRetriedOrDismissed() {
        it.orders().init();
        Row misrouted = Row.of(3L, MOVED, "misrouted");
        it.sendToDual(1L, MOVED, "before");
        it.sendToDual(2L, Instant.parse("+10000-01-01T00:00:00Z"), "impossible");
        it.send(it.topics().dual(), 0, "{\"id\": 9}".getBytes(UTF_8));
        it.send(it.topics().dual(), 1 - it.table().partitionOf(it.table().identityOf(misrouted)), it.encode(misrouted));
        it.sendToDual(4L, MOVED, "after");

        it.start().awaitGateReason("3 dead letters to resolve");
        it.verifyEqual();
        assertThat(it.clickhouse("SELECT note FROM $C.orders ORDER BY id")).isEqualTo("before\nafter");
        assertThat(it.thaw("dead-letters", "list").exits(0).out())
                .contains("column PLACED", "does not fit", "not Avro", "its key belongs in partition");
        assertThat(it.thaw("cutover", "--yes").exits(1).err()).contains("3 dead letters");

        assertThat(it.thaw("dead-letters", "retry").exits(1).out()).contains("retried 1 dead letter");
        assertThat(it.thaw("dead-letters", "dismiss").exits(0).out()).contains("dismissed 2 dead letters");
        it.verifyEqual();
        assertThat(it.snowflake("SELECT NOTE FROM $S.ORDERS ORDER BY ID")).isEqualTo("before\nmisrouted\nafter");
        it.awaitOpenGate();
    }

    @Test
    void aSnowflakeValueThatDoesNotFitIsRefusedByNameUntilItIsMended() {
        it.snowflake(
                "CREATE TABLE $S.STOCK (ID INTEGER NOT NULL, UNITS INTEGER); INSERT INTO $S.STOCK VALUES (1, 255), (2, 256), (3, NULL)");
        it.config("tables: [{source: $S.STOCK, target: $C.stock, key: [ID], columns: {UNITS: {type: UInt8}}}]")
                .migrate();

        assertThat(it.thaw("dead-letters", "list").exits(0).out())
                .contains("column UNITS: 256 does not fit UInt8", "column UNITS: NULL does not fit UInt8");
        assertThat(it.clickhouse("SELECT id, units FROM $C.stock")).isEqualTo("1\t255");
        it.awaitGateReason("The warehouses differ in 2 rows");
        assertThat(List.of(it.thaw("status").out(), it.thaw("verify").exits(1).out()))
                .allSatisfy(text -> assertThat(text)
                        .contains("does not fit UInt8", "a wider `type`", "thaw rebuild")
                        .doesNotContain("thaw repair"));

        it.snowflake("UPDATE $S.STOCK SET UNITS = ID WHERE ID > 1");
        it.verifyEqual();
        it.thaw("dead-letters", "retry").exits(0);
        it.awaitOpenGate();
    }

    @Test
    void aRowWithAForgedVersionIsReportedWithTheStatementThatRemovesIt() {
        it.orders().insertOrders(3).migrate();
        it.clickhouse(
                "INSERT INTO $C.orders (id, placed, note, _version, _deleted) SETTINGS insert_allow_materialized_columns = 1"
                        + " SELECT id, placed, 'forged', bitShiftLeft(toUInt128(1), 100), 0 FROM $C.orders WHERE id = 1");

        JsonNode difference =
                it.thaw("verify", "--json").exits(1).table().get("differences").get(0);
        assertThat(difference.get("kind").asText()).isEqualTo("FORGED");
        it.awaitGateReason("Thaw never issued");

        it.clickhouse(difference.get("fix").asText() + " SETTINGS mutations_sync = 1");
        it.thaw("repair").exits(0);
        it.awaitOpenGate();
    }
}
