package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.model.control.Phase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CompareTest extends ScenarioTest {
    @Test
    void everyClassOfDifferenceIsCountedAndTheFirstWrongLayerIsNamed() throws IOException {
        String suite = suite("""
                checks:
                  - {name: late, layer: mart, old: SELECT 1 AS N, new: SELECT 2 AS n}
                  - name: classes
                    layer: warehouse
                    key: [ID]
                    tolerance: {amount: {absolute: 0.01}}
                    old: |
                      SELECT column1 AS ID, column2 AS AMOUNT, column3 AS NOTE FROM VALUES
                      (1, 1.00, 'same'), (2, 1.00, 'up'), (3, 1.00, 'down'), (4, 1.00, 'far'), (5, 1.00, NULL),
                      (6, 1.00, 'lost'), (7, 1.00, 'doubled'), (9, 1.00, 'a|b @team')
                    new: |
                      SELECT * FROM values('id Int32, amount Float64, note String',
                      (1, 1, 'same'), (2, 1.01, 'up'), (3, 0.99, 'down'), (4, 1.02, 'far'), (5, 1, ''),
                      (7, 1, 'doubled'), (7, 1, 'doubled'), (8, 1, 'extra'), (9, 1, '\\x1B[2J<b>'))
                  - {name: early, layer: raw, old: SELECT 1 AS N, new: SELECT 1 AS n}
                """);

        JsonNode report = it.thaw("compare", suite, "--json").exits(1).json();
        assertThat(report.get("firstWrongLayer").asText()).isEqualTo("warehouse");
        JsonNode rows = report.at("/checks/1/rows");
        assertThat(Stream.of("both", "rounding", "changed", "onlyOld", "onlyNew")
                        .map(count -> rows.get(count).asInt()))
                .containsExactly(2, 2, 3, 1, 2);
        assertThat(rows.at("/percent/changed").asDouble()).isEqualTo(30);
        assertThat(rows.get("changedColumns")).hasToString("{\"amount\":1,\"note\":2}");
        assertThat(it.thaw("compare", suite).exits(1).out())
                .contains("changed at id=4: amount was 1 and is 1.02", "note was NULL and is ''", "only old at id=6")
                .doesNotContain("\033");
        assertThat(it.thaw("compare", suite, "--markdown").exits(1).out())
                .contains("| warehouse | classes | different | 2 (20.00%) |", "a\\|b @&#8203;team", "\\<b\\>");
    }

    @Test
    void eachWarehousesSpellingOfAValueIsEqualAndItsNeighbourIsNot() throws IOException {
        List<String> values = List.of(
                "22777.10::NUMBER(12,2) | toDecimal64('22777.1', 2) | toDecimal64('22777.11', 2)",
                "0.1::FLOAT + 0.2::FLOAT | 0.1 + 0.2 | 0.3",
                "'NaN'::FLOAT | nan | inf",
                "99999999999999999999 | toInt128('99999999999999999999') | toInt128('99999999999999999998')",
                "TRUE | 1 = 1 | false",
                "'2024-01-01 05:30:00.000000001 +05:30'::TIMESTAMP_TZ | toDateTime64('2024-01-01 09:00:00.000000001', 9,"
                        + " 'Asia/Tokyo') | toDateTime64('2024-01-01 00:00:00', 9, 'UTC')",
                "'2024-03-01'::TIMESTAMP_NTZ | toDate('2024-03-01') | toDate('2024-02-29')",
                "'1901-03-01'::DATE | toDate32('1901-03-01') | toDate32('1901-02-28')",
                "'01:02:03.5'::TIME | '01:02:03.500000000' | '01:02:03'",
                "PARSE_JSON('{\"b\": [1.10], \"a\": \"é\"}') | '{\"b\":[1.1], \"a\":\"é\"}' | '{\"a\":\"é\"}'",
                "PARSE_JSON('null') | 'null' | NULL",
                "ARRAY_CONSTRUCT('é', 'b') | ['é', 'b'] | ['b', 'é']",
                "TO_BINARY('ff00e280a8', 'HEX') | unhex('ff00e280a8') | unhex('fe00e280a8')",
                "PARSE_JSON('{\"a\": \"2024-01-02\", \"b\": [1.5]}') | CAST(('2024-01-02', [1.5]) AS Tuple(a Date, b Array(Float32))) | map('a', '2024-01-02')",
                "'2024-01-01 18:00:00'::TIMESTAMP_NTZ | toDateTime('2024-01-02 03:00:00', 'Asia/Tokyo') | toDateTime('2024-01-01 18:00:00', 'Asia/Tokyo')",
                "'007' | '007' | 7",
                "'\\\\N' | '\\\\N' | NULL");
        StringBuilder checks = new StringBuilder("checks:\n");
        for (int i = 0; i < values.size() * 2; i++) {
            String[] sides = values.get(i / 2).split(" \\| ");
            checks.append("  - name: c%s\n    old: |\n      SELECT %s AS V\n    new: |\n      SELECT %s AS v\n"
                    .formatted(i, sides[0], sides[1 + i % 2]));
        }

        JsonNode report =
                it.thaw("compare", suite(checks.toString()), "--json").exits(1).json();

        for (int i = 0; i < values.size() * 2; i++) {
            JsonNode check = report.get("checks").get(i);
            assertThat(check.get("verdict").asText())
                    .as("%s: %s", values.get(i / 2), check)
                    .isEqualTo(i % 2 == 0 ? "equal" : "different");
        }
    }

    @Test
    void everyCombinationOfParametersIsBoundAsAValue() throws IOException {
        String suite = suite("""
                parameters: {n: {query: "SELECT * FROM VALUES (1), (2)"}}
                checks:
                  - name: echo
                    parameters: {text: ["x' OR '1'='1", "a\\\\b\\tc\\nd", "{n} ? é", "\\\\N"]}
                    old: SELECT {text} AS T, LENGTH({text}) + {n} AS L, '{n}' AS KEPT
                    new: SELECT {text:String} AS t, lengthUTF8({text:String}) + {n:Int8} AS l, '{n}' AS kept
                """);

        assertThat(it.thaw("compare", suite).exits(0).out())
                .contains("Passed: 8 equal.", "echo (text=x' OR '1'='1, n=2)");
    }

    /** The stand-in's user is in Los Angeles, as Snowflake's is by default. */
    @Test
    void theOldSideAnswersAsItsUsersSeeIt() throws IOException {
        String checks = """
                parameters: {at: {query: "SELECT '2024-03-02 03:00:00 +00:00'::TIMESTAMP_LTZ"}}
                checks:
                  - name: the day in UTC
                    old: SELECT {at}::TIMESTAMP_LTZ::DATE AS V
                    new: SELECT toDate({at:DateTime64(9)}) AS v
                  - name: the day in Los Angeles
                    old: SELECT {at}::TIMESTAMP_LTZ::DATE AS V
                    new: SELECT toDate({at:DateTime64(9)}, 'America/Los_Angeles') AS v
                  - name: JSON as text
                    old: SELECT TO_JSON(ARRAY_CONSTRUCT(NULL)) AS V
                    new: SELECT '[null]' AS v
                  - name: values, whatever their formats
                    old: |
                      SELECT {at}::TIMESTAMP_LTZ AS A, '2024-03-01'::DATE AS D, '01:02:03.000000004'::TIME AS T,
                             '2024-03-10 02:30:00'::TIMESTAMP_NTZ AS N, ARRAY_CONSTRUCT(NULL, 'undefined') AS J
                    new: |
                      SELECT {at:DateTime64(9)} AS a, toDate('2024-03-01') AS d, '01:02:03.000000004' AS t,
                             toDateTime('2024-03-10 02:30:00', 'UTC') AS n, [NULL, 'undefined'] AS j
                      SETTINGS session_timezone = 'Asia/Tokyo'
                """;
        JsonNode asTheUser =
                it.thaw("compare", suite(checks), "--json").exits(1).json();
        assertThat(asTheUser.findValuesAsText("verdict")).containsExactly("different", "equal", "different", "equal");
        assertThat(asTheUser.get("timezone").asText()).isEqualTo("America/Los_Angeles");

        String settings = """
                timezone: UTC
                session: {STRICT_JSON_OUTPUT: true, DATE_OUTPUT_FORMAT: DD/MM/YYYY, TIME_OUTPUT_FORMAT: "HH24:MI"}
                """;
        assertThat(it.thaw("compare", suite(settings + checks), "--json").json().findValuesAsText("verdict"))
                .containsExactly("equal", "different", "equal", "equal");

        String day = "SELECT '2024-03-02 03:00:00 +00:00'::TIMESTAMP_LTZ::DATE";
        assertThat(it.thaw("sql", "snowflake", "--as-user", day).out()).contains("2024-03-01");
        assertThat(it.snowflake(day)).isEqualTo("2024-03-02");
    }

    @Test
    void longValuesAreShownWhereTheyDiffer() throws IOException {
        String suite = suite("""
                checks:
                  - name: notes
                    key: [id]
                    old: SELECT 1 AS ID, REPEAT('x', 299) || 'A' AS NOTE
                    new: SELECT 1 AS id, repeat('x', 299) || 'B' AS note
                """);

        assertThat(it.thaw("compare", suite).exits(1).out()).contains("xA'", "xB'");
    }

    @Test
    void twoEmptyAnswersAreNoPass() throws IOException {
        String check = """
                checks:
                  - name: some
                    allowEmpty: %s
                    parameters: {n: %s}
                    old: SELECT 1 AS N WHERE {n} = 1
                    new: SELECT 1 AS n WHERE {n:Int8} = 1
                """;

        assertThat(it.thaw("compare", suite(check.formatted(false, "[1, 2]")))
                        .exits(1)
                        .out())
                .contains("Not passed: 1 equal, 1 empty.");
        it.thaw("compare", suite(check.formatted(true, "[1, 2]"))).exits(0);
        it.thaw("compare", suite(check.formatted(true, "[2, 3]"))).exits(1);
    }

    @Test
    void aCapturedFileStandsForTheOldSide() throws IOException {
        Files.writeString(
                directory.resolve("old-1.csv"),
                "ID,At,note,took\n1,2024-01-01 09:00:00.000 +0900,\"\",5\n2,2024-01-01,,6\n");
        Files.writeString(
                directory.resolve("old-1.jsonl"), "{\"id\":1.0,\"at\":\"2024-01-01T00:00Z\",\"note\":\"\"}\n");
        String sql =
                "SELECT number + {n:Int8} AS id, toDateTime('2024-01-01') AS at, if(id = 1, '', NULL) AS note FROM numbers(2)";
        String suite = suite("""
                parameters: {n: 1}
                checks:
                  - {name: csv, oldFile: "old-{n}.csv", ignore: [took], new: "%1$s"}
                  - {name: json, oldFile: "old-{n}.jsonl", new: "%1$s"}
                """.formatted(sql));

        JsonNode checks = it.thaw("compare", suite, "--json").exits(1).json().get("checks");

        assertThat(checks.at("/0/verdict").asText()).isEqualTo("equal");
        assertThat(checks.at("/1/rows/both").asInt()).isEqualTo(1);
        assertThat(checks.at("/1/rows/onlyNew").asInt()).isEqualTo(1);
    }

    @Test
    void aCheckThatCannotBeMadeSaysWhyAndTheOthersStillRun() throws IOException {
        String suite = suite("""
                checks:
                  - {name: good, old: SELECT 1 AS N, new: SELECT 1 AS n}
                  - {name: columns, old: "SELECT 1 AS N, 2 AS M", new: SELECT 1 AS n}
                  - {name: key, key: [id], old: SELECT 1 AS N, new: SELECT 1 AS n}
                  - {name: table, old: SELECT 1 AS N, new: SELECT n FROM $C.nowhere}
                  - {name: format, old: SELECT 1 AS N, new: SELECT 1 AS n FORMAT CSV}
                """);

        assertThat(it.thaw("compare", suite).exits(2).out())
                .contains(
                        "1 equal, 4 failed",
                        "The new side has no column m",
                        "`key` names id",
                        "nowhere",
                        "Take any FORMAT");
    }

    @Test
    void benchGivesNoSpeedupForAWrongAnswer() throws IOException {
        String suite = suite("""
                checks:
                  - {name: right, description: "=1+1", old: SELECT 1 AS N, new: SELECT 1 AS n}
                  - {name: wrong, old: SELECT 1 AS N, new: SELECT 2 AS n}
                """);
        Path out = directory.resolve("out");

        assertThat(it.thaw("bench", suite, "--out", out.toString()).exits(1).out())
                .contains("only new: n=2");

        try (Stream<Path> files = Files.list(out)) {
            assertThat(Files.readString(files.findAny().orElseThrow()).replaceAll("\\d+\\.\\d+", "#"))
                    .isEqualTo("""
                            query,description,snowflake_ms,clickhouse_ms,speedup
                            right,'=1+1,#,#,#
                            wrong,,#,#,
                            TOTAL,,#,#,
                            """);
        }
    }

    @Test
    void aSuiteInTheGateHoldsUpTheCutoverUntilItPasses() throws IOException {
        String check =
                "checks: [{name: total, old: SELECT COUNT(*) AS N FROM $S.ORDERS, new: SELECT %s AS n FROM $C.orders}]";
        it.orders().insertOrders(10);
        Files.writeString(
                it.configFile, Files.readString(it.configFile).replace("gate: {", "gate: {suites: [suite.yaml], "));
        suite(check.formatted("max(id)"));
        it.migrate();

        assertThat(it.thaw("cutover", "--yes", "--wait", "90s").exits(1).err())
                .contains("suite.yaml", "total: only old: n=10");
        assertThat(it.status().phase()).isEqualTo(Phase.DUAL_WRITE);

        suite(check.formatted("count()"));
        assertThat(it.thaw("cutover", "--yes", "--wait", "90s", "--json")
                        .exits(0)
                        .out())
                .contains("The suite suite.yaml was run. Passed: 1 equal.");
    }

    private String suite(String yaml) throws IOException {
        return Files.writeString(directory.resolve("suite.yaml"), it.expand(yaml))
                .toString();
    }
}
