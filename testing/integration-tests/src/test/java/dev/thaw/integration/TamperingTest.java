package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.TargetWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The monitor alone must find each change to the target. No command compares until the gate has closed. */
class TamperingTest extends ScenarioTest {

    private static final List<String> CHANGES = List.of(
            "TRUNCATE TABLE $C.orders",
            "INSERT INTO $C.orders (id, placed, note) VALUES (-1, '2024-01-01 00:00:01', 'foreign')",
            "ALTER TABLE $C.orders DROP PARTITION 2024",
            "UPDATE $C.orders SET note = 'patched' WHERE id = 3",
            "DELETE FROM $C.orders WHERE id = 4",
            "INSERT INTO $C.orders (id, placed, note, _version, _deleted) SETTINGS insert_allow_materialized_columns = 1"
                    + " SELECT id, placed, 'same version', _version, 0 FROM $C.orders FINAL WHERE id = 5");

    @Test
    @Tag("slow")
    void eachChangeClosesTheGateWhileInsertsRun() {
        it.orders()
                .insertOrders(10)
                .config(
                        "tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED, orderBy: [PLACED], partitionBy: toYear(placed)}]");
        it.migrate()
                .clickhouse(
                        "ALTER TABLE $C.orders MODIFY SETTING enable_block_number_column = 1, enable_block_offset_column = 1");
        TableProducer producer = it.producer();
        it.closeLater(new Load(id -> producer.upsert(order(100 + id, Instant.parse("2030-01-01T00:00:00Z"), "new"))));
        it.awaitOpenGate();

        for (String change : CHANGES) {
            it.clickhouse(change);
            it.awaitGateReason("The warehouses differ");
            it.thaw("repair", "--wait", "90s").exits(0);
            it.awaitOpenGate();
        }
    }

    @Test
    void oneRepairRestoresARowThatSnowflakeHasYetToGet() {
        it.orders().insertOrders(3).migrate().stop(RoleName.SINK_SNOWFLAKE);
        it.producer().upsert(order(3, "new")).join();
        it.awaitInClickHouse("SELECT count() FROM $C.orders FINAL", "4");
        it.clickhouse("TRUNCATE TABLE $C.orders");

        CompletableFuture<Result> repair =
                CompletableFuture.supplyAsync(() -> it.thaw("repair", "--wait", "90s"), Waiting.daemon("repair"));
        eventually().during(Duration.ofSeconds(3)).until(() -> !repair.isDone());
        it.start(RoleName.SINK_SNOWFLAKE);

        assertThat(repair.join().exits(0).out()).contains("shipped 4 rows", "equal, 4 rows");
    }

    @Test
    void aMutationIsSeenWhateverItsNumberAndMergesAndRestartsCostNoScan() {
        it.orders().insertOrders(10).migrate().damage("$C.orders UPDATE note = note WHERE id = 1");
        it.verifyEqual();
        TableProducer producer = it.producer();
        it.awaitOpenGate();
        String mark = mark();
        for (int id = 100; id < 110; id++) {
            producer.upsert(order(id, "new"));
            producer.upsert(order(100, "again")).join();
            it.awaitInClickHouse("SELECT count() FROM $C.orders FINAL WHERE id = " + id, "1");
        }
        it.clickhouse("OPTIMIZE TABLE $C.orders FINAL");
        it.stop(RoleName.SINK_CLICKHOUSE).start(RoleName.SINK_CLICKHOUSE).verifyEqual();
        it.awaitOpenGate();
        assertThat(mark()).isEqualTo(mark);

        it.damage("$C.orders UPDATE note = 'damaged' WHERE id = 1");
        it.awaitGateReason("The warehouses differ");
    }

    private String mark() {
        Supplier<TargetWatch> watch =
                () -> it.context().evidence(it.table()).target().orElseThrow();
        long looks = watch.get().looks();
        return eventually()
                .until(watch::get, later -> later.looks() >= looks + 2)
                .mark();
    }

    @Test
    void aReadingFromAMachineWhoseClockIsAheadStopsNothing() {
        it.orders().insertOrders(3).migrate().awaitOpenGate();
        Checkpoint checkpoint = it.context().evidence(it.table()).bridge().checkpoint();
        Instant ahead = Instant.now().plus(Duration.ofDays(1));
        // As the first release's `verify` wrote it.
        Map<String, Object> reading = Map.of(
                "type",
                "reading",
                "checkpoint",
                checkpoint,
                "checkedTo",
                checkpoint.positions(),
                "minutes",
                Minutes.ALL,
                "counts",
                List.of(),
                "found",
                List.of(),
                "differentMinutes",
                0,
                "startedAt",
                ahead,
                "endedAt",
                ahead);
        Waiting.result(it.context()
                .migration()
                .broker()
                .send(new ProducerRecord<>(
                        Topics.parity(it.name),
                        0,
                        it.expand("$C.orders").getBytes(UTF_8),
                        VersionedJson.write(reading))));

        it.damage("$C.orders UPDATE note = 'damaged' WHERE id = 1");

        it.awaitGateReason("The warehouses differ");
    }
}
