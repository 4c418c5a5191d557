package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Views and dynamic tables as sources, and tables that a job replaces. */
class ViewSourcesTest extends ScenarioTest {
    private static String mirror(String name, String settings) {
        return "\n  - {source: $S.%s, target: $C.%s, writers: snowflake%s}"
                .formatted(name, name.toLowerCase(Locale.ROOT), settings);
    }

    @Test
    void eachKindIsMirroredInTheWayThatSnowflakeAllows() {
        it.orders().insertOrders(4).snowflake("""
                CREATE VIEW $S.LATER AS SELECT ID, NOTE, TO_TIMESTAMP_LTZ(ID)::DATE AS DAY, ARRAY_CONSTRUCT(NULL) AS A FROM ORDERS WHERE ID > 1;
                CREATE SECURE VIEW $S.TOTALS (NOTE, N) AS SELECT NOTE, COUNT(*) FROM ORDERS GROUP BY NOTE;
                CREATE DYNAMIC TABLE $S.QUICK TARGET_LAG = '1 minute' WAREHOUSE = SANDBOX_WH AS SELECT ID FROM $S.ORDERS;
                CREATE DYNAMIC TABLE $S.WHOLE TARGET_LAG = '1 minute' WAREHOUSE = SANDBOX_WH REFRESH_MODE = FULL AS SELECT MAX(ID) AS ID FROM $S.ORDERS""");
        it.config("tables:" + mirror("LATER", ", key: [ID]") + mirror("TOTALS", "") + mirror("QUICK", "")
                + mirror("WHOLE", ", interval: 1h"));
        it.thaw("check").exits(0);

        List<String> compared = it.thaw("init")
                .exits(0)
                .out()
                .lines()
                .filter(line -> line.contains("is compared every"))
                .toList();
        assertThat(compared)
                .satisfiesExactly(
                        line -> assertThat(line).contains("TOTALS", "every 1s"),
                        line -> assertThat(line).contains("WHOLE", "every 1h"));
        it.start().awaitPhase(Phase.DUAL_WRITE).snowflake("""
                DELETE FROM $S.ORDERS WHERE ID = 3; UPDATE $S.ORDERS SET NOTE = 'new' WHERE ID = 2;
                ALTER DYNAMIC TABLE $S.QUICK REFRESH; ALTER DYNAMIC TABLE $S.WHOLE REFRESH""");

        // The stand-in's user is in Los Angeles.
        it.awaitInClickHouse("SELECT * FROM $C.later_current", "2\tnew\t1969-12-31\t[null]");
        it.awaitInClickHouse("SELECT * FROM $C.totals_current ORDER BY note", "new\t1\nold\t2");
        it.awaitInClickHouse("SELECT count() FROM $C.quick_current", "3");
        it.thaw("verify", "--wait", "90s").exits(0);
        assertThat(it.clickhouse("SELECT * FROM $C.whole_current")).isEqualTo("2");
    }

    @Test
    void aTableThatIsReplacedOrSwappedKeepsWorkingAndSoDoesAViewOfIt() {
        it.snowflake("""
                CREATE TABLE $S.STAGED CHANGE_TRACKING = TRUE AS SELECT 'swapped' AS NOTE;
                CREATE TABLE $S.MODEL AS SELECT 'first__' AS NOTE;
                CREATE VIEW $S.OUTER_VIEW AS SELECT * FROM MODEL""");
        it.config("tables:" + mirror("MODEL", "") + mirror("OUTER_VIEW", "")).migrate();
        String both = "SELECT note FROM $C.model_current UNION ALL SELECT note FROM $C.outer_view_current";
        it.awaitInClickHouse(both, "first__\nfirst__");

        it.snowflake("ALTER TABLE $S.MODEL SWAP WITH $S.STAGED");
        it.awaitInClickHouse(both, "swapped\nswapped");
        it.snowflake("CREATE OR REPLACE TRANSIENT TABLE $S.MODEL AS SELECT 'rebuilt' AS NOTE");
        it.awaitInClickHouse(both, "rebuilt\nrebuilt");
        it.snowflake("UPDATE $S.MODEL SET NOTE = 'updated'");
        it.awaitInClickHouse(both, "updated\nupdated");

        it.thaw("verify", "--wait", "90s").exits(0);
        assertThat(it.thaw("init", "--print").exits(0).out())
                .contains(
                        "GRANT SELECT ON FUTURE TABLES IN SCHEMA",
                        "GRANT SELECT ON FUTURE VIEWS IN SCHEMA",
                        "GRANT SELECT ON VIEW");
    }

    @Test
    void aViewThatDependsOnTheClockIsComparedThoughNoTableChanges() {
        it.snowflake(
                "CREATE TABLE $S.OFFERS (UNTIL TIMESTAMP_LTZ); CREATE VIEW $S.OPEN AS SELECT * FROM OFFERS WHERE UNTIL > CURRENT_TIMESTAMP()");
        it.config("tables:" + mirror("OPEN", "")).migrate();

        it.snowflake("INSERT INTO $S.OFFERS SELECT DATEADD(SECOND, 8, CURRENT_TIMESTAMP())");

        it.awaitInClickHouse("SELECT (SELECT count() FROM $C.open) > 0, (SELECT count() FROM $C.open_current)", "1\t0");
    }

    @Test
    void aViewIsRefusedIfProducersAreToWriteItOrAPolicyLiesUnderIt() {
        it.orders().snowflake("""
                CREATE VIEW $S.NOTES AS SELECT NOTE FROM ORDERS;
                CREATE MASKING POLICY $S.STARS AS (V STRING) RETURNS STRING -> '***';
                ALTER TABLE $S.ORDERS MODIFY COLUMN NOTE SET MASKING POLICY $S.STARS""");

        Result written = it.config("tables: [{source: $S.NOTES, target: $C.notes}]")
                .thaw("init")
                .exits(2);
        Result masked = it.config("tables:" + mirror("NOTES", "")).thaw("init").exits(1);

        assertThat(written.err() + written.out()).contains("is a VIEW, which no producer can write");
        assertThat(masked.err() + masked.out()).contains("The policy STARS");
    }
}
