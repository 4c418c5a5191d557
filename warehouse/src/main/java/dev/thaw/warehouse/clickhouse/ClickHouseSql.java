package dev.thaw.warehouse.clickhouse;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.Fit;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.SourceType;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.TargetName;
import dev.thaw.core.table.TargetType;
import dev.thaw.core.table.Values;
import dev.thaw.warehouse.Fingerprint;
import dev.thaw.warehouse.Grouping;
import dev.thaw.warehouse.Slice;
import java.util.List;
import java.util.stream.IntStream;

/** The pieces of ClickHouse SQL that depend on a name or a type. */
public final class ClickHouseSql {
    private ClickHouseSql() {}

    public static String quote(String name) {
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`";
    }

    public static String name(TargetName table) {
        return quote(table.database()) + "." + quote(table.table());
    }

    static String name(Column column) {
        return quote(column.targetName());
    }

    static String names(List<Column> columns) {
        return columns.stream().map(ClickHouseSql::name).collect(joining(", "));
    }

    public static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    /** A condition on a system table that has the given column for the table's name. */
    static String isTable(String column, TargetName table) {
        return "database = " + literal(table.database()) + " AND " + column + " = " + literal(table.table());
    }

    static String declaration(Column column) {
        return name(column) + " " + column.targetType();
    }

    static String structure(List<Column> columns) {
        return columns.stream().map(ClickHouseSql::declaration).collect(joining(", "));
    }

    /** Rows as a table inside a statement. They go as hex, so no value needs quoting or parsing. */
    static String inline(List<Column> columns, RowBinaryWriter rows) {
        return "format(RowBinary, " + literal(structure(columns)) + ", unhex('" + rows.toHex() + "'))";
    }

    /** Whether a row has one of these sets of values in these columns. */
    static String isAmong(List<Column> columns, RowBinaryWriter values) {
        return "(" + names(columns) + ") IN (SELECT * FROM " + inline(columns, values) + ")";
    }

    /** Whether a row was written at or before the checkpoint. The lowest 16 bits of a version are its partition. */
    static String coveredBy(Table table, Checkpoint checkpoint) {
        return IntStream.range(0, Math.max(1, table.partitions()))
                .mapToObj(partition -> "toUInt128('" + checkpoint.version(partition) + "')")
                .collect(joining(", ", "_version <= [", "][toUInt16(_version) + 1]"));
    }

    /** See {@link Fingerprint}. */
    static String hash(List<Column> columns) {
        return columns.stream()
                .map(column -> "ifNull(" + hashText(column) + ", '~')")
                .collect(joining(", '|', ", "halfMD5(concat(", ", ''))"));
    }

    private static String hashText(Column column) {
        String value = name(column);
        SourceType source = column.sourceType();
        TargetType target = column.targetType();
        boolean asText = target.kind() == TargetType.Kind.STRING;
        return switch (source.kind()) {
            case NUMBER ->
                source.scale() == 0
                        ? "toString(" + value + ")"
                        : "toDecimalString(" + value + ", " + source.scale() + ")";
            case FLOAT -> floatText("toFloat64(" + value + ")");
            case BOOLEAN -> "['false', 'true'][toUInt8(" + value + ") + 1]";
            case BINARY -> "hex(" + value + ")";
            case TIME -> value;
            case DATE ->
                asText
                        ? value
                        : target.kind() == TargetType.Kind.DATETIME64
                                ? dayText(column)
                                : "toString(" + ticks(column) + ")";
            case TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                asText
                        ? value
                        : "concat(toString(%1$s), if(%1$s = 0, '', '%2$s'))"
                                .formatted(ticks(column), "0".repeat(9 - target.scale()));
            case VARCHAR, VARIANT, OBJECT, ARRAY -> "concat(toString(length(" + value + ")), ':', " + value + ")";
        };
    }

    /** A time of day, which a date cannot have, spoils the text. */
    private static String dayText(Column column) {
        return "concat(toString(intDiv(%1$s, %2$s)), if(%1$s %% %2$s = 0, '', '?'))"
                .formatted(
                        ticks(column),
                        86_400 * Values.powerOfTen(column.targetType().scale()));
    }

    /** The same mantissa and exponent as in Snowflake. */
    private static String floatText(String value) {
        String plain = "if(isFinite(%1$s) AND %1$s != 0, %1$s, 1)".formatted(value);
        String exponent = "least(floor(log2(abs(" + plain + ")) + 0.5), 1023)";
        return """
               multiIf(isNull(%1$s), NULL, %1$s = 0, '0', NOT isFinite(%1$s), if(isNaN(%1$s), 'nan', if(%1$s > 0, 'inf', '-inf')), \
               concat(toString(toInt64(%2$s / exp2(%3$s) * 9007199254740992)), 'e', toString(toInt16(%3$s))))""".formatted(value, plain, exponent);
    }

    /** The number that is stored: days, seconds or parts of a second. */
    private static String ticks(Column column) {
        return (column.targetType().kind() == TargetType.Kind.DATETIME64 ? "reinterpretAsInt64(" : "toInt64(")
                + name(column) + ")";
    }

    static String group(Table table, Grouping grouping) {
        if (grouping instanceof Grouping.ByKey byKey) {
            return "toInt64(" + hash(table.keyColumns()) + " % " + byKey.modulus() + ")";
        }
        long width = ((Grouping.ByTime) grouping).width();
        String group = table.timeColumn()
                .map(time -> "intDiv(%1$s - positiveModulo(%1$s, %2$s), %2$s)"
                        .formatted(
                                isDays(time) ? ticks(time) + " * 86400" : ticks(time),
                                "toInt64("
                                        + 60
                                                * width
                                                * Values.powerOfTen(
                                                        time.targetType().scale()) + ")"))
                .orElse("NULL");
        return "toInt64(ifNull(" + group + ", " + Math.floorDiv(Minutes.NONE, width) + "))";
    }

    /** Compares the bare time column with constants, which lets ClickHouse skip granules. */
    static String where(Table table, Slice slice) {
        return slice.condition(
                table, ClickHouseSql::name, ClickHouseSql::within, group(table, new Grouping.ByKey(slice.modulus())));
    }

    private static String within(Column time, Minutes.Range range) {
        return "(" + compare(time, ">=", range.from()) + " AND " + compare(time, "<", range.to()) + ")";
    }

    /** A bound that the type cannot hold lies before all of its values, or after them all. */
    private static String compare(Column time, String operator, long minute) {
        Object bound = isDays(time) ? Minutes.firstDayFrom(minute) : Minutes.start(minute);
        if (!Fit.fitsTarget(time.targetType(), time.allYears(), bound)) {
            return (minute < 0) == operator.equals(">=") ? "isNotNull(" + name(time) + ")" : "FALSE";
        }
        String constant = switch (time.targetType().kind()) {
            case DATETIME64 -> "fromUnixTimestamp64Second(toInt64(" + minute * 60 + "), 'UTC')";
            case DATETIME -> "toDateTime(" + minute * 60 + ", 'UTC')";
            default -> "toDate32('" + bound + "')";
        };
        return name(time) + " " + operator + " " + constant;
    }

    private static boolean isDays(Column time) {
        return time.targetType().kind() == TargetType.Kind.DATE
                || time.targetType().kind() == TargetType.Kind.DATE32;
    }
}
