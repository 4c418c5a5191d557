package dev.thaw.taxi.trips;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.thaw.core.ThawException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TripFileTest {
    private static final String YELLOW = """
            VendorID,tpep_pickup_datetime,tpep_dropoff_datetime,passenger_count,trip_distance,RatecodeID,\
            store_and_fwd_flag,PULocationID,DOLocationID,payment_type,fare_amount,extra,mta_tax,tip_amount,tolls_amount,\
            improvement_surcharge,total_amount
            2,2022-03-04 17:05:06,2022-03-04 17:25:00,3,4.25,5,N,61,72,1,18.5,0.75,0.5,2.25,6.55,0.3,28.85
            ,2022-03-05 08:00:00,2022-03-05 08:10:00,,1.5,,,10,11,,-7,0,0,0,0,0,-7
            """;

    @TempDir
    Path directory;

    @Test
    void readsEveryColumnAndKeepsEmptyCellsAsNull() throws IOException {
        List<Map<String, Object>> trips = read(YELLOW);

        assertThat(trips).hasSize(2);
        assertThat(Stream.of(TripField.values()).map(field -> trips.get(0).get(field.name())))
                .containsExactly(
                        2L,
                        Instant.parse("2022-03-04T17:05:06Z"),
                        Instant.parse("2022-03-04T17:25:00Z"),
                        3L,
                        4.25,
                        5L,
                        "N",
                        61L,
                        72L,
                        1L,
                        18.5,
                        0.75,
                        0.5,
                        2.25,
                        6.55,
                        28.85);
        assertThat(trips.get(1)).containsEntry("VENDOR_ID", null).containsEntry("TOTAL_AMOUNT", -7.0);
    }

    static Stream<Named<String>> savedAnotherWay() {
        return Stream.of(
                named("upper case", YELLOW.toUpperCase(Locale.ROOT)),
                named("lower case", YELLOW.toLowerCase(Locale.ROOT)),
                named("a BOM and quotes", "\uFEFF" + YELLOW.replaceAll("[^,\n]+", "\"$0\"")),
                named("CRLF", YELLOW.replace("\n", "\r\n")),
                named("blank lines", "\n \n" + YELLOW.replace("\n", "\n\n,,,\n")),
                named("no last newline", YELLOW.strip()),
                named("spaces", YELLOW.replace(",", " , ")),
                named("semicolons", YELLOW.replace(',', ';')),
                named("decimal commas", YELLOW.replace(',', ';').replace('.', ',')),
                named("a title", "Yellow cabs, March 2022\n\n" + YELLOW),
                named("tabs", YELLOW.replace(',', '\t')),
                named("whole numbers with a point", YELLOW.replace(",61,", ",61.0,")),
                named("the year first, with slashes", YELLOW.replace("2022-03-04", "2022/03/04")),
                named("a line that names the separator", "sep=;\n" + YELLOW.replace(',', ';')),
                named("times from JavaScript", YELLOW.replaceAll(" (\\d\\d:[\\d:]+)", "T$1.000Z")),
                named("times from JDBC", YELLOW.replaceAll(" [\\d:]{8}", "$0.0")),
                named("NA for nothing", YELLOW.replace(",,1.5,,,", ",NA,1.5,NA,NA,")),
                named("\\N for nothing", YELLOW.replace(",,1.5,,,", ",\\N,1.5,\\N,\\N,")),
                named("the city's portal", YELLOW.replace("2022-03-04 17:05:06", "03/04/2022 05:05:06 PM")));
    }

    @ParameterizedTest
    @MethodSource("savedAnotherWay")
    void givesTheSameTripsAndIdsHoweverTheFileWasSaved(String text) throws IOException {
        assertThat(read(text)).isEqualTo(read(YELLOW));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10/3/2021 17:42,10/3/2021 17:50;10/25/2021 17:42,10/25/2021 17:50
            3/10/2021 17:42,3/10/2021 17:50;25/10/2021 17:42,25/10/2021 17:50
            03.10.2021 17:42,03.10.2021 17:50;03.10.2021 23:55,04.10.2021 00:10
            03/10/2021 05:42:00 PM,2021-10-03 17:50:00
            03/10/2021 05:42:00 PM,03/10/2021 05:50:00 PM;13/10/2021 05:42:00 PM,13/10/2021 05:50:00 PM
            10/03/2021 05:42:00 PM,10/03/2021 05:50:00 PM
            """)
    void readsDaysAndMonthsInTheOrderThatTheWholeFileShows(String times) throws IOException {
        assertThat(read(tripsAt(times)).get(0))
                .containsEntry("PICKUP_DATETIME", Instant.parse("2021-10-03T17:42:00Z"))
                .containsEntry("DROPOFF_DATETIME", Instant.parse("2021-10-03T17:50:00Z"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3/10/2021 17:42,3/10/2021 17:50                                           | line 2: '3/10/2021 17:42' is ambiguous
            3/10/2021 5:42 PM,3/10/2021 5:50 PM                                       | line 2: '3/10/2021 5:42 PM' is ambiguous
            10/25/2021 17:42,10/25/2021 17:50;25/10/2021 17:42,25/10/2021 17:50       | line 3: the day comes first here, and the month in line 2
            03/10/2021 05:42:59 PM,10/03/2021 05:50:00 PM                             | line 2: the pickup and the drop-off
            10/25/2021 17:42,10/25/2021 17:50;03/10/2021 05:42:59 PM,2021-10-03 17:50 | line 3: the pickup and the drop-off
            """)
    void refusesAFileThatShowsNoOrderOfDayAndMonthOrBoth(String times, String message) {
        assertThatThrownBy(() -> read(tripsAt(times))).hasMessageContaining(message);
    }

    /** @param times a pickup and a drop-off for each trip, with semicolons between the trips */
    private static String tripsAt(String times) {
        List<String> lines = YELLOW.lines().toList();
        return lines.get(0)
                + Stream.of(times.split(";"))
                        .map(pair -> "\n" + lines.get(1).replace("2022-03-04 17:05:06,2022-03-04 17:25:00", pair))
                        .collect(joining());
    }

    @Test
    void readsGzipAndRefusesOneThatIsCutShort() throws IOException {
        Path file = directory.resolve("trips.CSV.GZ");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(("\uFEFF" + YELLOW).getBytes(UTF_8));
        }
        assertThat(read(file)).isEqualTo(read(YELLOW));

        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 20));
        assertThatThrownBy(() -> read(file)).isInstanceOf(ThawException.class).hasMessageContaining("Cannot read");
    }

    @Test
    void readsGreenCabs() throws IOException {
        assertThat(read("""
                VendorID,lpep_pickup_datetime,Lpep_dropoff_datetime,Store_and_fwd_flag,RateCodeID,PULocationID,DOLocationID,\
                Passenger_count,Trip_distance,Fare_amount,Extra,MTA_tax,Tip_amount,Tolls_amount,Ehail_fee,Total_amount,\
                Payment_type,Trip_type
                2,2022-03-04 17:05:06,2022-03-04 17:25:00,N,5,61,72,3,4.25,18.5,0.75,0.5,2.25,6.55,,28.85,1,1,,
                """)).containsExactly(read(YELLOW).get(0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vendor_name,Trip_Pickup_DateTime,Trip_Dropoff_DateTime,Passenger_Count,Trip_Distance,Start_Lon,Rate_Code,\
            store_and_forward,Payment_Type,Fare_Amt,surcharge,mta_tax,Tip_Amt,Tolls_Amt,Total_Amt | 0,Credit
            vendor_id, pickup_datetime, dropoff_datetime, passenger_count, trip_distance, pickup_longitude, rate_code,\
            store_and_fwd_flag, payment_type, fare_amount, surcharge, mta_tax, tip_amount, tolls_amount, total_amount | N,CRD
            """)
    void readsTheOlderLayoutsWithNoZones(String header, String flagAndPayment) throws IOException {
        Map<String, Object> expected = read(YELLOW).get(0);
        expected.put("PU_LOCATION_ID", null);
        expected.put("DO_LOCATION_ID", null);

        Map<String, Object> trip = read(header + "\nVTS,2022-03-04 17:05:06,2022-03-04 17:25:00,3,4.25,-73.9,5,"
                        + flagAndPayment + ",18.5,0.75,0.5,2.25,6.55,28.85")
                .get(0);

        expected.put("TRIP_ID", trip.get("TRIP_ID"));
        assertThat(trip).isEqualTo(expected);
    }

    @Test
    void givesTwoEqualRowsIdsOfTheirOwn() throws IOException {
        assertThat(read(YELLOW + YELLOW.lines().toList().get(1)))
                .extracting(trip -> trip.get("TRIP_ID"))
                .hasSize(3)
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ,1.5,               | ,far,            | line 5: column trip_distance holds 'far'. It needs a number
            ,1.5,               | ,"1,5",          | line 5: column trip_distance holds '1,5'
            ,61,                | ,61.5,           | line 3: column PULocationID holds '61.5'. It needs a whole number
            ,N,                 | ,maybe,          | line 3: column store_and_fwd_flag holds 'maybe'. It needs Y or N
            17:05:06            | 17:05:06-04:00   | line 3: column tpep_pickup_datetime holds '2022-03-04 17:05:06-04:00'. It needs a time
            2022-03-05 08:10:00 | 2022-02-30 08:10 | line 5: column tpep_dropoff_datetime holds
            ,0.3,               | ,                | line 3: the row has 16 cells, and the header has 17
            28.85               | 28,85            | line 3: the row has 18 cells
            PULocationID        | zone             | line 1: the header has no column for PU_LOCATION_ID
            improvement_        | ``               | line 1: the header has two columns for EXTRA
            """)
    void namesTheLineAndColumnOfAFault(String good, String bad, String message) {
        String text = YELLOW.replace(good, bad).replace("\n", "\r\n\r\n");

        assertThatThrownBy(() -> read(text))
                .isInstanceOf(ThawException.class)
                .hasMessageContaining("trips.csv, " + message);
    }

    @Test
    void saysWhatIsWrongWithAFileThatIsNoTripFile() {
        assertThatThrownBy(() -> read("")).hasMessageContaining("is empty");
        assertThatThrownBy(() -> read("March\n1,2\n")).hasMessageContaining("line 1: this is not the header");
        assertThatThrownBy(() -> read(directory.resolve("none.csv"))).hasMessageContaining("There is no file");
        assertThatThrownBy(() -> read(directory.resolve("trips.parquet"))).hasMessageContaining("Convert it");
        assertThatThrownBy(() -> read(Files.writeString(directory.resolve("wide.csv"), YELLOW, UTF_16)))
                .hasMessageContaining("must be UTF-8");
    }

    private List<Map<String, Object>> read(String text) throws IOException {
        return read(Files.writeString(directory.resolve("trips.csv"), text));
    }

    private static List<Map<String, Object>> read(Path file) {
        List<Map<String, Object>> trips = new ArrayList<>();
        new TripFile(file, Clock.systemUTC()).read(trips::add);
        trips.forEach(trip -> trip.remove("INGESTED_AT"));
        return trips;
    }
}
