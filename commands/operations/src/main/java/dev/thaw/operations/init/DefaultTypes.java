package dev.thaw.operations.init;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Evolution;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.TargetType;
import dev.thaw.snowflake.Profile.ColumnProfile;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses the ClickHouse type of a column for which the config names none, where that depends on today's values. */
public final class DefaultTypes {
    /** How many times as large as today's an integer may become and still fit. */
    private static final long WIDE_ROOM = 1_000;

    private DefaultTypes() {}

    static boolean dependOnValues(Column column) {
        return column.sourceType().isCalendar() || isWideInteger(column);
    }

    private static boolean isWideInteger(Column column) {
        return column.sourceType().defaultTarget().equals("Int128");
    }

    /** The type without {@code Nullable}. */
    public static TargetType choose(ColumnProfile profile) {
        ColumnType source = profile.column().sourceType();
        if (source.isCalendar()) {
            return ofCalendar(source).filter(profile::fits).findFirst().orElseThrow();
        }
        TargetType narrow = TargetType.parse("Int64");
        return isWideInteger(profile.column()) && profile.leavesRoom(narrow, WIDE_ROOM)
                ? narrow
                : TargetType.defaultFor(source);
    }

    /** The usual types end long before 9999-12-31, which many tables use for "no end". */
    private static Stream<TargetType> ofCalendar(ColumnType source) {
        return Stream.of(source.defaultTarget(), "DateTime64(" + Math.min(6, source.scale()) + ")", "String")
                .map(TargetType::parse);
    }

    /**
     * The column's type so far, if that may have been a default, and Nullable if the given column's is. It also stays Nullable under
     * a new NOT NULL, since ClickHouse may still have the NULLs that were filled in Snowflake.
     */
    static Optional<TargetType> kept(Evolution evolution, Column column) {
        ColumnType source = column.sourceType();
        Stream<TargetType> defaults = Stream.of(TargetType.defaultFor(source));
        if (source.isCalendar()) {
            defaults = ofCalendar(source);
        } else if (isWideInteger(column)) {
            // The first release chose the Decimal.
            defaults = Stream.of("Int64", "Int128", "Decimal(" + source.size() + ",0)")
                    .map(TargetType::parse);
        }
        Optional<TargetType> soFar = evolution.widenedType(column);
        boolean nullable = column.targetType().nullable()
                || (!column.nullable() && soFar.filter(TargetType::nullable).isPresent());
        return soFar.map(TargetType::notNull)
                .filter(defaults.toList()::contains)
                .map(type -> nullable ? type.orNull() : type);
    }
}
