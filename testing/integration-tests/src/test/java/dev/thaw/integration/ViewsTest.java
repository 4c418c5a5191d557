package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.producer.TableProducer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Materialized views of the target, through inserts that are cut short. */
class ViewsTest extends ScenarioTest {
    private static final String COUNTS = "SELECT count(), (SELECT sum(n) FROM $C.counted) FROM $C.orders";

    private void createView(String settings) {
        it.orders().init().clickhouse("""
                SYSTEM STOP MERGES $C.orders;
                CREATE TABLE $C.counted (n UInt64) ENGINE = MergeTree ORDER BY () %s;
                CREATE MATERIALIZED VIEW $C.counter TO $C.counted AS SELECT count() AS n FROM $C.orders""".formatted(settings));
    }

    @Test
    void anUnprotectedViewFailsCheckAndClosesTheGateUntilItsAlterIsRun() {
        createView("");
        String alter =
                it.expand("ALTER TABLE `$C`.`counted` MODIFY SETTING non_replicated_deduplication_window = 1000");

        assertThat(it.thaw("check").exits(1).out()).contains(alter);
        it.start().awaitGateReason(alter);

        it.clickhouse(alter);
        it.awaitOpenGate();
    }

    @Test
    @Tag("slow")
    void aViewThatCountsAnUpdateAsARowFailsCheckAndClosesTheGateUntilItGoesByVersions() {
        createView("SETTINGS non_replicated_deduplication_window = 1000");
        it.insertOrders(10).start().awaitOpenGate();
        it.thaw("check").exits(0);

        it.producer().upsert(order(3, "changed")).join();
        it.awaitGateReason(it.expand("The materialized view $C.counter takes each"));
        // A merge leaves no trace of the update in the table.
        it.clickhouse("SYSTEM START MERGES $C.orders; OPTIMIZE TABLE $C.orders FINAL");
        assertThat(it.thaw("check").exits(1).out()).contains("_version and _deleted");

        it.clickhouse("""
                DROP VIEW $C.counter;
                CREATE MATERIALIZED VIEW $C.copy ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY id
                SETTINGS non_replicated_deduplication_window = 1000 AS SELECT id, _version, _deleted FROM $C.orders""");
        it.thaw("check").exits(0);
        it.clickhouse("""
                CREATE MATERIALIZED VIEW $C.second TO $C.counted AS SELECT countIf(NOT _deleted) AS n FROM $C.orders""");
        assertThat(it.thaw("check").exits(1).out()).contains(".second takes each");
    }

    @Test
    void aTokenThatOtherInsertsPushedOutDoublesNothing() {
        createView("SETTINGS non_replicated_deduplication_window = 1000");
        it.clickhouse("ALTER TABLE $C.orders MODIFY SETTING non_replicated_deduplication_window = 100");

        deliverWithTheFirstAnswerLost(
                request -> request,
                () -> it.clickhouse(
                        "INSERT INTO $C.orders (id) SELECT -1 - number FROM numbers(120) SETTINGS max_block_size = 1, min_insert_block_size_rows = 1, deduplicate_insert_select = 'enable_even_for_bad_queries'"));

        assertThat(it.clickhouse(COUNTS)).isEqualTo("620\t620");
        assertThat(it.thaw("dead-letters", "list").exits(0).out()).contains("A materialized view", "Rebuild");
    }

    @Test
    void aTokenThatAPowerCutTookDoublesNothingInTheTableAndIsReported() {
        createView("SETTINGS non_replicated_deduplication_window = 1000");

        // The rows land, and no table remembers their token.
        deliverWithTheFirstAnswerLost(
                request -> request.withUri(
                        request.uri().replace("insert_deduplication_token=", "insert_deduplication_token=lost")),
                () -> {});

        assertThat(it.clickhouse("SELECT count() FROM $C.orders")).isEqualTo("500");
        assertThat(it.thaw("dead-letters", "list").exits(0).out()).contains("had lost its deduplication token");
    }

    @Test
    void aTokenThatIsRememberedLeavesNoDoubt() {
        createView("SETTINGS non_replicated_deduplication_window = 1000");

        deliverWithTheFirstAnswerLost(request -> request, () -> {});

        assertThat(it.clickhouse(COUNTS)).isEqualTo("500\t500");
        assertThat(it.status().counts().deadLetters()).isZero();
    }

    private void deliverWithTheFirstAnswerLost(UnaryOperator<HttpProxy.Request> first, Runnable afterwards) {
        it.start(RoleName.BRIDGE);
        eventually().until(() -> it.context().evidence(it.table()).bridge().checkpoint() != null);
        TableProducer producer = it.producer();
        IntStream.range(0, 500).forEach(id -> producer.upsert(order(id, "new")));
        producer.flush();
        AtomicBoolean lost = new AtomicBoolean();
        HttpProxy proxy = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, clickhouse) -> {
            if (!request.isInsert() || lost.getAndSet(true)) {
                return clickhouse.apply(request);
            }
            clickhouse.apply(first.apply(request));
            afterwards.run();
            return null;
        }));
        it.start(proxy.environment(), RoleName.SINK_CLICKHOUSE);
        eventually()
                .until(() -> it.context()
                        .evidence(it.table())
                        .clickhouse()
                        .filter(sink -> sink.rows() == 500)
                        .isPresent());
    }
}
