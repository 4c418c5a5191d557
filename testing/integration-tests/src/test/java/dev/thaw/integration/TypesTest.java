package dev.thaw.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.model.table.Identifiers;
import dev.thaw.producer.TableProducer;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The JVM runs in Asia/Tokyo with a Turkish locale: see the root pom. */
class TypesTest extends ScenarioTest {
    /** A value as Snowflake's SQL spells it, as a producer gives it, and as ClickHouse must print it. */
    private record Value(String sql, Object java, String printed) {}

    private record Kind(String name, String type, List<Value> values) {
        Value in(int row) {
            String none = type.startsWith("VECTOR") ? "[]" : type.startsWith("TIMESTAMP_TZ") ? "\\N\t\\N" : "\\N";
            return row < values.size() ? values.get(row) : new Value("NULL", null, none);
        }
    }

    private static final String NINES = "9".repeat(38);
    private static final int ROWS = 7;
    private static final List<Kind> KINDS = List.of(
            numbers("BIG", "NUMBER(38,0)", NINES, "-" + NINES, "0"),
            numbers("LONG", "NUMBER(18,0)", NINES.substring(20), "-" + NINES.substring(20)),
            numbers("tiny Fraction", "NUMBER(38,37)", "9." + NINES.substring(1), "-0." + "0".repeat(36) + "1"),
            kind(
                    "select",
                    "FLOAT",
                    new Value("'NaN'::FLOAT", Double.NaN, "nan"),
                    new Value("'inf'::FLOAT", Double.POSITIVE_INFINITY, "inf"),
                    new Value("'-inf'::FLOAT", Double.NEGATIVE_INFINITY, "-inf"),
                    new Value("'1.7976931348623157e308'::FLOAT", Double.MAX_VALUE, "1.7976931348623157e308"),
                    new Value("'4.9e-324'::FLOAT", Double.MIN_VALUE, "5e-324")),
            kind(
                    "İSİM 名前",
                    "VARCHAR",
                    new Value("''", "", ""),
                    new Value("'it''s \\\\ ı😀\\t\\n'", "it's \\ ı😀\t\n", "it\\'s \\\\ ı😀\\t\\n"),
                    new Value("REPEAT('x', 100000)", "x".repeat(100_000), "x".repeat(100_000))),
            kind(
                    "a\"b`c",
                    "BINARY",
                    new Value("TO_BINARY('', 'HEX')", new byte[0], ""),
                    new Value("TO_BINARY('00FF', 'HEX')", new byte[] {0, -1}, "00FF")),
            kind("FLAG", "BOOLEAN", new Value("TRUE", true, "true"), new Value("FALSE", false, "false")),
            kind(
                    "DAY",
                    "DATE",
                    time("DATE", "0001-01-01", "0001-01-01 00:00:00"),
                    time("DATE", "9999-12-31", "9999-12-31 00:00:00"),
                    time("DATE", "1582-10-10", "1582-10-10 00:00:00")),
            kind("CLOCK", "TIME(9)", time("TIME", "00:00:00.000000000"), time("TIME", "23:59:59.999999999")),
            kind(
                    "WIDE",
                    "TIMESTAMP_NTZ(9)",
                    time("TIMESTAMP_NTZ", "0001-01-01 00:00:00.000000001"),
                    time("TIMESTAMP_NTZ", "9999-12-31 23:59:59.999999999")),
            kind(
                    "NTZ",
                    "TIMESTAMP_NTZ(9)",
                    time("TIMESTAMP_NTZ", "1969-12-31 23:59:59.999999999"),
                    time("TIMESTAMP_NTZ", "2024-03-10 02:30:00.000000000"),
                    time("TIMESTAMP_NTZ", "1900-01-01 00:00:00.000000000")),
            kind(
                    "LTZ",
                    "TIMESTAMP_LTZ(9)",
                    time("TIMESTAMP_LTZ", "2024-11-03 01:30:00.123456789-08:00", "2024-11-03 09:30:00.123456789")),
            kind(
                    "TZ",
                    "TIMESTAMP_TZ(9)",
                    time("TIMESTAMP_TZ", "2262-01-01 00:00:00.000000001+14:00", "2261-12-31 10:00:00.000000001\t840"),
                    time("TIMESTAMP_TZ", "2024-01-01 00:00:00.000000000-03:30", "2024-01-01 03:30:00.000000000\t-210")),
            kind(
                    "GUID",
                    "UUID",
                    time("UUID", "C73D9175-0a1d-48c6-8d30-df165461328b", "c73d9175-0a1d-48c6-8d30-df165461328b"),
                    time("UUID", "00000000-0000-0000-0000-000000000000")),
            kind(
                    "EMBEDDING",
                    "VECTOR(FLOAT, 3)",
                    new Value("[1.1, 2.2, 3]::VECTOR(FLOAT, 3)", new float[] {1.1f, 2.2f, 3}, "[1.1,2.2,3]"),
                    new Value(
                            "PARSE_JSON('[3.4028235e38, -1.4e-45, 0]')::VECTOR(FLOAT, 3)",
                            List.of(Float.MAX_VALUE, -Float.MIN_VALUE, 0f),
                            "[3.4028235e38,-1e-45,0]")),
            kind(
                    "COUNTS",
                    "VECTOR(INT, 2)",
                    new Value(
                            "[-2147483648, 2147483647]::VECTOR(INT, 2)",
                            "[-2147483648, 2147483647]",
                            "[-2147483648,2147483647]")),
            kind(
                    "PLACE",
                    "GEOGRAPHY",
                    shape("TO_GEOGRAPHY('POINT(-122.35 37.55)')", "01010000006666666666965EC06666666666C64240")),
            kind(
                    "DRAWING",
                    "GEOMETRY",
                    shape(
                            "TO_GEOMETRY('SRID=0;LINESTRING(0.75 0.75, -10 20)')",
                            "01020000200000000002000000000000000000E83F000000000000E83F00000000000024C00000000000003440")),
            kind("LIST", "ARRAY(NUMBER(38,0) NOT NULL)", json("ARRAY(NUMBER(38,0) NOT NULL)", "[1," + NINES + "]")),
            kind(
                    "RECORD",
                    "OBJECT(day DATE, \"a b\" ARRAY(VARCHAR))",
                    json("OBJECT(day DATE, \"a b\" ARRAY(VARCHAR))", "{\"a b\":[\"x\",null],\"day\":\"2024-02-29\"}")),
            kind("LOOKUP", "MAP(NUMBER, BOOLEAN)", json("MAP(NUMBER, BOOLEAN)", "{\"1\":true,\"2\":null}")),
            kind(
                    "ANY",
                    "VARIANT",
                    json("VARIANT", "null"),
                    json("VARIANT", "\"text\""),
                    json("VARIANT", NINES),
                    json("VARIANT", "{\"a.b\":null,\"e\":{},\"ü\":[1.5]}")),
            kind("OBJ", "OBJECT", json("OBJECT", "{}")),
            kind("ARR", "ARRAY", json("ARRAY", "[]"), json("ARRAY", "[null,[true]]")));

    @Test
    void everyTypeAtItsExtremesTakesEveryPathUnchanged() {
        takeEveryPath(it, "");
    }

    /** @param settings more of them for the table, each after a comma */
    static void takeEveryPath(Scenario it, String settings) {
        String source = "$S.\"Tüm \"\"Types\"\"\"";
        it.snowflake("CREATE TABLE " + source + " (ID INTEGER NOT NULL"
                + KINDS.stream()
                        .map(kind -> ", " + Identifiers.quote(kind.name) + " " + kind.type)
                        .collect(joining()) + ")");
        insert(it, source, 0);
        it.config("tables: [{source: '" + source + "', target: $C.tüm types, key: [ID], time: NTZ" + settings + "}]")
                .migrate();
        insert(it, source, 10);
        TableProducer producer = it.producer();
        for (int row = 0; row < ROWS; row++) {
            Map<String, Object> values = new HashMap<>(Map.of("ID", 20 + row));
            for (Kind kind : KINDS) {
                values.put(kind.name, kind.in(row).java);
            }
            producer.upsert(values).join();
        }

        JsonNode verified = it.verifyEqual();

        assertThat(verified.get("rows").asLong()).isEqualTo(3 * ROWS);
        assertThat(verified.get("fetchedRows").asLong())
                .as("rows whose fingerprints differed")
                .isZero();
        assertThat(it.status().counts().foreignWrites().count())
                .as("writes that were not known for echoes")
                .isEqualTo(ROWS);
        List<String> stored = it.clickhouse(
                        "SELECT * EXCEPT (id) REPLACE (hex(place) AS place, hex(drawing) AS drawing, hex(`a\"b\\`c`) AS `a\"b\\`c`) FROM $C.`tüm types_current` ORDER BY id")
                .lines()
                .toList();
        assertThat(stored)
                .containsExactlyElementsOf(IntStream.range(0, 3 * ROWS)
                        .mapToObj(row -> KINDS.stream()
                                .map(kind -> kind.in(row % ROWS).printed)
                                .collect(joining("\t")))
                        .toList());
    }

    private static void insert(Scenario it, String table, int firstId) {
        it.snowflake("INSERT INTO " + table + " "
                + IntStream.range(0, ROWS)
                        .mapToObj(row -> "SELECT " + (firstId + row)
                                + KINDS.stream()
                                        .map(kind -> ", " + kind.in(row).sql)
                                        .collect(joining()))
                        .collect(joining("; INSERT INTO " + table + " ")));
    }

    private static Kind kind(String name, String type, Value... values) {
        return new Kind(name, type, List.of(values));
    }

    private static Kind numbers(String name, String type, String... texts) {
        return new Kind(
                name,
                type,
                Stream.of(texts)
                        .map(text -> new Value("'" + text + "'::" + type, new BigDecimal(text), text))
                        .toList());
    }

    private static Value time(String type, String text) {
        return time(type, text, text);
    }

    private static Value time(String type, String text, String printed) {
        return new Value("'" + text + "'::" + type, text, printed);
    }

    /** The bytes are those that Snowflake's manual prints for ST_ASWKB and ST_ASEWKB. */
    private static Value shape(String sql, String hex) {
        return new Value(sql, HexFormat.of().parseHex(hex), hex);
    }

    private static Value json(String type, String text) {
        return new Value("PARSE_JSON('" + text + "')::" + type, text, text);
    }
}
