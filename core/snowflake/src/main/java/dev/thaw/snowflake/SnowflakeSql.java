package dev.thaw.snowflake;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.Values;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The pieces of Snowflake SQL that depend on a name or a type. */
public final class SnowflakeSql {
    /** For Thaw's own columns, which would otherwise take the schema's default and match texts that differ. */
    static final String NO_COLLATION = "COLLATE ''";

    private static final long FIRST_MINUTE = Minutes.of(LocalDate.of(1, 1, 1));
    private static final long LAST_DAY_MINUTE = Minutes.of(LocalDate.of(9999, 12, 31));

    private SnowflakeSql() {}

    public static String name(SourceName table) {
        return schema(table) + "." + Identifiers.quote(table.table());
    }

    static String schema(SourceName table) {
        return Identifiers.quote(table.database()) + "." + Identifiers.quote(table.schema());
    }

    public static String name(Column column) {
        return Identifiers.quote(column.sourceName());
    }

    public static String list(List<Column> columns, Function<Column, String> expression) {
        return columns.stream().map(expression).collect(joining(", "));
    }

    public static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    static String timestamp(Instant time) {
        return "TIMESTAMP => TO_TIMESTAMP_LTZ(" + time.toEpochMilli() + ", 3)";
    }

    static String at(SourceName table, Instant time) {
        return name(table) + " AT(" + timestamp(time) + ")";
    }

    /** Selects a value in a form that no time zone, calendar or display format can change. */
    public static String read(Column column) {
        return column.lineage().dropped() ? "NULL" : read(column.sourceType(), name(column));
    }

    public static String read(ColumnType type, String value) {
        return SnowflakeMapping.of(type).select(type, value);
    }

    /** Takes these columns from the start of a row that {@link #read} selected. */
    public static List<@Nullable Object> values(List<Column> columns, ResultSet row) throws SQLException {
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = columns.get(i).lineage().dropped()
                    ? null
                    : value(columns.get(i).sourceType(), row, i + 1);
        }
        return Arrays.asList(values);
    }

    public static @Nullable Object value(ColumnType type, ResultSet row, int index) throws SQLException {
        Object value = SnowflakeMapping.of(type).read(type, row, index);
        return row.wasNull() ? null : value;
    }

    /** Makes a value from SQL that gives its {@link #text}. */
    static String fromText(ColumnType type, String text) {
        return SnowflakeMapping.of(type).fromText(type, text);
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
                .map(column -> "COALESCE("
                        + SnowflakeMapping.of(column.sourceType()).hashText(column, name(column)) + ", '~')")
                .collect(joining(", ", "MD5_NUMBER_UPPER64(CONCAT_WS('|', ", "))"));
    }

    static String group(Table table, Grouping grouping) {
        if (grouping instanceof Grouping.ByKey byKey) {
            return "MOD(" + hash(table.shardColumns()) + ", " + byKey.modulus() + ")";
        }
        long width = ((Grouping.ByTime) grouping).width();
        String group = table.timeColumn()
                .map(time -> time.sourceType().isTimestamp()
                        ? "DATE_PART(EPOCH_SECOND, DATE_TRUNC('MINUTE', "
                                + SnowflakeMapping.TimestampMapping.inUtc(time.sourceType(), name(time)) + "))"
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
