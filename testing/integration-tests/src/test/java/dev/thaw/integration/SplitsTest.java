package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What splits ask of the two warehouses. Their rules have quick tests in the bridge's module. */
@Tag("slow")
class SplitsTest extends ScenarioTest {
    private static final int ROWS = 1_000;

    enum Loss {
        EXPIRED,
        CUT_OTHERWISE
    }

    @ParameterizedTest
    @EnumSource
    void aResultThatCannotBeReadAsItWasIsScannedAgain(Loss loss) {
        it.orders("backfillRate: 50").insertOrders(ROWS).init().clickhouse("SYSTEM STOP MERGES $C.orders");
        it.start(RoleName.BRIDGE);
        eventually().until(() -> !it.clickhouse("SELECT count() FROM $C.orders").equals("0"));
        it.stop(RoleName.BRIDGE);

        // The stand-in keeps its results and their order, so the stored plan is made to name another.
        ProgressStore store = it.context().migration().progress(it.table());
        SnapshotPlan plan = store.getSettled(SnapshotPlan.ENTRY).orElseThrow();
        SnapshotPlan.Scan scan = plan.scan();
        store.post(
                SnapshotPlan.ENTRY,
                SnapshotPlan.of(
                        plan.target(),
                        new SnapshotPlan.Scan(
                                loss == Loss.EXPIRED ? UUID.randomUUID().toString() : scan.queryId(),
                                scan.columns(),
                                scan.splitRows(),
                                scan.rows(),
                                loss == Loss.EXPIRED ? scan.digest() : "another",
                                scan.pass())));
        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED, orderBy: [PLACED]}]");
        try (ThawProcess restarted = new ThawProcess(it, "run", "bridge", "sink-clickhouse")) {
            it.awaitPhase(Phase.DUAL_WRITE);
            assertThat(restarted.isAlive()).isTrue();
        }

        assertThat(store.getSettled(SnapshotPlan.ENTRY).orElseThrow().scan().pass())
                .isEqualTo(SnapshotPlan.Pass.REPEATED);
        assertThat(it.clickhouse("SELECT count(), uniqExact(id) FROM $C.orders"))
                .isEqualTo(ROWS + "\t" + ROWS);
        assertThat(it.context().evidence(it.table()).storedRows())
                .as("rows that went through Kafka")
                .isZero();
    }

    @Test
    void aViewCountsEachRowOnceThoughTheAnswerToASplitIsLost() {
        it.orders().insertOrders(ROWS).init().clickhouse("""
                SYSTEM STOP MERGES $C.orders;
                CREATE TABLE $C.counted (n UInt64) ENGINE = MergeTree ORDER BY () SETTINGS non_replicated_deduplication_window = 1000;
                CREATE MATERIALIZED VIEW $C.counter TO $C.counted AS SELECT count() AS n FROM $C.orders""");
        AtomicBoolean lost = new AtomicBoolean();
        HttpProxy proxy = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, clickhouse) -> {
            var answer = clickhouse.apply(request);
            return request.isInsert() && !lost.getAndSet(true) ? null : answer;
        }));

        it.start(proxy.environment(), RoleName.BRIDGE)
                .start(RoleName.SINK_CLICKHOUSE)
                .awaitPhase(Phase.DUAL_WRITE);

        assertThat(lost).isTrue();
        assertThat(it.clickhouse("SELECT count(), (SELECT sum(n) FROM $C.counted) FROM $C.orders"))
                .isEqualTo(ROWS + "\t" + ROWS);
        assertThat(it.status().counts().deadLetters()).isZero();
    }
}
