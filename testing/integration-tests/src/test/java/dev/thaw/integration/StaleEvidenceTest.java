package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.table.SourceName;
import dev.thaw.protocol.progress.SourceInputs;
import dev.thaw.reconcile.gate.Assessment;
import dev.thaw.reconcile.gate.Check;
import dev.thaw.reconcile.gate.TableStatus;
import dev.thaw.snowflake.InputFinder;
import dev.thaw.snowflake.Snowflake;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nothing is called equal or healthy on evidence that no longer holds. */
class StaleEvidenceTest extends ScenarioTest {
    @Test
    void whatWasSeenBeforeARestartOpensNoGate() {
        it.orders().insertOrders(3).migrate().awaitOpenGate();

        it.stop().snowflake("UPDATE $S.ORDERS SET NOTE = 'new' WHERE ID = 1");
        it.start();
        assertThat(firstOpenOrDifferent().counts().foreignWrites().count()).isOne();

        it.awaitOpenGate();
        it.stop().damage("$C.orders UPDATE note = 'damaged' WHERE id = 2");
        it.start();
        assertThat(firstOpenOrDifferent().parity().differentMinutes()).isOne();
    }

    @Test
    @Tag("slow")
    void aMirrorThatIsReadOnceADayIsReadAfterARestartAndShowsItsAge() throws IOException {
        it.interval("24h")
                .orders()
                .insertOrders(3)
                .config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], writers: snowflake}]");
        // The bridge's first checkpoint after a start then lies before that start.
        Files.writeString(
                it.configFile,
                Files.readString(it.configFile)
                        .replace("settle: 200ms", "settle: 6s")
                        .replace("maxLag: 60s, ", ""));
        it.migrate();
        eventually().until(it::status, status -> status.assessment().state() == Assessment.State.HEALTHY);

        it.stop().snowflake("DELETE FROM $S.ORDERS WHERE ID = 1");
        it.start();

        TableStatus healthy =
                eventually().until(it::status, status -> status.assessment().state() == Assessment.State.HEALTHY);
        assertThat(it.clickhouse("SELECT count() FROM $C.orders_current")).isEqualTo("2");
        assertThat(healthy.parity().parityLagSeconds()).isGreaterThanOrEqualTo(6);
    }

    private TableStatus firstOpenOrDifferent() {
        return eventually()
                .pollInterval(Duration.ofMillis(10))
                .until(
                        it::status,
                        status -> status.gate().open() || status.parity().differentMinutes() > 0);
    }

    @Test
    void aMirrorEndsOnlyIfItsSuitesPassAndIsUnknownWithoutItsTarget() throws IOException {
        it.orders()
                .insertOrders(3)
                .config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], writers: snowflake}]");
        Files.writeString(
                it.configFile, Files.readString(it.configFile).replace("gate: {", "gate: {suites: [suite.yaml], "));
        Files.writeString(
                directory.resolve("suite.yaml"),
                it.expand("checks: [{name: total, old: SELECT COUNT(*) AS N FROM $S.ORDERS, new: SELECT 4 AS n}]"));
        it.migrate();

        assertThat(it.thaw("complete", "--yes", "--wait", "90s").exits(1).err())
                .contains("suite.yaml", "total: only old: n=3");
        assertThat(it.status().phase()).isEqualTo(Phase.DUAL_WRITE);

        it.clickhouse("DROP TABLE $C.orders");
        it.awaitGateReason("sink-clickhouse is waiting");
        Assessment dropped = it.status().assessment();
        assertThat(dropped.progress()).isEqualTo("Parity unknown, lag unknown");
        assertThat(dropped.checks()).noneMatch(check -> check.mark() == Check.Mark.MET);
    }

    @Test
    @Tag("slow")
    void theCopyOfAViewIsStaleWhileATableUnderItHasLeftSnowflake() {
        it.orders().insertOrders(3).snowflake("""
                CREATE TABLE $S.RATES AS SELECT 1 AS ID;
                CREATE VIEW $S.INNER_VIEW AS SELECT ID FROM ORDERS;
                CREATE VIEW $S.OUTER_VIEW AS SELECT ID FROM INNER_VIEW;
                CREATE DYNAMIC TABLE $S.DYNAMIC_IDS TARGET_LAG = '1 minute' WAREHOUSE = SANDBOX_WH AS SELECT ID FROM $S.INNER_VIEW;
                CREATE VIEW $S.OVER_DYNAMIC AS SELECT ID FROM DYNAMIC_IDS;
                CREATE VIEW $S.RATE_IDS AS SELECT ID FROM RATES""");
        it.config("""
                tables:
                  - {source: $S.ORDERS, target: $C.orders, key: [ID]}
                  - {source: $S.RATES, target: $C.rates, writers: snowflake}
                  - {source: $S.OUTER_VIEW, target: $C.outer_view, writers: snowflake}
                  - {source: $S.OVER_DYNAMIC, target: $C.over_dynamic, writers: snowflake}
                  - {source: $S.RATE_IDS, target: $C.rate_ids, writers: snowflake}""").migrate();

        assertThat(it.thaw("cutover", "--dry-run", "--wait", "90s").exits(0).out())
                .contains("OUTER_VIEW", "OVER_DYNAMIC")
                .doesNotContain("RATE_IDS");
        assertThat(it.thaw("cutover", "--yes", "--wait", "90s").exits(0).out())
                .contains("OUTER_VIEW", "OVER_DYNAMIC")
                .doesNotContain("RATE_IDS");
        assertThat(stale()).containsExactly("outer_view", "over_dynamic");
        it.thaw("rollback", "--yes", "--wait", "90s").exits(0);
        assertThat(stale()).isEmpty();

        assertThat(complete("rates").exits(0).out()).contains("RATE_IDS");
        assertThat(stale()).containsExactly("rate_ids");
        assertThat(complete("outer_view").exits(1).err()).contains("is a VIEW", "--force");
        it.thaw("complete", "--yes", "--table", it.expand("$C.rate_ids"), "--force", "ported")
                .exits(0);
    }

    @Test
    void aDynamicTableShowsWhatItReadsOnlyToARoleThatMayMonitorIt() {
        it.orders()
                .snowflake(
                        "CREATE DYNAMIC TABLE $S.\"Ids\" TARGET_LAG = '1 minute' WAREHOUSE = SANDBOX_WH AS SELECT ID FROM $S.ORDERS");
        try (Snowflake session = new Snowflake(it.role("$C_READER", "SELECT"), "test")) {
            Function<String, SourceInputs> afterGrant = privilege -> {
                it.snowflake("GRANT " + privilege + " ON DYNAMIC TABLE $S.\"Ids\" TO ROLE $C_READER");
                return InputFinder.find(session, SourceName.parse(it.expand("$S.\"Ids\"")), "", Instant.EPOCH)
                        .orElseThrow();
            };

            assertThat(afterGrant.apply("SELECT").hidden()).contains("Grant it MONITOR");
            assertThat(afterGrant.apply("MONITOR"))
                    .isEqualTo(new SourceInputs(
                            "", Instant.EPOCH, true, List.of(SourceName.parse(it.expand("$S.ORDERS"))), null));
        }
    }

    private Result complete(String target) {
        return it.thaw("complete", "--yes", "--wait", "90s", "--table", it.expand("$C." + target));
    }

    private List<String> stale() {
        return it.context().tables(List.of()).stream()
                .filter(table ->
                        it.context().status(table).assessment().summary().startsWith("Stale"))
                .map(table -> table.target().table())
                .toList();
    }
}
