package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.snowflake.ChangeTracking;
import dev.thaw.snowflake.Snowflake;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables of which Snowflake does not list the changes. */
class RefusedChangesTest extends ScenarioTest {
    private static final String NOTES = "SELECT note FROM $C.orders FINAL ORDER BY id";

    @ParameterizedTest
    @ValueSource(strings = {"key: [ID]", "key: [ID], columns: {PLACE: {skip: true}}", "orderBy: [ID]"})
    void aTableWithShapesIsComparedWithItsOwnPast(String settings) {
        it.snowflake("""
                CREATE TABLE $S.T (ID INTEGER NOT NULL, NOTE VARCHAR, PLACE GEOGRAPHY);
                INSERT INTO $S.T SELECT column1, 'old', TO_GEOGRAPHY('POINT(1 2)') FROM VALUES (1), (2), (3)""");
        Table table = it.config("tables: [{source: $S.T, target: $C.t, writers: snowflake, " + settings + "}]")
                .init()
                .table();
        Snowflake session = it.closeLater(new Snowflake(it.environment, "test"));
        Instant before = session.now();
        it.snowflake("""
                UPDATE $S.T SET NOTE = 'new' WHERE ID = 1; DELETE FROM $S.T WHERE ID = 2;
                INSERT INTO $S.T SELECT 4, 'new', NULL""");
        int id = table.columns().indexOf(table.sourceColumns().get(0));

        assertThat(new ChangeTracking(session, table, null)
                        .changes(before, session.now())
                        .toList())
                .map(delta -> (delta.deleted() ? "-" : "+") + delta.row().get(id) + " "
                        + delta.row().get(id + 1))
                .containsExactlyInAnyOrder("-1 old", "+1 new", "-2 old", "+4 new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"snowflake", "kafka"})
    @Tag("slow")
    void nullsThatWereFilledBeforeANotNullArrive(String writers) {
        it.orders().insertOrders(2).snowflake("UPDATE $S.ORDERS SET NOTE = NULL WHERE ID = 0");
        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], writers: " + writers + "}]");
        it.migrate().stop(RoleName.BRIDGE);

        it.snowflake(
                "UPDATE $S.ORDERS SET NOTE = 'filled' WHERE NOTE IS NULL; ALTER TABLE $S.ORDERS ALTER COLUMN NOTE SET NOT NULL");
        it.start(RoleName.BRIDGE);
        if (writers.equals("kafka")) {
            it.rebuild().exits(0);
        }

        it.awaitInClickHouse(NOTES, "filled\nold");
    }
}
