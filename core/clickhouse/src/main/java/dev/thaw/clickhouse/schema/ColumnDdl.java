package dev.thaw.clickhouse.schema;

import static dev.thaw.clickhouse.ClickHouseSql.literal;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.ColumnDefault;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetDesign;
import dev.thaw.model.table.TargetDesign.Extract;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.TargetType.Kind;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.type.Values;
import java.util.List;
import java.util.Optional;

/** Declares a target's columns, each with its default, comment and codec. */
record ColumnDdl(Table table, TargetDesign design) {
    /** Kept out of {@code SELECT *}, and of an insert that lists no columns. Below level 3, ZSTD misses that a version repeats. */
    static final List<String> VERSIONS =
            List.of("_version UInt128 MATERIALIZED 0 CODEC(ZSTD(3))", "_deleted UInt8 MATERIALIZED 0 CODEC(ZSTD(1))");

    String declare(Column column) {
        return declare(
                column, byDefault(column).flatMap(found -> constant(found).or(() -> now(found))));
    }

    /** ClickHouse works a default out each time that it reads an older row, so this one has to be constant. */
    String declareAdded(Column column) {
        return declare(column, byDefault(column).flatMap(ColumnDdl::constant));
    }

    private Optional<ColumnDefault> byDefault(Column column) {
        return Optional.ofNullable(design.details(column).byDefault()).map(sql -> new ColumnDefault(column, sql));
    }

    private String declare(Column column, Optional<String> byDefault) {
        boolean isRowId = column.sourceType() instanceof RowIdType;
        return ClickHouseSql.declaration(column)
                + (isRowId
                        ? " MATERIALIZED -1 - toInt64(bitShiftRight(rand64(), 1))"
                        : byDefault.map(sql -> " DEFAULT " + sql).orElse(""))
                + comment(
                        column.sourceType() instanceof UtcOffsetType
                                ? "Minutes ahead of UTC"
                                : design.details(column).comment())
                + " CODEC(" + codec(column) + ")";
    }

    /** @param type as the server prints it */
    static String declare(Extract extract, String type) {
        String from = extract.path().stream()
                .map(step ->
                        ", " + (step instanceof Integer index ? Integer.toString(index + 1) : literal(step.toString())))
                .collect(joining("", "ifNull(" + ClickHouseSql.name(extract.from()) + ", '')", ""));
        String value = "JSONExtract(" + from + ", " + literal(type) + ")";
        return "%s %s MATERIALIZED %s%s CODEC(ZSTD(1))"
                .formatted(
                        ClickHouseSql.quote(extract.name()),
                        type,
                        // By itself, it would cut a fraction off.
                        type.matches("Nullable\\(U?Int\\d+\\)")
                                ? "if(JSONExtractFloat(" + from + ") % 1 = 0, " + value + ", NULL)"
                                : value,
                        comment(origin(extract)));
    }

    static String origin(Extract extract) {
        return "From " + extract.written();
    }

    static String comment(String text) {
        return text.isEmpty() ? "" : " COMMENT " + literal(text);
    }

    /**
     * Differences are smaller than values where rows are sorted by a column, or by something that grows with it. GCD takes out
     * the digits of a second that no value uses, and T64 the bits that no integer does.
     */
    private String codec(Column column) {
        TargetType type = column.targetType();
        boolean integer = type.is(Kind.INT, Kind.UINT) && type.bytes() <= Long.BYTES;
        String first = "";
        if (column.sourceType() instanceof RowIdType) {
            first = "DoubleDelta, ";
        } else if (type.is(Kind.DATETIME64) && type.scale() > 0) {
            first = "GCD, Delta, ";
        } else if (type.is(Kind.DATE, Kind.DATE32, Kind.DATETIME, Kind.DATETIME64)
                || (integer && table.identityColumns().contains(column))) {
            first = "Delta, ";
        } else if (integer && type.bytes() > 1) {
            first = "T64, ";
        }
        return requireNonNullElse(design.details(column).codec(), first + "ZSTD(1)");
    }

    /** A decimal goes as text, since ClickHouse would read the number as a float. */
    private static Optional<String> constant(ColumnDefault byDefault) {
        TargetType type = byDefault.column().targetType();
        return byDefault.constant().map(value -> {
            if (type.is(Kind.DATETIME, Kind.DATETIME64)) {
                return "toDateTime64(%s, %s, 'UTC')".formatted(literal(Values.text(value)), type.scale());
            }
            return type.is(Kind.INT, Kind.UINT, Kind.FLOAT, Kind.BOOL)
                    ? Values.text(value)
                    : literal(Values.text(value));
        });
    }

    private static Optional<String> now(ColumnDefault byDefault) {
        TargetType type = byDefault.column().targetType();
        return !byDefault.isNow() || type.isString()
                ? Optional.empty()
                : Optional.of(byDefault.isToday() ? "toDate(now('UTC'))" : "now64(" + type.scale() + ", 'UTC')");
    }
}
