package dev.thaw.integration;

import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.model.control.RoleName;
import dev.thaw.producer.TableProducer;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ReleaseTest extends ScenarioTest {
    private static final String CORRECTION = "INSERT INTO $C.orders VALUES (1, '2024-01-01 00:00:01', '%s')";
    private static final String NOTE = "SELECT note FROM $C.orders_current WHERE id = 1";

    @Test
    @Tag("slow")
    void aDirectInsertIsRefusedFromTheCutoverAndWinsAfterTheRelease() {
        it.orders().insertOrders(3).migrate().cutover();
        TableProducer producer = it.producer();
        producer.upsert(order(1, "from Kafka")).join();
        assertThat(it.thaw("sql", "clickhouse", it.expand(CORRECTION.formatted("lost")))
                        .exits(1)
                        .err())
                .contains("written_by_thaw_until_release");
        assertThat(it.thaw("release", "--yes").exits(1).err()).contains("Run `thaw complete` first");
        it.complete();

        it.snowflake("DROP TABLE $S.ORDERS");
        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED}]");
        Load load = it.closeLater(new Load(n -> producer.upsert(order(100 + n, "still writing"))));
        it.rebuild().exits(0);
        assertThat(it.thaw("release", "--yes").exits(1).err()).contains("A producer still writes");
        int sent = load.stop().size();
        it.thaw("release", "--yes").exits(0);
        it.stop();

        assertThat(it.clickhouse("SELECT count(), anyIf(note, id = 1) FROM $C.orders_current"))
                .isEqualTo(3 + sent + "\tfrom Kafka");
        it.clickhouse(CORRECTION.formatted("first") + ";" + CORRECTION.formatted("second"));
        assertThat(it.clickhouse(NOTE)).isEqualTo("second");
        it.thaw("release", "--yes").exits(0);
        assertThat(it.clickhouse("OPTIMIZE TABLE $C.orders FINAL;" + NOTE)).isEqualTo("second");
        assertThat(it.status().assessment().troubles()).isEmpty();
        assertThatThrownBy(it::producer).hasMessageContaining("has been released");
    }

    @Test
    @Tag("slow")
    void theAdviceForATargetThatIsDroppedAfterTheEndWorks() {
        it.orders().insertOrders(3).migrate().cutover();
        TableProducer producer = it.producer();
        it.complete();

        it.clickhouse("DROP TABLE $C.orders");
        producer.upsert(order(7, "meanwhile")).join();
        it.awaitGateReason("it does not exist");
        String advice = it.status().assessment().next();
        assertThat(advice).doesNotContain("thaw init");
        assertThat(it.thaw("check").exits(1).out()).contains(advice).doesNotContain("thaw init");

        it.clickhouse(advice.replaceFirst(".*(UNDROP TABLE [^ ,]+).*", "$1"));
        it.awaitInClickHouse("SELECT count() FROM $C.orders_current", "4");

        it.thaw("release", "--yes").exits(0);
        it.clickhouse("DROP TABLE $C.orders");
        producer.upsert(order(8, "forgotten")).join();
        Scenario.eventually()
                .untilAsserted(() -> assertThat(it.context()
                                .evidence(it.table())
                                .health()
                                .get(RoleName.SINK_CLICKHOUSE)
                                .problem())
                        .contains("a producer still writes"));
        assertThat(it.thaw("clean", "--yes").exits(1).err()).contains("records that ClickHouse has not got");
    }

    @Test
    @Tag("slow")
    void theAdviceForAnUnknownFieldAfterTheEndWorksWithoutSnowflake() throws IOException {
        it.orders().insertOrders(3).migrate().cutover();
        it.complete();

        ProducerSchemas.sendWithExtraField(it, order(7, "wider"));
        it.awaitGateReason("under `ignoreFields` and run `thaw init`");
        it.config(
                "tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], orderBy: [PLACED], ignoreFields: [extra]}]");
        assertThat(it.thaw(it.with("SNOWFLAKE_PASSWORD", "revoked"), "", "init")
                        .exits(0)
                        .out())
                .contains("now ignores these fields: extra");

        it.awaitInClickHouse("SELECT note FROM $C.orders_current WHERE id = 7", "wider");
        it.thaw("release", "--yes").exits(0);
        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], ignoreFields: [extra, more]}]");
        it.thaw("init").exits(0);
        assertThat(it.context().control(it.table()).isReleased()).isTrue();
    }

    @Test
    void aMirrorIsReleasedWhenItIsComplete() {
        it.orders()
                .insertOrders(3)
                .config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], writers: snowflake}]")
                .migrate()
                .complete();

        it.clickhouse(CORRECTION.formatted("corrected"));

        assertThat(it.clickhouse(NOTE)).isEqualTo("corrected");
    }
}
