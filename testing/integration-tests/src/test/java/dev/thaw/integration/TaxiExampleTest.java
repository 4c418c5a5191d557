package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.config.Environment;
import dev.thaw.queries.sql.Answer;
import dev.thaw.queries.sql.ClickHouseAnswers;
import dev.thaw.queries.sql.SnowflakeAnswers;
import dev.thaw.queries.superset.Dashboard;
import dev.thaw.taxi.Demo;
import dev.thaw.taxi.Narrator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The files of the example as they are, on what the demo leaves behind. */
@Execution(ExecutionMode.SAME_THREAD)
@Tag(RealSnowflake.STAND_IN)
@Tag("slow")
@StartsEarly
class TaxiExampleTest {
    private static final StringWriter STORY = new StringWriter();

    @TempDir
    static Path directory;

    private static Scenario it;

    @BeforeAll
    static void runTheDemo() {
        it = new Scenario(directory);
        PrintWriter out = new PrintWriter(STORY, true);

        try (Demo demo = new Demo(it.environment, new Narrator(out, false, Clock.systemUTC()))) {
            demo.tell(6_000);
        }
    }

    @AfterAll
    static void stopTheRefreshes() throws Exception {
        it.clickhouse("DROP DATABASE IF EXISTS analytics");
        it.close();
    }

    @Test
    void theDemoTellsTheWholeStory() {
        assertThat(STORY.toString())
                .containsSubsequence(
                        "6,000 of 6,000 rows",
                        "http://127.0.0.1:",
                        "Cutover refused",
                        "Shipped 1 row",
                        "Passed: ",
                        "is cut over");
    }

    @Test
    void theExampleSuitePassesAfterTheCutoverToo() {
        JsonNode report =
                it.thaw("compare", example("compare.yaml"), "--json").exits(0).json();

        assertThat(report.findValuesAsText("layer")).containsOnly("raw", "warehouse", "mart");
    }

    @Test
    void allSevenBenchmarkQueriesAgreeAndGetASpeedup() throws IOException {
        Path out = directory.resolve("bench");

        it.thaw("bench", example("bench.yaml"), "--out", out.toString()).exits(0);

        try (Stream<Path> files = Files.list(out)) {
            Path csv = files.findAny().orElseThrow();
            assertThat(csv.getFileName().toString()).matches("benchmark_results_\\d{8}_\\d{6}\\.csv");
            assertThat(Files.readAllLines(csv).stream().skip(1))
                    .hasSize(8)
                    .allMatch(line -> line.matches("(Q[1-7]|TOTAL),.*(,\\d+\\.\\d+){3}"));
        }
    }

    @Test
    void theAnalyticsLayerFollowsANewTripAndItsDeletionByItself() {
        String write =
                "INSERT INTO default.trips_raw (trip_id, pickup_at, pickup_location_id, total_amount_usd, _version, _deleted) SETTINGS insert_allow_materialized_columns = 1"
                        + " VALUES ('%s', '%s', %s, 12.5, %s, %s)";
        // In the future, where no other test looks.
        long pickup = Instant.parse("2037-01-01T00:00:00Z").getEpochSecond();
        String hourly =
                "SELECT zone_id, trips, revenue FROM analytics.agg_hourly_zone_trips WHERE hour_bucket = " + pickup;

        it.clickhouse(write.formatted("new", "2037-01-01 00:10:00", 7, 1, 0));
        assertThat(it.clickhouse("SELECT pickup_zone FROM analytics.fact_trips WHERE trip_id = 'new'"))
                .isEqualTo("Generated zone 7");
        eventually().untilAsserted(() -> assertThat(it.clickhouse(hourly)).isEqualTo("7\t1\t12.5"));

        it.clickhouse(write.formatted("new", "2037-01-01 00:10:00", 999, 2, 0));
        assertThat(dataTests().exits(1).err()).contains("an id that its dimension lacks");

        it.clickhouse(write.formatted("new", "2037-01-01 00:10:00", "NULL", 3, 1));
        it.clickhouse("SYSTEM REFRESH VIEW analytics.mv_hourly_zones");
        eventually().untilAsserted(() -> assertThat(it.clickhouse(hourly)).isEmpty());
        assertThat(dataTests().exits(0).out().lines()).hasSize(7);
    }

    @Test
    void aVariableInAStatementIsAStringThatNoErrorShows() {
        Map<String, String> variables = new HashMap<>(it.environment.variables());
        variables.put("WORD", "hush'\\");
        Environment environment = new Environment(variables);

        assertThat(it.thaw(environment, "", "sql", "clickhouse", "SELECT length(${WORD}), '${WORD}'")
                        .exits(0)
                        .out())
                .isEqualTo("6\t${WORD}\n");
        assertThat(it.thaw(environment, "", "sql", "clickhouse", "SELECT toInt8(${WORD})")
                        .exits(1)
                        .err())
                .contains("Code: ")
                .doesNotContain("hush");
    }

    @Test
    void everyChartsQueryGivesRowsWithTheSameColumnsOnEitherWarehouse() {
        List<Dashboard.Chart> charts = Dashboard.read(Demo.example("dashboards.yaml"), it.environment).stream()
                .flatMap(dashboard -> dashboard.charts().stream())
                .toList();

        assertThat(charts).hasSize(18).filteredOn(chart -> chart.old() != null).hasSize(12);
        try (ClickHouseAnswers clickhouse = new ClickHouseAnswers(new ClickHouse(it.environment, "test"));
                SnowflakeAnswers snowflake = new SnowflakeAnswers(it.environment, "test", Map.of())) {
            // The refreshing views have yet to see the demo's last trips.
            eventually()
                    .untilAsserted(() -> assertThat(it.clickhouse("SELECT count() FROM analytics.mv_live_trip_feed"))
                            .isNotEqualTo("0"));
            for (Dashboard.Chart chart : charts) {
                List<String> columns = columnsOfRows(chart, clickhouse.ask(chart.sql(), Map.of(), name -> false));
                if (chart.old() != null) {
                    assertThat(columnsOfRows(chart, snowflake.ask(chart.old(), Map.of())))
                            .isEqualTo(columns);
                }
            }
        }
    }

    private static List<String> columnsOfRows(Dashboard.Chart chart, Answer answer) {
        assertThat(answer.rows().toList()).as(chart.name()).isNotEmpty();
        return answer.fields().stream()
                .map(field -> field.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    @Test
    void theBundleHasEveryDashboardAndBothConnectionsButNoPassword() throws IOException {
        Map<String, String> variables = new HashMap<>(it.environment.variables());
        variables.put("SNOWFLAKE_ACCOUNT", "example");
        Path file = directory.resolve("taxi.zip");

        it.thaw(
                        new Environment(variables),
                        "",
                        "superset",
                        example("dashboards.yaml"),
                        "--snowflake",
                        "--zip",
                        file.toString())
                .exits(0);

        StringBuilder text = new StringBuilder();
        try (ZipFile zip = new ZipFile(file.toFile())) {
            assertThat(zip.stream().collect(groupingBy(entry -> entry.getName().split("/")[1], counting())))
                    .isEqualTo(Map.of(
                            "metadata.yaml", 1L, "databases", 2L, "datasets", 30L, "charts", 30L, "dashboards", 7L));
            for (ZipEntry entry : zip.stream().toList()) {
                text.append(new String(zip.getInputStream(entry).readAllBytes(), UTF_8));
            }
        }
        assertThat(text)
                .contains("clickhousedb://", variables.get("CLICKHOUSE_URL").replace("http://", "@"), "@example/")
                .doesNotContain(variables.get("CLICKHOUSE_PASSWORD"), variables.get("SNOWFLAKE_PASSWORD"));
    }

    private static Result dataTests() {
        return it.thaw("sql", "clickhouse", "--file", example("analytics-tests.sql"));
    }

    private static String example(String name) {
        return Demo.example(name).toString();
    }
}
