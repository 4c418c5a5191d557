package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How often the sinks write to the warehouses. */
@Tag("slow")
class PaceTest extends ScenarioTest {
    /** No interval of this length ends during a test. */
    private static final String NEVER = "9999d";

    private void send(TableProducer producer, long from, long to, String note) {
        CompletableFuture.allOf(LongStream.range(from, to)
                        .mapToObj(id -> producer.upsert(order(id, note)))
                        .toArray(CompletableFuture[]::new))
                .join();
    }

    @Test
    void snowflakeIsLeftAloneUntilItsIntervalEndsOrACommandWaits() {
        it.interval(NEVER).orders().insertOrders(10).migrate();
        TableProducer producer = it.producer();
        eventually().until(() -> it.context().evidence(it.table()).snowflake().isPresent());
        for (int round = 1; round <= 10; round++) {
            send(producer, round * 10, round * 10 + 10, "new");
            it.awaitInClickHouse("SELECT count() FROM $C.orders", Integer.toString(round * 10 + 10));
        }
        assertThat(Long.parseLong(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS")))
                .as("after the commit at its start")
                .isLessThanOrEqualTo(20);

        it.cutover();
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS")).isEqualTo("110");
        it.context().migration().progress(it.table()).post(ProgressStore.HURRY, Instant.EPOCH);
        send(producer, 110, 120, "after");
        it.thaw("rollback", "--yes", "--wait", "90s").exits(0);
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS")).isEqualTo("120");
    }

    @Test
    void aBacklogOfMoreThanFitsInMemoryIsMergedWithItsLastWrites() {
        it.orders().insertOrders(10).migrate().stop(RoleName.SINK_SNOWFLAKE);
        TableProducer producer = it.producer();
        send(producer, 0, 70_000, "first");
        send(producer, 0, 1_000, "second");
        producer.delete(order(5, "")).join();

        it.start().verifyEqual();

        assertThat(it.snowflake("SELECT NOTE, COUNT(*) FROM $S.ORDERS GROUP BY 1 ORDER BY 1"))
                .isEqualTo("first\t69000\nsecond\t999");
        assertThat(it.context().evidence(it.table()).bridge().foreignWrites().count())
                .isZero();
    }

    @Test
    void aConstraintThatIsAddedUnderALargeBacklogRefusesOnlyItsRecord() {
        it.interval(NEVER).orders().insertOrders(10).migrate().verifyEqual();
        it.context().migration().progress(it.table()).post(ProgressStore.HURRY, Instant.EPOCH);
        it.snowflake("ALTER TABLE $S.ORDERS ADD CONSTRAINT POLITE CHECK (NOTE <> 'rude') ENABLE NOVALIDATE");
        TableProducer producer = it.producer();
        send(producer, 10, 11, "rude");
        send(producer, 11, 50_000, "kind");

        it.verifyEqual();

        assertThat(it.status().counts().deadLetters()).isEqualTo(1);
        assertThat(it.clickhouse("SELECT count(), countIf(note = 'rude') FROM $C.orders_current"))
                .isEqualTo("49999\t0");
    }

    @Test
    void clickHouseGetsOneInsertAnIntervalUnlessACommandWaits() {
        it.insertInterval(NEVER).orders().init();
        it.clickhouse("SYSTEM STOP MERGES $C.orders");
        it.start();
        TableProducer producer = it.producer();
        eventually().until(() -> it.context().evidence(it.table()).bridge().checkpoint() != null);
        for (int round = 1; round <= 5; round++) {
            send(producer, round, round + 1, "new");
            String rows = Integer.toString(round);
            eventually()
                    .until(() -> it.snowflake("SELECT COUNT(*) FROM $S.ORDERS").equals(rows));
        }

        it.verifyEqual();

        assertThat(it.clickhouse("SELECT count(), uniqExact(_part) <= 2 FROM $C.orders"))
                .isEqualTo("5\t1");
    }
}
