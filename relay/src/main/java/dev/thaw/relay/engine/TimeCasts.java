package dev.thaw.relay.engine;

import static dev.thaw.clickhouse.ClickHouseSql.literal;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.Encoding;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.Values;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Casts for dates and times, in ISO's forms or as counts. They go by nanoseconds since 1970 in an Int128, and by Julian days, which
 * unlike ClickHouse's other dates reach from the year 1 to 9999.
 */
final class TimeCasts {
    private static final long SECOND = 1_000_000_000;
    private static final long DAY = 86_400 * SECOND;
    private static final int JULIAN_1970 = 40_587;
    private static final TargetType.Seconds CALENDAR = new TargetType.Seconds(
            Instant.parse("0001-01-01T00:00:00Z").getEpochSecond(),
            Instant.parse("9999-12-31T23:59:59Z").getEpochSecond() + 1);

    /** Its groups are the year, month, day, hour, minute, second and fraction, then the offset's sign, hours and minutes. */
    private static final String ISO = "^([0-9]{4})-([0-9][0-9]?)-([0-9][0-9]?)"
            + "(?:[Tt ]([01]?[0-9]|2[0-3])(?::([0-5]?[0-9])(?::([0-5]?[0-9])(?:[.]([0-9]*))?)?)?)?"
            + " ?(?:[Zz]|UTC|GMT)?(?:([+-])(0[0-9]|1[0-7])(?::?([0-5][0-9]))?)?$";

    static final List<String> FUNCTIONS = List.of(
            "(text -> extractGroups(ifNull(text, ''), " + literal(ISO) + ")) AS thaw_iso_parts",
            "(part -> if(part[8] = '-', -1, 1) * (toInt32OrZero(part[9]) * 60 + toInt32OrZero(part[10]))) AS thaw_iso_offset",
            ("(part -> (toInt128(toModifiedJulianDayOrNull(concat(leftPad(part[1], 4, '0'), '-', leftPad(part[2], 2, '0'), '-', leftPad(part[3], 2, '0'))) - %s) * 86400"
                            + " + toInt32OrZero(part[4]) * 3600 + toInt32OrZero(part[5]) * 60 + toInt32OrZero(part[6])) * %s"
                            + " + toInt32OrZero(rightPad(part[7], 9, '0'))) AS thaw_iso_nanos")
                    .formatted(JULIAN_1970, SECOND),
            "(text -> toDecimal256OrNull(if(match(text, '^-?[0-9]{1,19}([.][0-9]{1,9})?$'), text, NULL), 9)) AS thaw_as_count",
            // Snowflake's rule, but for the first and the last day of the calendar.
            ("(count -> multiIf(abs(count) < 31536000000, 1000000000, abs(count) < 31536000000000 OR %s, 1000000,"
                            + " abs(count) < 31536000000000000 OR %s, 1000, 1)) AS thaw_nanos_in_unit")
                    .formatted(isAtAnEnd(3), isAtAnEnd(6)),
            "((nanos, step) -> nanos - (nanos % step + step) % step) AS thaw_cut",
            ("(nanos -> concat(fromModifiedJulianDayOrNull(toInt32(intDiv(thaw_cut(nanos, %1$s), %1$s) + %2$s)), ' ',"
                            + " substring(toString(fromUnixTimestamp64Nano(toInt64(nanos - thaw_cut(nanos, %1$s)), 'UTC')), 12))) AS thaw_time_text")
                    .formatted(DAY, JULIAN_1970));

    private TimeCasts() {}

    private static String isAtAnEnd(int scale) {
        long unit = Values.powerOfTen(scale);
        return "(count >= %s AND count < %s) OR (count >= %s AND count < %s)"
                .formatted(
                        CALENDAR.first() * unit,
                        (CALENDAR.first() + 86_400) * unit,
                        (CALENDAR.end() - 86_400) * unit,
                        CALENDAR.end() * unit);
    }

    /** The minutes ahead of UTC in a timestamp's text. A count has none. */
    static String offset(String text) {
        return "thaw_iso_offset(thaw_iso_parts(" + text + "))";
    }

    static Cast of(Column column, Cast.Names names, @Nullable Encoding encoding) {
        ColumnType type = column.sourceType();
        String text = names.text();
        String parsed = names.parsed();
        boolean hasUnit = encoding != null && encoding.isUnit();
        String count = "thaw_as_count(" + text + ")";
        String unit = encoding != null && hasUnit
                ? Long.toString(Values.powerOfTen(9 - encoding.scale()))
                : "thaw_nanos_in_unit(" + count + ")";
        String counted = "toInt128(" + count + " * " + unit + ")";
        String written = "thaw_iso_nanos(thaw_iso_parts(" + text + "))";
        long step = type instanceof DateType ? DAY : Values.powerOfTen(9 - type.scale());
        if (type instanceof TimeType) {
            String clock =
                    "thaw_iso_nanos(thaw_iso_parts(if(match(%1$s, '^[0-9][0-9]?:'), concat('1970-01-01 ', %1$s), NULL)))"
                            .formatted(text);
            return new Cast(
                    "thaw_cut(%s, %s)".formatted(hasUnit ? "coalesce(" + clock + ", " + counted + ")" : clock, step),
                    "%1$s >= 0 AND %1$s < %2$s".formatted(parsed, DAY),
                    "substring(thaw_time_text(" + parsed + "), 12)");
        } else if (type instanceof DateType && !hasUnit) {
            // A small count is of days, and one near the greatest integer is Debezium's infinity.
            counted =
                    "multiIf(abs(%1$s) < 100000000, if(%2$s AND %1$s = floor(%1$s), toInt128(%1$s) * %3$s, NULL), abs(%1$s) BETWEEN 2146000000 AND 2147483647, NULL, %4$s)"
                            .formatted(count, names.isNumber(), DAY, counted);
        } else if (type instanceof TimestampType timestamp && timestamp.hasZone()) {
            written += " - " + offset(text) + " * " + 60 * SECOND;
        }
        String value = value(column, parsed);
        return new Cast(
                "thaw_cut(coalesce(%s, %s), %s)".formatted(written, counted, step),
                fits(column, parsed) + " AND isNotNull(" + value + ")",
                value);
    }

    private static String fits(Column column, String nanos) {
        TargetType target = column.targetType();
        TargetType.Seconds range = target.isString() ? CALENDAR : target.seconds(column.allYears());
        return "%1$s >= toInt128(%2$s) * %4$s AND %1$s < toInt128(%3$s) * %4$s AND %1$s %% %5$s = 0"
                .formatted(
                        nanos,
                        range.first(),
                        range.end(),
                        SECOND,
                        target.isString() ? 1 : Values.powerOfTen(9 - target.scale()));
    }

    private static String value(Column column, String nanos) {
        TargetType target = column.targetType();
        String text = "thaw_time_text(" + nanos + ")";
        if (target.isString()) {
            return column.sourceType() instanceof DateType ? "substring(" + text + ", 1, 10)" : text;
        }
        // With no digits the function gives a DateTime, which starts in 1970.
        int scale = Math.max(1, target.scale());
        return target.is(TargetType.Kind.DATE, TargetType.Kind.DATE32)
                ? "toDate32OrNull(substring(" + text + ", 1, 10))"
                : "toDateTime64OrNull(substring(%s, 1, %s), %s, 'UTC')".formatted(text, 20 + scale, scale);
    }
}
