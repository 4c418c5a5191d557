package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.producer.TableProducer;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangeTest extends ScenarioTest {
    private void configure(String more) {
        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED, " + more + "}]");
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void columnsAreWidenedAddedDroppedAndRenamedAndTheTableRebuiltUnderAProducerThatKnowsOfNoneOfIt(
            boolean afterCutover) {
        it.snowflake(
                "CREATE TABLE $S.ORDERS (ID NUMBER(18,0) NOT NULL, PLACED TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR(5), QTY NUMBER(9,0) NOT NULL, PRICE NUMBER(5,2), ZONE VARCHAR NOT NULL);"
                        + " INSERT INTO $S.ORDERS VALUES (-1, '2024-01-01', 'old', 1, 1.5, 'north')");
        configure("orderBy: [PLACED]");
        it.migrate();
        TableProducer old = it.producer();
        // Of each three writes, one is new, one moves an earlier row, and one deletes or writes a key that is fought
        // over.
        Load load = it.closeLater(new Load(n -> n % 6 == 5
                ? old.delete(row(1_000_000 + n % 5, n))
                : old.upsert(row(n % 3 == 0 ? n : n % 3 == 1 ? n / 6 * 3 : 1_000_000 + n % 5, n))));
        if (afterCutover) {
            it.cutover();
        }

        it.snowflake(
                "ALTER TABLE $S.ORDERS ALTER COLUMN NOTE SET DATA TYPE VARCHAR(50); ALTER TABLE $S.ORDERS ALTER COLUMN PRICE SET DATA TYPE NUMBER(20,2)");
        Map<String, Object> wide = new HashMap<>(row(-2, 0));
        wide.putAll(Map.of("NOTE", "longer than five", "PRICE", new BigDecimal("123456789012.34")));
        eventually().ignoreExceptions().until(() -> old.upsert(wide).join() != null);
        it.verifyEqual();

        it.snowflake("ALTER TABLE $S.ORDERS ADD COLUMN CHANNEL VARCHAR NOT NULL DEFAULT 'web'");
        it.awaitInClickHouse("SELECT count() FROM system.columns WHERE database = '$C' AND name = 'channel'", "2");
        it.verifyEqual();

        it.snowflake("ALTER TABLE $S.ORDERS DROP COLUMN QTY");
        it.verifyEqual();

        it.snowflake("ALTER TABLE $S.ORDERS RENAME COLUMN ZONE TO REGION");
        it.awaitGateReason("If that is a rename, add `REGION: {was: ZONE}`");
        configure("orderBy: [PLACED], columns: {REGION: {was: ZONE}}");
        it.init().verifyEqual();

        configure("orderBy: [REGION], columns: {REGION: {was: ZONE}}");
        assertThat(it.thaw("init").exits(2).err()).contains("`orderBy` has changed", "thaw rebuild");
        assertThat(it.rebuild().exits(0).out()).contains("is rebuilt", "orders_before_rebuild", ": equal");
        load.awaitMore(100);
        int sent = load.stop().size();

        it.verifyEqual();
        assertThat(it.status().counts().deadLetters()).isZero();
        assertThat(it.clickhouse("SELECT sorting_key FROM system.tables WHERE database = '$C' AND name = 'orders'"))
                .isEqualTo("region, id");
        assertThat(it.clickhouse("SELECT * EXCEPT placed FROM $C.orders_current WHERE id < 0 ORDER BY id"))
                .isEqualTo("-2\tlonger than five\t0\t123456789012.34\tzone 0\tweb\n-1\told\t1\t1.5\tnorth\tweb");
        assertThat(
                        it.clickhouse(
                                "SELECT count(), uniqExact(id), any(channel) FROM $C.orders_current WHERE id BETWEEN 0 AND 999999"))
                .isEqualTo("%1$s\t%1$s\tweb".formatted((sent + 2) / 3));
    }

    private static Map<String, Object> row(long id, int n) {
        return Map.of(
                "ID",
                id,
                "PLACED",
                Instant.parse("2024-01-01T00:00:00Z").plusSeconds(n),
                "NOTE",
                "n" + n % 100,
                "QTY",
                n,
                "PRICE",
                1,
                "ZONE",
                "zone " + n % 7);
    }

    @Test
    void aColumnAddedWhileRecordsFlowIsFollowedAndFilled() {
        it.orders().insertOrders(10).migrate();
        TableProducer producer = it.producer();
        Load load = it.closeLater(new Load(id -> producer.upsert(order(100 + id, "old shape"))));

        it.snowflake(
                "ALTER TABLE $S.ORDERS ADD COLUMN COUPON VARCHAR; UPDATE $S.ORDERS SET COUPON = 'history' WHERE ID = 1");
        it.awaitDefinition(1);
        producer.upsert(Map.of("ID", 2, "PLACED", order(2, "").get("PLACED"), "NOTE", "new shape", "COUPON", "live"))
                .join();
        load.awaitMore(50);
        int sent = load.stop().size();

        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(10 + sent);
        assertThat(it.clickhouse("SELECT id, coupon FROM $C.orders_current WHERE coupon != '' ORDER BY id"))
                .isEqualTo("1\thistory\n2\tlive");
        assertThat(it.status().counts().deadLetters()).isZero();
    }

    @Test
    @Tag("slow")
    void aRenameThatIsUndoneLosesNothing() {
        it.orders().insertOrders(3).migrate();

        it.snowflake("ALTER TABLE $S.ORDERS RENAME COLUMN NOTE TO REMARK");
        it.producer().upsert(order(3, "meanwhile")).join();
        it.awaitGateReason("has lost the column NOTE in Snowflake, and has the new column REMARK");
        assertThat(it.thaw("init").exits(1).err()).contains("REMARK: {was: NOTE}");

        it.snowflake("ALTER TABLE $S.ORDERS RENAME COLUMN REMARK TO NOTE");
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(4);
        assertThat(it.status().counts().deadLetters()).isZero();
    }

    @Test
    @Tag("slow")
    void aMirrorThatIsReplacedWithOtherTypesIsFollowedOrRebuilt() {
        it.snowflake(
                "CREATE TABLE $S.M (ID NUMBER(9,0), NAME VARCHAR(3), SCORE NUMBER(5,0)); INSERT INTO $S.M VALUES (1, 'a', 10)");
        it.config("tables: [{source: $S.M, target: $C.m, writers: snowflake}]").migrate();

        it.snowflake(
                "CREATE OR REPLACE TABLE $S.M (NAME VARCHAR(20), ID NUMBER(9,0), SCORE NUMBER(5,0)); INSERT INTO $S.M VALUES ('longer', 1, 10)");
        it.awaitInClickHouse("SELECT * FROM $C.m_current", "1\tlonger\t10");

        it.snowflake(
                "CREATE OR REPLACE TABLE $S.M (NAME VARCHAR(20), ID NUMBER(9,0), SCORE NUMBER(5,2)); INSERT INTO $S.M VALUES ('longer', 1, 10.25)");
        it.awaitGateReason("column SCORE went from NUMBER(5,0) to NUMBER(5,2). Run `thaw rebuild`");
        it.rebuild().exits(0);
        assertThat(it.clickhouse("SELECT * FROM $C.m_current")).isEqualTo("1\tlonger\t10.25");
    }

    @Test
    @Tag("slow")
    void aNewColumnBesideASkippedOneWaitsForTheOperator() {
        it.snowflake("CREATE TABLE $S.M (ID NUMBER(9,0), SSN VARCHAR); INSERT INTO $S.M VALUES (1, 'secret')");
        it.config("tables: [{source: $S.M, target: $C.m, writers: snowflake, columns: {SSN: {skip: true}}}]")
                .migrate();

        it.snowflake(
                "ALTER TABLE $S.M ADD COLUMN TAX_ID VARCHAR DEFAULT 'secret too'; INSERT INTO $S.M (ID) VALUES (2)");
        it.awaitGateReason("may be as secret as those that are skipped");
        it.config(
                        "tables: [{source: $S.M, target: $C.m, writers: snowflake, columns: {SSN: {skip: true}, TAX_ID: {skip: true}}}]")
                .init()
                .verifyEqual();

        assertThat(it.clickhouse("SELECT * FROM $C.m_current ORDER BY id")).isEqualTo("1\n2");
    }

    @Test
    @Tag("slow")
    void whereThawMayNotAlterTheTargetStatusHasTheStatement() {
        it.orders().insertOrders(3).init();
        HttpProxy withoutRights = it.closeLater(new HttpProxy(
                it.environment,
                "CLICKHOUSE_URL",
                (request, server) -> request.body().matches("(?s)(ALTER|CREATE) .*")
                        ? new HttpProxy.Response(
                                403,
                                Map.of("X-ClickHouse-Exception-Code", List.of("497")),
                                "Code: 497. DB::Exception: Not enough privileges. (ACCESS_DENIED)".getBytes(UTF_8))
                        : server.apply(request)));
        it.start(withoutRights.environment(), RoleName.BRIDGE).start();
        runAsOwner("CREATE OR REPLACE VIEW");
        it.awaitPhase(Phase.DUAL_WRITE);

        it.snowflake("ALTER TABLE $S.ORDERS ADD COLUMN COUPON VARCHAR DEFAULT 'none'");
        runAsOwner("ADD COLUMN IF NOT EXISTS `coupon`");

        it.verifyEqual();
        assertThat(it.clickhouse("SELECT DISTINCT coupon FROM $C.orders_current"))
                .isEqualTo("none");
    }

    private void runAsOwner(String statement) {
        it.awaitGateReason(statement);
        it.clickhouse(it.status().assessment().next().replaceFirst(".*?to run: ", ""));
    }
}
