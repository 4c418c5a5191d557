package dev.thaw.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.scan.Cursor;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("slow")
class LargeTablesTest extends ScenarioTest {
    private static final int ROWS = 70_000;

    /** The limit is 2,000, which takes the stand-in too long for CI. */
    private static final int COLUMNS = Integer.getInteger("thaw.columns", 500);

    private record Kind(String type, String sql, Object value) {}

    private static final List<Kind> KINDS = List.of(
            new Kind("NUMBER(12,2)", "1.5", 2),
            new Kind("VARCHAR", "'a'", "b"),
            new Kind("FLOAT", "0.1", 0.2),
            new Kind("TIMESTAMP_NTZ", "'2024-01-01'", "2024-01-02T00:00:00"),
            new Kind("VARIANT", "PARSE_JSON('[1]')", "[2]"));

    @Test
    void twoLargeResultsAreReadAtOnceEvenPastTheDriversMemoryLimit() {
        String sql = "SELECT REPEAT(MD5(SEQ8()::VARCHAR), 100) FROM TABLE(GENERATOR(ROWCOUNT => " + ROWS + "))";
        Snowflake one = it.closeLater(new Snowflake(it.environment, "test"));
        Snowflake other = it.closeLater(new Snowflake(it.environment, "test"));
        // The driver counts all results in the JVM against this, so the first result leaves the second no room.
        other.execute("ALTER SESSION SET CLIENT_MEMORY_LIMIT = 64");

        Cursor<Integer> first = one.query(sql, row -> row.getString(1).length());
        Cursor<Integer> second = other.query(sql, row -> row.getString(1).length());

        assertThat(second.toList()).hasSize(ROWS).containsOnly(3_200);
        assertThat(first.toList()).hasSize(ROWS).containsOnly(3_200);
    }

    @Test
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void aWideTableTakesEveryPath() {
        it.snowflake("CREATE TABLE $S.WIDE (ID INTEGER NOT NULL" + columns(i -> name(i) + " " + kind(i).type) + ")"
                + " CHANGE_TRACKING = TRUE");
        insert(1);
        it.config("tables: [{source: $S.WIDE, target: $C.wide, key: [ID]}]");
        it.thaw("check").exits(0);
        it.init().start();
        Scenario.eventually()
                .atMost(Duration.ofMinutes(5))
                .untilAsserted(() ->
                        assertThat(it.clickhouse("SELECT count() FROM $C.wide")).isEqualTo("1"));
        insert(2);
        Map<String, Object> row = new HashMap<>(Map.of("ID", 3));
        IntStream.range(1, COLUMNS).forEach(i -> row.put(name(i), kind(i).value));
        it.producer().upsert(row).join();

        Result verified = it.thaw("verify", "--json", "--wait", "5m").exits(0);

        assertThat(verified.table().get("rows").asLong()).isEqualTo(3);
        assertThat(verified.table().get("fetchedRows").asLong()).isZero();
    }

    private void insert(int id) {
        it.snowflake("INSERT INTO $S.WIDE SELECT " + id + columns(i -> kind(i).sql));
    }

    private static String columns(IntFunction<String> part) {
        return IntStream.range(1, COLUMNS).mapToObj(i -> ", " + part.apply(i)).collect(joining());
    }

    private static String name(int column) {
        return "MEASUREMENT_NUMBER_" + column;
    }

    private static Kind kind(int column) {
        return KINDS.get(column % KINDS.size());
    }
}
