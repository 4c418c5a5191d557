package dev.thaw.clickhouse;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.Values;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Version;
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

    public static String name(Column column) {
        return quote(column.targetName());
    }

    public static String names(List<Column> columns) {
        return columns.stream().map(ClickHouseSql::name).collect(joining(", "));
    }

    /** For the user, to remove a row that Thaw never issued. */
    public static String deleteStatement(TargetName table, Version version) {
        return "ALTER TABLE " + name(table) + " DELETE WHERE _version = toUInt128('" + version + "')";
    }

    /** For a table of Thaw's own, whatever its size. */
    public static String drop(TargetName table) {
        return "DROP TABLE IF EXISTS " + name(table) + " SETTINGS max_table_size_to_drop = 0";
    }

    public static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    /** A condition on a system table that has the given column for the table's name. */
    public static String isTable(String column, TargetName table) {
        return "database = " + literal(table.database()) + " AND " + column + " = " + literal(table.table());
    }

    public static String declaration(Column column) {
        return name(column) + " " + column.targetType();
    }

    public static String structure(List<Column> columns) {
        return columns.stream().map(ClickHouseSql::declaration).collect(joining(", "));
    }

    /** Rows as a table inside a statement. They go as hex, so no value needs quoting or parsing. */
    static String inline(List<Column> columns, RowBinaryWriter rows) {
        return "format(RowBinary, " + literal(structure(columns)) + ", unhex('" + rows.toHex() + "'))";
    }

    /** The columns by which to find an identity. Without a key the row id is enough, and the others may be NULL. */
    public static List<Column> lookupColumns(Table table) {
        return table.hasKey() ? table.identityColumns() : table.keyColumns();
    }

    /** Whether a row has one of these sets of values in these columns. */
    public static String isAmong(List<Column> columns, RowBinaryWriter values) {
        return "(" + names(columns) + ") IN (SELECT * FROM " + inline(columns, values) + ")";
    }

    /** Whether a row was written at or before the checkpoint. The lowest 16 bits of a version are its partition. */
    public static String coveredBy(Table table, Checkpoint checkpoint) {
        return IntStream.range(0, Math.max(1, table.partitions()))
                .mapToObj(partition -> "toUInt128('" + checkpoint.version(partition) + "')")
                .collect(joining(", ", "_version <= [", "][toUInt16(_version) + 1]"));
    }

    /** See {@link Fingerprint}. */
    public static String hash(List<Column> columns) {
        return columns.stream()
                .map(column -> "ifNull(" + ClickHouseMapping.of(column).hashText(column, name(column)) + ", '~')")
                .collect(joining(", '|', ", "halfMD5(concat(", ", ''))"));
    }

    /** The number that is stored: days, seconds or parts of a second. */
    static String ticks(Column column) {
        return (column.targetType().kind() == TargetType.Kind.DATETIME64 ? "reinterpretAsInt64(" : "toInt64(")
                + name(column) + ")";
    }

    public static String group(Table table, Grouping grouping) {
        if (grouping instanceof Grouping.ByKey byKey) {
            return "toInt64(" + hash(table.shardColumns()) + " % " + byKey.modulus() + ")";
        }
        long width = ((Grouping.ByTime) grouping).width();
        String group =
                table.timeColumn().map(time -> floorDivide(time, 60 * width)).orElse("NULL");
        return "toInt64(ifNull(" + group + ", " + Math.floorDiv(Minutes.NONE, width) + "))";
    }

    private static String floorDivide(Column time, long seconds) {
        long divisor = seconds * Values.powerOfTen(time.targetType().scale());
        String ticks = isDays(time) ? ticks(time) + " * 86400" : ticks(time);
        return "intDiv(%1$s - positiveModulo(%1$s, toInt64(%2$s)), toInt64(%2$s))".formatted(ticks, divisor);
    }

    /** Compares the bare time column with constants, which lets ClickHouse skip granules. */
    public static String where(Table table, Slice slice) {
        return slice.condition(
                table, ClickHouseSql::name, ClickHouseSql::within, group(table, new Grouping.ByKey(slice.modulus())));
    }

    private static String within(Column time, Minutes.Range range) {
        return "(" + compare(time, ">=", range.from()) + " AND " + compare(time, "<", range.to()) + ")";
    }

    /** A bound that the type cannot hold lies before all of its values, or after them all. */
    private static String compare(Column time, String operator, long minute) {
        Object bound = isDays(time) ? Minutes.firstDayFrom(minute) : Minutes.start(minute);
        if (!time.targetType().holdsTime(bound, time.allYears())) {
            return (minute < 0) == operator.equals(">=") ? "isNotNull(" + name(time) + ")" : "FALSE";
        }
        String constant = switch (time.targetType().kind()) {
            case DATETIME64 -> "fromUnixTimestamp64Milli(toInt64(" + minute * 60_000 + "), 'UTC')";
            case DATETIME -> "toDateTime(" + minute * 60 + ", 'UTC')";
            default -> "toDate32('" + bound + "')";
        };
        return name(time) + " " + operator + " " + constant;
    }

    private static boolean isDays(Column time) {
        return time.targetType().is(TargetType.Kind.DATE, TargetType.Kind.DATE32);
    }
}
