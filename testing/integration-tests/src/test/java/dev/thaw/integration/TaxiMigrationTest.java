package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.model.control.Phase;
import dev.thaw.producer.TableProducer;
import dev.thaw.taxi.trips.TripGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaxiMigrationTest extends ScenarioTest {
    private static final String HEADER =
            "VendorID,tpep_pickup_datetime,tpep_dropoff_datetime,passenger_count,trip_distance,RatecodeID,"
                    + "store_and_fwd_flag,PULocationID,DOLocationID,payment_type,fare_amount,extra,mta_tax,tip_amount,tolls_amount,total_amount\n";

    @Test
    void historyAndLiveTripsEndUpOnceInBothWarehouses() throws IOException {
        it.taxi();
        // A load that was cut short is simply repeated.
        String history = trips("2020-07", 3_000);
        it.thaw("produce", "--to", "snowflake", "--file", history, "--count", "1000")
                .exits(0);
        it.thaw("produce", "--to", "snowflake", "--file", history).exits(0);
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.TRIPS_RAW")).isEqualTo("3000");
        it.init().clickhouse("SYSTEM STOP MERGES $C.trips_raw");
        // Some reach Kafka before the first checkpoint, and some after it.
        it.thaw("produce", "--file", trips("2021-09", 200)).exits(0);
        it.start().awaitPhase(Phase.DUAL_WRITE);
        it.thaw("produce", "--file", trips("2021-10", 300)).exits(0);

        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(3_500);
        long cents = IntStream.of(3_000, 200, 300)
                .mapToLong(count -> (long) count * (count - 1) / 2)
                .sum();
        String expected = "3500\t" + cents + "\t350";
        assertThat(
                        it.snowflake(
                                "SELECT COUNT(*), ROUND(SUM(TOTAL_AMOUNT) * 100)::INTEGER, COUNT_IF(VENDOR_ID IS NULL) FROM $S.TRIPS_RAW"))
                .isEqualTo(expected);
        assertThat(
                        it.clickhouse(
                                "SELECT count(), round(sum(total_amount_usd) * 100), countIf(vendor_id IS NULL) FROM $C.trips_raw"))
                .isEqualTo(expected);
        assertThat(it.status().counts().foreignWrites().count()).isZero();
        eventually()
                .untilAsserted(
                        () -> assertThat(it.thaw("status", "--json").table().get("minutes"))
                                .isNotEmpty()
                                .filteredOn(
                                        minute -> minute.get("minute").asText().equals("2021-10-01T00:59:00Z"))
                                .singleElement()
                                .hasToString(
                                        "{\"minute\":\"2021-10-01T00:59:00Z\",\"kafka\":5,\"snowflake\":5,\"clickhouse\":5,\"verdict\":\"equal\"}"));
    }

    @Test
    void aLateTripWrittenStraightToSnowflakeArrivesAndClosesTheGate() {
        it.quietFor("1h").taxi();
        it.thaw("produce", "--to", "snowflake", "--count", "500").exits(0);
        it.migrate();

        String pickup = it.clickhouse("SELECT max(pickup_at) - INTERVAL 2 HOUR FROM $C.trips_raw");
        it.snowflake(
                "INSERT INTO $S.TRIPS_RAW (TRIP_ID, PICKUP_DATETIME, DROPOFF_DATETIME) VALUES ('late', '%1$s', '%1$s')"
                        .formatted(pickup));

        eventually()
                .untilAsserted(
                        () -> assertThat(it.clickhouse("SELECT pickup_at FROM $C.trips_raw WHERE trip_id = 'late'"))
                                .isEqualTo(pickup));
        it.awaitGateReason("(key late)");
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(501);
    }

    @ParameterizedTest
    @CsvSource({
        "DELETE, missing, is missing",
        "UPDATE fare_amount_usd = fare_amount_usd + 0.01, changed, FARE_AMOUNT should be"
    })
    @Tag("slow")
    void oneDamagedRowFailsVerifyAndCutoverUntilItIsRepaired(String damage, String kind, String words) {
        it.taxi()
                .thaw("produce", "--to", "snowflake", "--count", "2000", "--history", "1460d")
                .exits(0);
        it.migrate().awaitOpenGate();
        String trip = it.clickhouse("SELECT min(trip_id) FROM $C.trips_raw");

        it.damage("$C.trips_raw " + damage + " WHERE trip_id = '" + trip + "'");

        assertThat(it.thaw("cutover", "--yes").exits(1).err()).contains(trip, words);
        assertThat(it.thaw("verify").exits(1).out()).contains(trip, words);
        JsonNode verified = it.thaw("verify", "--json").exits(1).table();
        assertThat(verified.get(kind).asLong()).isEqualTo(1);
        assertThat(verified.get("fetchedRows").asLong()).isLessThan(5);
        assertThat(it.status().parity().differentMinutes()).isEqualTo(1);

        assertThat(it.thaw("repair").exits(0).out()).contains("shipped 1 row.");
        it.thaw("cutover", "--yes").exits(0);
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(2_000);
    }

    @Test
    @Tag("slow")
    void aRunningProducerFollowsTheCutoverAndARollbackLosesNothing() {
        it.taxi().migrate().clickhouse("SYSTEM STOP MERGES $C.trips_raw");
        TableProducer producer = it.producer();
        TripGenerator trips = new TripGenerator(1);
        Load load = it.closeLater(new Load(number -> producer.upsert(trips.writtenAt(Instant.now()))));
        load.awaitMore(50);

        assertThat(it.thaw(it.environment, "no\n", "cutover").exits(1).err()).contains("Not confirmed");
        assertThat(it.thaw("cutover", "--dry-run", "--wait", "90s").exits(0).out())
                .contains("Would flip");
        assertThat(it.status().phase()).isEqualTo(Phase.DUAL_WRITE);
        assertThat(it.thaw(it.environment, "cutover\n", "cutover", "--wait", "90s")
                        .exits(0)
                        .out())
                .contains("New rows are landing");
        eventually().until(() -> producer.topic().endsWith(".main"));
        assertOnlyClickHouseGrows(load);

        int beforeRollback = load.sent();
        producer.flush();
        it.thaw("rollback", "--yes").exits(0);
        assertThat(inSnowflake()).isGreaterThanOrEqualTo(beforeRollback);

        it.cutover();
        assertOnlyClickHouseGrows(load);

        List<RecordMetadata> sent = load.stop();
        assertThat(sent.get(0).topic()).endsWith(".dual");
        assertThat(sent.get(sent.size() - 1).topic()).endsWith(".main");
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(sent.size());
        it.thaw("rollback", "--yes").exits(0);
        it.verifyEqual();
        assertThat(inSnowflake()).isEqualTo(sent.size());
        assertThat(inClickHouse()).isEqualTo(sent.size());
    }

    private void assertOnlyClickHouseGrows(Load load) {
        long frozen = inSnowflake();
        int wanted = load.sent() + 150;
        eventually().until(() -> inClickHouse() >= wanted);
        assertThat(inSnowflake()).isEqualTo(frozen);
    }

    private long inSnowflake() {
        return Long.parseLong(it.snowflake("SELECT COUNT(*) FROM $S.TRIPS_RAW"));
    }

    private long inClickHouse() {
        return Long.parseLong(it.clickhouse("SELECT count() FROM $C.trips_raw"));
    }

    /** Trip n costs n cents, and every tenth has no vendor. */
    private String trips(String month, int count) throws IOException {
        String rows = IntStream.range(0, count)
                .mapToObj(n -> String.format(
                        Locale.ROOT,
                        "%s,%2$s-01 00:%3$02d:00,%2$s-01 01:00:00,1,2.5,1,N,140,48,1,13.5,0,0.5,0,0,%4$.2f\n",
                        n % 10 == 0 ? "" : "2",
                        month,
                        n % 60,
                        n / 100.0))
                .collect(joining());
        return Files.writeString(directory.resolve(month + ".csv"), HEADER + rows)
                .toString();
    }
}
