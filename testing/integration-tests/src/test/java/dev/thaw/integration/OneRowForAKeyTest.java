package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.producer.TableProducer;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class OneRowForAKeyTest extends ScenarioTest {
    private static final Instant ELSEWHERE = Instant.parse("2025-05-05T05:05:05Z");
    private static final String ROWS = "SELECT id, note FROM $C.orders FINAL ORDER BY id, placed";

    @Test
    @Tag("slow")
    void wrongSortingValuesLeaveOneRowAfterTheCutoverAndAfterComplete() {
        it.orders().insertOrders(4).migrate().cutover();
        TableProducer producer = it.producer();

        producer.delete(order(1, ELSEWHERE, ""));
        producer.upsert(order(2, ELSEWHERE, "moved")).join();
        producer.flush();
        it.verifyEqual();
        assertThat(it.clickhouse(ROWS)).isEqualTo("0\told\n2\tmoved\n3\told");

        // The old row is back as Snowflake has it and the new one is as Kafka has it, so only their shared key is
        // wrong.
        it.damage("$C.orders DELETE WHERE id = 2 AND toYear(placed) = 2024");
        it.clickhouse("ALTER TABLE $C.orders DROP CONSTRAINT written_by_thaw_until_release");
        it.clickhouse("INSERT INTO $C.orders (id, placed, note) VALUES (2, '2024-01-01 00:00:02', 'old')");
        assertThat(it.thaw("verify").exits(1).out())
                .contains("key 2 has a row in ClickHouse that a later write should have ended");
        it.thaw("repair", "--wait", "90s").exits(0);

        // Snowflake still has the deleted row, and the tombstone is all that keeps a repair from bringing it back.
        it.clickhouse("TRUNCATE TABLE $C.orders");
        it.thaw("repair", "--wait", "90s").exits(0);
        assertThat(it.clickhouse(ROWS)).isEqualTo("0\told\n2\tmoved\n3\told");

        it.thaw("complete", "--yes", "--wait", "90s").exits(0);
        producer.upsert(order(3, ELSEWHERE, "moved"));
        producer.upsert(order(2, "back"));
        producer.delete(order(0, ELSEWHERE, ""));
        it.awaitInClickHouse(ROWS, "2\tback\n3\tmoved");
    }

    @Test
    void aSnapshotRowThatLandsAfterItsKeyHasMovedIsEnded() {
        it.orders("backfillRate: 20").insertOrders(100).init().start(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
        eventually().until(() -> it.context().evidence(it.table()).bridge().first() != null);

        // With no Snowflake sink, nothing but the sweep can know of the move.
        it.producer().upsert(order(99, ELSEWHERE, "moved")).join();

        it.awaitInClickHouse("SELECT count(), uniqExact(id) FROM $C.orders FINAL", "100\t100");
        it.awaitPhase(Phase.DUAL_WRITE).awaitInClickHouse("SELECT note FROM $C.orders FINAL WHERE id = 99", "moved");
    }
}
