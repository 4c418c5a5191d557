package dev.thaw.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ManyTablesTest extends ScenarioTest {
    /** Composite keys, and tables with no event time or that are only mirrored, are among them. */
    private static final List<String> SHAPES = List.of(
            "key: [A], time: AT_TIME",
            "key: [A, B]",
            "key: [b, a], orderBy: [AT_TIME], partitionBy: toYear(at_time)",
            "key: [A], writers: snowflake");

    @Test
    @Tag("slow")
    void twelveTablesGoTheirOwnWaysInOneRun() {
        it.snowflake(IntStream.range(0, 12)
                .mapToObj(n ->
                        "CREATE TABLE $S.T%s AS SELECT SEQ4() AS A, 'b' AS B, '2024-01-01'::TIMESTAMP_NTZ AS AT_TIME FROM TABLE(GENERATOR(ROWCOUNT => 20))"
                                .formatted(n))
                .collect(joining(";")));
        // Long between checkpoints, so that the commands have to ask for theirs.
        it.interval("1h")
                .config("tables:"
                        + IntStream.range(0, 12)
                                .mapToObj(n -> "\n  - {source: $S.T%1$s, target: $C.t%1$s, %2$s}"
                                        .formatted(n, SHAPES.get(n % SHAPES.size())))
                                .collect(joining()));
        it.migrate().clickhouse("ALTER TABLE $C.t4 RENAME COLUMN b TO stuck");

        write(4, 100);
        it.thaw("cutover", "--yes", "--wait", "2m", "--table", "t0,t1,t2").exits(0);
        List.of(0, 1, 2, 5).forEach(n -> write(n, 100));
        it.snowflake("DELETE FROM $S.T3 WHERE A = 0");
        it.thaw("rollback", "--yes", "--table", "t1").exits(0);

        JsonNode verified = it.thaw("verify", "--json", "--table", "t0,t1,t2,t3,t5,t6,t7,t8,t9,t10,t11")
                .exits(0)
                .json();
        assertThat(verified.findValuesAsText("rows"))
                .containsExactly("21", "21", "21", "19", "21", "20", "20", "20", "20", "20", "20");
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.T0 UNION ALL SELECT COUNT(*) FROM $S.T1 ORDER BY 1"))
                .isEqualTo("20\n21");
        JsonNode tables = it.thaw("status", "--json").exits(0).json().get("tables");
        assertThat(tables)
                .extracting(table -> table.get("phase").asText())
                .startsWith("CUT_OVER", "DUAL_WRITE", "CUT_OVER")
                .filteredOn("DUAL_WRITE"::equals)
                .hasSize(10);
        assertThat(tables.get(4).get("gate").get("reasons").toString()).contains("is paused", "column b is missing");
    }

    private void write(int table, int a) {
        it.producer("$C.t" + table)
                .upsert(Map.of("A", a, "B", "b", "AT_TIME", Instant.EPOCH))
                .join();
    }
}
