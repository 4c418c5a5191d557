package dev.thaw.operations.check;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseHashes;
import dev.thaw.json.Json;
import dev.thaw.model.Hazard;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.Values;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeConstants;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Values of every type that warehouses, drivers and CSV tend to get wrong. */
final class AwkwardValues {
    /** By type, each as a producer would give it. */
    static final Map<String, List<Object>> ALL = all();

    private final List<Column> columns = new ArrayList<>();
    private final List<@Nullable Object> values = new ArrayList<>();

    private static Map<String, List<Object>> all() {
        Map<String, List<Object>> all = new LinkedHashMap<>();
        all.put(
                "FLOAT",
                List.of(
                        0.36640625,
                        -0.1,
                        1e300,
                        Double.MIN_VALUE,
                        Double.MAX_VALUE,
                        Double.NaN,
                        Double.NEGATIVE_INFINITY,
                        0.0));
        all.put("NUMBER(12,2)", List.of(new BigDecimal("22777.10"), new BigDecimal("-0.19"), 0));
        all.put("NUMBER(38,0)", List.of(new BigDecimal("-" + "9".repeat(38))));
        all.put("VARCHAR", List.of("", "ıİ 日本語 \uD83D\uDE95", "it's a \\ ", "\\N", "a\rb", "\uFEFF\"x\",\n"));
        all.put("BINARY", List.of((Object) new byte[] {0, -1, 10}));
        all.put("BOOLEAN", List.of(true, false));
        all.put("DATE", List.of("1900-01-01", "2024-02-29", "0001-01-01", "9999-12-31"));
        all.put("TIME(9)", List.of("23:59:59.000000001"));
        all.put(
                "TIMESTAMP_NTZ(9)",
                List.of(
                        "1969-12-31T23:59:59.999999999",
                        "1970-01-01T00:00:00",
                        "0001-01-01T00:00:00.000000001",
                        "9999-12-31T23:59:59.999999999"));
        all.put("TIMESTAMP_LTZ(6)", List.of("2024-11-03T01:30:00.123456-08:00", "9999-12-31T00:00:00Z"));
        all.put("TIMESTAMP_TZ(3)", List.of("2024-03-10T02:30:00.123-08:00"));
        all.put("VARIANT", List.of("{\"b\": [1.50, null, \"é\\n\"], \"a\": {}}", "null"));
        all.put("OBJECT", List.of("{\"a.b\": null}"));
        all.put("ARRAY", List.of("[null, [true]]"));
        all.put("UUID", List.of("c73d9175-0a1d-48c6-8d30-df165461328b"));
        all.put("VECTOR(FLOAT, 3)", List.of("[1.1, -2.5, 3]"));
        all.put("GEOGRAPHY", List.of((Object) HexFormat.of().parseHex("0101000000000000000000f03f0000000000000040")));
        all.put("GEOMETRY", List.of((Object)
                HexFormat.of().parseHex("010100002000000000000000000000f03f0000000000000040")));
        all.put("ARRAY(NUMBER(38,0))", List.of("[1,2]"));
        all.put("OBJECT(day DATE)", List.of("{\"day\":\"2024-02-29\"}"));
        all.put("MAP(VARCHAR, BOOLEAN)", List.of("{\"a\":true}"));
        return Collections.unmodifiableMap(all);
    }

    /** @param allYears see {@link Column} */
    AwkwardValues(boolean allYears) {
        ALL.forEach((type, given) -> {
            given.forEach(value -> add(type, value, allYears));
            add(type, null, allYears);
        });
    }

    /** A time that the usual type cannot hold becomes text, as it would in a table. */
    private void add(String type, @Nullable Object given, boolean allYears) {
        ColumnType source = ColumnType.parse(type).orElseThrow();
        Object value = given == null ? null : source.coerce(given);
        Column usual = new Column(
                "V" + columns.size(),
                source,
                true,
                "v" + columns.size(),
                TargetType.defaultFor(source).orNull(),
                allYears);
        columns.add(usual.fits(value) ? usual : usual.withTargetType(TargetType.parse("Nullable(String)")));
        values.add(value);
    }

    /** Those that Snowflake gives back as another value. */
    List<Hazard> misread(Snowflake snowflake) {
        List<@Nullable Object> read = SnowflakeConstants.readBack(snowflake, columns, new Row(values));
        return IntStream.range(0, columns.size())
                .filter(i -> !columns.get(i).same(values.get(i), read.get(i)))
                .mapToObj(i -> changed(columns.get(i), values.get(i), read.get(i)))
                .toList();
    }

    static Hazard changed(Column column, @Nullable Object written, @Nullable Object read) {
        return new Hazard("The " + column.sourceType() + " " + text(written) + " came back from Snowflake as "
                + text(read) + ". Do not move such values. This is Thaw's to mend: please report it.");
    }

    private static String text(@Nullable Object value) {
        return value == null
                ? "NULL"
                : Json.MAPPER.valueToTree(Values.text(value)).toString();
    }

    /** Those that the two warehouses hash differently. */
    List<Hazard> disagreements(Snowflake snowflake, ClickHouse clickhouse) {
        List<Long> one = SnowflakeConstants.hashes(snowflake, columns, new Row(values));
        List<Long> other = ClickHouseHashes.of(clickhouse, columns, new Row(values));
        return IntStream.range(0, columns.size())
                .filter(i -> !one.get(i).equals(other.get(i)))
                .mapToObj(i -> new Hazard("They hash " + columns.get(i).sourceType() + " " + text(values.get(i))
                        + " differently. Verdicts stay right, but such rows are fetched at each comparison."
                        + " This is Thaw's to mend: please report it."))
                .toList();
    }
}
