package dev.thaw.warehouse.snowflake;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.table.Column;
import dev.thaw.core.table.Identifiers;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.SourceName;
import dev.thaw.core.table.SourceType;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.TargetType;
import dev.thaw.core.table.Values;
import dev.thaw.warehouse.Grouping;
import dev.thaw.warehouse.Slice;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The pieces of Snowflake SQL that depend on a name or a type. */
public final class SnowflakeSql {
    /** For Thaw's own columns, which would otherwise take the schema's default and match texts that differ. */
    static final String NO_COLLATION = "COLLATE ''";

    private static final String TIME_FORMAT = "HH24:MI:SS.FF9";
    private static final String TIMESTAMP_FORMAT = "YYYY-MM-DD " + TIME_FORMAT;
    private static final long FIRST_MINUTE = Minutes.of(LocalDate.of(1, 1, 1));
    private static final long LAST_DAY_MINUTE = Minutes.of(LocalDate.of(9999, 12, 31));

    private SnowflakeSql() {}

    public static String name(SourceName table) {
        return schema(table) + "." + Identifiers.quote(table.table());
    }

    static String schema(SourceName table) {
        return Identifiers.quote(table.database()) + "." + Identifiers.quote(table.schema());
    }

    static String name(Column column) {
        return Identifiers.quote(column.sourceName());
    }

    static String list(List<Column> columns, Function<Column, String> expression) {
        return columns.stream().map(expression).collect(joining(", "));
    }

    static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    static String timestamp(Instant time) {
        return "TIMESTAMP => TO_TIMESTAMP_LTZ(" + time.toEpochMilli() + ", 3)";
    }

    static String at(SourceName table, Instant time) {
        return name(table) + " AT(" + timestamp(time) + ")";
    }

    /** Selects a value in a form that no time zone, calendar or display format can change. */
    static String read(Column column) {
        return read(column.sourceType(), name(column));
    }

    static String read(SourceType type, String value) {
        return switch (type.kind()) {
            case DATE -> "DATEDIFF(DAY, " + fromText(type, "'1970-01-01'") + ", " + value + ")";
            case TIME -> "TO_CHAR(" + value + ", '" + TIME_FORMAT + "')";
            case TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> "DATE_PART(EPOCH_NANOSECOND, " + value + ")";
            case VARIANT, OBJECT, ARRAY -> "TO_JSON(" + value + ")";
            case NUMBER, FLOAT, VARCHAR, BINARY, BOOLEAN -> value;
        };
    }

    /** Makes a value from SQL that gives its {@link Values#text}. */
    static String fromText(SourceType type, String text) {
        return switch (type.kind()) {
            case VARCHAR -> text;
            case NUMBER, FLOAT, BOOLEAN -> text + "::" + type;
            case BINARY -> "TO_BINARY(" + text + ", 'HEX')";
            case DATE -> "TO_DATE(" + text + ", 'YYYY-MM-DD')";
            case TIME -> "TO_TIME(" + text + ", '" + TIME_FORMAT + "')";
            case TIMESTAMP_NTZ -> "TO_TIMESTAMP_NTZ(" + text + ", '" + TIMESTAMP_FORMAT + "')";
            case TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                "TO_" + type.kind() + "(" + text + " || ' +00:00', '" + TIMESTAMP_FORMAT + " TZH:TZM')";
            case VARIANT -> "PARSE_JSON(" + text + ")";
            case OBJECT, ARRAY -> "PARSE_JSON(" + text + ")::" + type;
        };
    }

    static @Nullable String text(@Nullable Object value) {
        if (value instanceof Double number && number.isInfinite()) {
            return number > 0 ? "inf" : "-inf";
        }
        return value == null ? null : Values.text(value);
    }

    /** See {@link Fingerprint}. */
    static String hash(List<Column> columns) {
        return columns.stream()
                .map(column -> "COALESCE(" + hashText(column) + ", '~')")
                .collect(joining(", ", "MD5_NUMBER_UPPER64(CONCAT_WS('|', ", "))"));
    }

    private static String hashText(Column column) {
        String value = name(column);
        boolean asText = column.targetType().kind() == TargetType.Kind.STRING;
        return switch (column.sourceType().kind()) {
            case NUMBER -> "TO_VARCHAR(" + value + ")";
            case FLOAT -> floatText(value);
            case BOOLEAN -> "CASE WHEN " + value + " THEN 'true' WHEN NOT " + value + " THEN 'false' END";
            case BINARY -> "HEX_ENCODE(" + value + ")";
            case TIME -> read(column);
            case DATE -> asText ? "TO_CHAR(" + value + ", 'YYYY-MM-DD')" : "TO_VARCHAR(" + read(column) + ")";
            case TIMESTAMP_NTZ ->
                asText ? "TO_CHAR(" + value + ", '" + TIMESTAMP_FORMAT + "')" : "TO_VARCHAR(" + read(column) + ")";
            case TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                asText
                        ? "TO_CHAR(CONVERT_TIMEZONE('UTC', " + value + "), '" + TIMESTAMP_FORMAT + "')"
                        : "TO_VARCHAR(" + read(column) + ")";

            case VARIANT, OBJECT, ARRAY -> withLength(read(column));
            // Columns of two collations cannot be joined as they are.
            case VARCHAR -> withLength("COLLATE(" + value + ", '')");
        };
    }

    /** The length keeps ('a|', 'b') apart from ('a', '|b'). */
    private static String withLength(String text) {
        return "TO_VARCHAR(OCTET_LENGTH(" + text + ")) || ':' || " + text;
    }

    /** Every bit of a double, as a whole mantissa and an exponent. Dividing by a power of two rounds nothing. */
    private static String floatText(String value) {
        String exponent = "LEAST(FLOOR(LOG(2, ABS(" + value + ")) + 0.5), 1023)";
        return """
               CASE WHEN %1$s = 0 THEN '0' WHEN %1$s = 'NaN'::FLOAT THEN 'nan' \
               WHEN %1$s = 'inf'::FLOAT THEN 'inf' WHEN %1$s = '-inf'::FLOAT THEN '-inf' \
               ELSE TO_VARCHAR((%1$s / POW(2, %2$s) * 9007199254740992)::NUMBER(18,0)) \
               || 'e' || TO_VARCHAR(%2$s::NUMBER(18,0)) END""".formatted(value, exponent);
    }

    static String group(Table table, Grouping grouping) {
        if (grouping instanceof Grouping.ByKey byKey) {
            return "MOD(" + hash(table.keyColumns()) + ", " + byKey.modulus() + ")";
        }
        long width = ((Grouping.ByTime) grouping).width();
        String group = table.timeColumn()
                .map(time -> time.sourceType().isTimestamp()
                        ? "DATE_PART(EPOCH_SECOND, DATE_TRUNC('MINUTE', " + name(time) + "))"
                        : read(time) + " * 86400")
                .map(seconds -> "FLOOR(" + seconds + " / " + 60 * width + ")")
                .orElse("NULL");
        return "COALESCE(" + group + ", " + Math.floorDiv(Minutes.NONE, width) + ")";
    }

    /** Compares the bare time column with constants, which lets Snowflake skip micro-partitions. */
    static String where(Table table, Slice slice) {
        return slice.condition(
                table, SnowflakeSql::name, SnowflakeSql::within, group(table, new Grouping.ByKey(slice.modulus())));
    }

    /** A bound beyond the years 1 to 9999 has no literal, so the range is widened instead. */
    private static String within(Column time, Minutes.Range range) {
        String from = range.from() <= FIRST_MINUTE
                ? " IS NOT NULL"
                : " >= " + bound(time, Math.min(range.from(), LAST_DAY_MINUTE));
        return "(" + name(time) + from
                + (range.to() > LAST_DAY_MINUTE
                        ? ""
                        : " AND " + name(time) + " < " + bound(time, Math.max(range.to(), FIRST_MINUTE)))
                + ")";
    }

    private static String bound(Column time, long minute) {
        Object value = time.sourceType().isTimestamp() ? Minutes.start(minute) : Minutes.firstDayFrom(minute);
        return fromText(time.sourceType(), literal(Values.text(value)));
    }
}
