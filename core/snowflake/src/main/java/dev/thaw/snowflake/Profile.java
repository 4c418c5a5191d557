package dev.thaw.snowflake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a table's data looks like, from one reading of each column. */
public record Profile(long rows, List<ColumnProfile> columns) {
    private static final int MEASURES = 6;

    /** Keeps a statement short and quick to plan. A scan reads only the columns that it names. */
    private static final int COLUMNS_PER_STATEMENT = 50;

    /**
     * @param values how many are not NULL
     * @param distinct an estimate
     * @param min null, like {@code max}, unless the column holds numbers, dates or timestamps
     * @param secondDigits 0, 3, 6 or 9: enough digits of a second for every timestamp
     * @param bytes about what the values take without compression
     */
    public record ColumnProfile(
            Column column,
            long values,
            long nulls,
            long distinct,
            @Nullable Object min,
            @Nullable Object max,
            int secondDigits,
            long bytes) {

        /** Whether the type would also hold today's numbers if they were so many times as large. There must be some. */
        public boolean leavesRoom(TargetType type, long factor) {
            ColumnType source = column.sourceType();
            return values > 0
                    && Stream.of(min, max)
                            .map(value -> Values.decimal(requireNonNull(value)).multiply(BigDecimal.valueOf(factor)))
                            .allMatch(value -> source.fitsIn(type, column.allYears(), value));
        }

        /** Whether the type holds all of today's values. */
        public boolean fits(TargetType type) {
            ColumnType source = column.sourceType();
            return (!source.isTimestamp() || type.isString() || type.scale() >= Math.min(secondDigits, source.scale()))
                    && Stream.of(min, max)
                            .allMatch(value -> value == null || source.fitsIn(type, column.allYears(), value));
        }
    }

    public static Profile of(Snowflake session, SourceName table, List<Column> columns) {
        Profile first = scan(session, table, columns.subList(0, Math.min(columns.size(), COLUMNS_PER_STATEMENT)));
        if (columns.size() <= COLUMNS_PER_STATEMENT) {
            return first;
        }
        Profile rest = of(session, table, columns.subList(COLUMNS_PER_STATEMENT, columns.size()));
        return new Profile(
                first.rows,
                Stream.concat(first.columns.stream(), rest.columns.stream()).toList());
    }

    private static Profile scan(Snowflake session, SourceName table, List<Column> columns) {
        String sql = "SELECT COUNT(*)"
                + columns.stream().map(column -> ", " + measures(column)).collect(joining()) + " FROM "
                + SnowflakeSql.name(table);
        return SourceSession.toRead(session, table).one(sql, row -> {
            List<ColumnProfile> profiles = new ArrayList<>();
            for (Column column : columns) {
                int at = 2 + profiles.size() * MEASURES;
                boolean ordered = isOrdered(column.sourceType());
                profiles.add(new ColumnProfile(
                        column,
                        row.getLong(at),
                        row.getLong(1) - row.getLong(at),
                        row.getLong(at + 1),
                        ordered ? SnowflakeSql.value(column.sourceType(), row, at + 2) : null,
                        ordered ? SnowflakeSql.value(column.sourceType(), row, at + 3) : null,
                        row.getInt(at + 4),
                        row.getLong(at + 5)));
            }
            return new Profile(row.getLong(1), profiles);
        });
    }

    private static String measures(Column column) {
        ColumnType type = column.sourceType();
        String value = SnowflakeSql.read(column);
        String range = isOrdered(type) ? "MIN(%1$s), MAX(%1$s)".formatted(value) : "0, 0";
        String digits = type.isTimestamp()
                ? "MAX(CASE WHEN MOD(%1$s, 1000) <> 0 THEN 9 WHEN MOD(%1$s, 1000000) <> 0 THEN 6 WHEN MOD(%1$s, 1000000000) <> 0 THEN 3 ELSE 0 END)"
                        .formatted(value)
                : "0";
        int width = column.targetType().bytes();
        String bytes = width == 0 && !isOrdered(type)
                ? "SUM(OCTET_LENGTH(%s) + 1)"
                : "COUNT(%s) * " + Math.min(Long.BYTES, Math.max(1, width));
        return "COUNT(%1$s), APPROX_COUNT_DISTINCT(%1$s), %2$s, %3$s, %4$s"
                .formatted(value, range, digits, bytes.formatted(value));
    }

    private static boolean isOrdered(ColumnType type) {
        return type instanceof NumberType || type.isCalendar();
    }
}
