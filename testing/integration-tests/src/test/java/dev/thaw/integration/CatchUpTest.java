package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CatchUpTest extends ScenarioTest {
    @Test
    @Tag("slow")
    void aTablePreloadedByPickupTimeGetsExactlyTheTripsThatItLacks() {
        it.taxi()
                .thaw("produce", "--to", "snowflake", "--count", "1200", "--history", "4h")
                .exits(0);
        String copiedAt = it.snowflake(
                "SELECT TO_CHAR(DATEADD(HOUR, -1, MAX(INGESTED_AT)), 'YYYY-MM-DD HH24:MI:SS') FROM $S.TRIPS_RAW");
        long preloaded = preload("INGESTED_AT <= '" + copiedAt + "'");
        String lastPickup = it.clickhouse("SELECT max(pickup_at) FROM $C.trips_raw");
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.TRIPS_RAW WHERE INGESTED_AT > '%s' AND PICKUP_DATETIME <= '%s'"
                        .formatted(copiedAt, lastPickup)))
                .as("trips that were on the road")
                .isNotEqualTo("0");

        assertThat(it.thaw("init").exits(1).err())
                .contains("ReplacingMergeTree(_synced_at)", "fare_amount_usd is Float32", "--adopt");
        assertThat(it.clickhouse("SHOW TABLES FROM $C")).isEqualTo("trips_raw");

        assertThat(it.thaw("init", "--adopt").exits(0).out()).contains("trips_raw_before_thaw");
        it.clickhouse("SYSTEM STOP MERGES $C.trips_raw");
        it.start().awaitPhase(Phase.DUAL_WRITE).verifyEqual();

        assertThat(it.clickhouse("SELECT count(), uniqExact(trip_id), countIf(_version = 0) FROM $C.trips_raw"))
                .isEqualTo("1200\t1200\t" + preloaded);
        assertThat(it.clickhouse("SELECT count() FROM $C.trips_raw_before_thaw"))
                .isEqualTo(Long.toString(preloaded));
    }

    /** Copies trips into a table of narrow types with no NULL, as a hand-written loader does. */
    private long preload(String condition) {
        it.clickhouse("""
                CREATE TABLE $C.trips_raw (trip_id String, vendor_id UInt8, pickup_at DateTime64(3, 'UTC'), dropoff_at DateTime64(3, 'UTC'),
                  passenger_count UInt8, trip_distance_miles Float32, rate_code_id UInt8, store_fwd_flag String, pickup_location_id UInt16,
                  dropoff_location_id UInt16, payment_type_id UInt8, fare_amount_usd Float32, extra_amount_usd Float32, mta_tax_usd Float32,
                  tip_amount_usd Float32, tolls_amount_usd Float32, total_amount_usd Float32, trip_metadata String,
                  ingested_at DateTime64(3, 'UTC'), _synced_at DateTime DEFAULT now())
                ENGINE = ReplacingMergeTree(_synced_at) ORDER BY (pickup_at, trip_id)""");
        String rows = it.snowflake("""
                SELECT TRIP_ID, VENDOR_ID, TO_CHAR(PICKUP_DATETIME, %1$s), TO_CHAR(DROPOFF_DATETIME, %1$s), PASSENGER_COUNT, TRIP_DISTANCE,
                  RATECODE_ID, STORE_FWD_FLAG, PU_LOCATION_ID, DO_LOCATION_ID, PAYMENT_TYPE, FARE_AMOUNT, EXTRA, MTA_TAX, TIP_AMOUNT,
                  TOLLS_AMOUNT, TOTAL_AMOUNT, TO_JSON(TRIP_METADATA), TO_CHAR(INGESTED_AT, %1$s)
                FROM $S.TRIPS_RAW WHERE %2$s""".formatted("'YYYY-MM-DD HH24:MI:SS.FF3'", condition));
        it.clickhouse("INSERT INTO $C.trips_raw (* EXCEPT _synced_at) VALUES "
                + rows.lines()
                        .map(row -> "('" + row.replace("\t", "','") + "')")
                        .collect(joining(",")));
        return rows.lines().count();
    }

    @Test
    void aReplacedTableAndLostHistoryAreCaughtUpByRepair() {
        it.orders().insertOrders(100).migrate().stop(RoleName.BRIDGE).stop(RoleName.SINK_CLICKHOUSE);

        // Turning change tracking off and on ends its history, as Time Travel's limit would.
        it.snowflake("""
                ALTER TABLE $S.ORDERS SET CHANGE_TRACKING = FALSE;
                UPDATE $S.ORDERS SET NOTE = 'unseen' WHERE ID = 5;
                ALTER TABLE $S.ORDERS SET CHANGE_TRACKING = TRUE""");
        it.sendToDual(100L, Instant.EPOCH, "live");
        eventually().until(() -> it.snowflake("SELECT COUNT(*) FROM $S.ORDERS").equals("101"));
        catchUp("history no longer reaches back");
        assertThat(it.clickhouse("SELECT note FROM $C.orders FINAL WHERE id = 5"))
                .isEqualTo("unseen");
        assertThat(it.context().evidence(it.table()).bridge().shippedRows()).isEqualTo(101);

        it.stop(RoleName.BRIDGE).stop(RoleName.SINK_CLICKHOUSE);
        it.sendToDual(101L, Instant.EPOCH, "live");
        eventually().until(() -> it.snowflake("SELECT COUNT(*) FROM $S.ORDERS").equals("102"));
        it.snowflake("""
                CREATE TABLE $S.COPY AS SELECT * FROM $S.ORDERS WHERE ID >= 10;
                CREATE OR REPLACE TABLE $S.ORDERS (ID NUMBER(18,0) NOT NULL, PLACED TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR(100)) CHANGE_TRACKING = TRUE;
                INSERT INTO $S.ORDERS SELECT * FROM $S.COPY""");
        catchUp("was replaced in Snowflake");
        assertThat(it.clickhouse("SELECT count() FROM $C.orders FINAL")).isEqualTo("92");
    }

    /** The repair waits for the sink to store the live record, which keeps its notice up. */
    private void catchUp(String notice) {
        it.start(RoleName.BRIDGE);
        eventually()
                .untilAsserted(() -> assertThat(it.status().details().notes()).anyMatch(note -> note.contains(notice)));
        it.start(RoleName.SINK_CLICKHOUSE).verifyEqual();
    }
}
