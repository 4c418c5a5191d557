package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.types.DataType.COUNT;
import static dev.thaw.sandbox.snowflake.types.DataType.DATE;
import static dev.thaw.sandbox.snowflake.types.DataType.INTEGER;
import static dev.thaw.sandbox.snowflake.types.DataType.NTZ;
import static dev.thaw.sandbox.snowflake.types.DataType.TEXT;

import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.time.Instant;
import java.util.Locale;

/** Functions on dates, times and timestamps. */
final class TimeFunctions {
    private TimeFunctions() {}

    static void defineIn(Functions functions) {
        functions.define("CURRENT_TIMESTAMP, LOCALTIMESTAMP, GETDATE", 0, 1, TimeFunctions::now);
        functions.define("CURRENT_DATE", 0, 0, call -> call.times().date(now(call)));
        functions.define("CURRENT_TIME", 0, 1, call -> call.times().convert(now(call), DataType.TIME));
        functions.define("SYSDATE", 0, 0, call -> now(call).as(NTZ));

        functions.define("DATE_PART, EXTRACT", 2, 2, call -> part(call.times(), call.constantText(0), call.time(1)));
        functions.define(
                "YEAR, QUARTER, MONTH, WEEK, WEEKOFYEAR, WEEKISO, DAY, DAYOFMONTH, DAYOFWEEK, DAYOFWEEKISO, DAYOFYEAR, HOUR, MINUTE, SECOND",
                1,
                1,
                call -> part(call.times(), call.function(), call.time(0)));
        functions.define("DATE_TRUNC", 2, 2, call -> truncate(call.times(), unit(call), call.time(1)));
        functions.define(
                "DATEADD, TIMEADD, TIMESTAMPADD",
                3,
                3,
                call -> add(call.times(), unit(call), call.get(1, INTEGER), call.time(2)));
        functions.define(
                "ADD_MONTHS", 2, 2, call -> add(call.times(), DatePart.MONTH, call.get(1, INTEGER), call.time(0)));
        functions.define("DATEDIFF, TIMEDIFF, TIMESTAMPDIFF", 3, 3, TimeFunctions::difference);
        functions.define("CONVERT_TIMEZONE", 2, 3, TimeFunctions::convertTimezone);

        functions.template("DAYNAME", TEXT, "strftime(%s, '%%a')", DATE);
        functions.template("MONTHNAME", TEXT, "strftime(%s, '%%b')", DATE);
        functions.template("LAST_DAY", DATE, "last_day(%s)", DATE);
        functions.template(
                "DATE_FROM_PARTS",
                DATE,
                "make_date(%s, 1, 1) + to_months(%s - 1) + to_days(%s - 1)",
                COUNT,
                COUNT,
                COUNT);
    }

    private static Sql now(Invocation call) {
        return Sql.literal(Instant.ofEpochMilli(call.context().time()));
    }

    private static DatePart unit(Invocation call) {
        return DatePart.named(call.constantText(0));
    }

    private static Sql part(Times times, String name, Sql value) {
        String upper = name.toUpperCase(Locale.ROOT);
        if (upper.startsWith("EPOCH")) {
            DatePart unit =
                    upper.equals("EPOCH") ? DatePart.SECOND : DatePart.named(upper.substring("EPOCH_".length()));
            return Times.whole(times.epoch(value), unit.nanos);
        }
        return switch (upper) {
            case "DAYOFWEEK", "DOW", "DW", "WEEKDAY" -> Sql.of(COUNT, "dayofweek(%s)", times.date(value));
            case "DAYOFWEEKISO" -> Sql.of(COUNT, "isodow(%s)", times.date(value));
            case "DAYOFYEAR", "DOY", "DY" -> Sql.of(COUNT, "dayofyear(%s)", times.date(value));
            case "TIMEZONE_HOUR", "TZH" -> Sql.of(COUNT, "(%s // 3600)", times.offsetSeconds(value));
            case "TIMEZONE_MINUTE", "TZM" -> Sql.of(COUNT, "(%s // 60 %% 60)", times.offsetSeconds(value));
            default -> field(times, DatePart.named(name), value);
        };
    }

    private static Sql field(Times times, DatePart part, Sql value) {
        if (!part.isShorterThanADay()) {
            return Sql.of(COUNT, "%s(%s)", part, times.date(value));
        }
        long within = switch (part) {
            case HOUR -> Times.DAY;
            case MINUTE, SECOND -> 60 * part.nanos;
            default -> Times.SECOND;
        };
        return Sql.of(COUNT, "(%s // %s)", Times.remainder(times.wallClock(value), within), part.nanos);
    }

    private static Sql truncate(Times times, DatePart part, Sql value) {
        if (!part.isShorterThanADay()) {
            Sql first = Sql.converted(DATE, "date_trunc('%s', %s)", part, times.date(value));
            return value.kind() == Kind.DATE ? first : times.withWallClock(value, times.wallClock(first));
        }
        // Stepping back from the instant keeps apart the two halves of the hour that a change of clocks repeats.
        if (value.kind().hasZone()) {
            Sql excess = Times.remainder(times.wallClock(value), part.nanos);
            return add(times, DatePart.NANOSECOND, Sql.converted(INTEGER, "- %s", excess), value);
        }
        return value.kind() == Kind.DATE ? value : Times.truncated(value, part.nanos);
    }

    private static Sql add(Times times, DatePart part, Sql amount, Sql value) {
        if (part.months > 0) {
            Sql date = Sql.converted(
                    DATE, "%s + to_months(CAST(%s AS INTEGER) * %s)", times.date(value), amount, part.months);
            Sql timeOfDay = Times.remainder(times.wallClock(value), Times.DAY);
            return times.withWallClock(value, Sql.of(NTZ, "(%s + %s)", times.wallClock(date), timeOfDay));
        }
        if (part.isShorterThanADay() && value.kind().hasZone()) {
            long step = value.kind() == Kind.TIMESTAMP_TZ ? part.nanos * Times.OFFSET_RANGE : part.nanos;
            return Sql.of(value.type().withScale(9), "(%s + %s * %s)", value, amount, step);
        }
        Sql moved = Sql.of(NTZ, "(%s + %s * %s)", times.wallClock(value), amount, part.nanos);
        return part.isShorterThanADay() && value.kind() != Kind.TIME ? moved : times.withWallClock(value, moved);
    }

    /** Counts the boundaries crossed, so that 23:59 to 00:01 is one day. */
    private static Sql difference(Invocation call) {
        boolean zoned = call.time(1).kind().hasZone() || call.time(2).kind().hasZone();
        DatePart part = unit(call);
        return Sql.converted(
                part == DatePart.NANOSECOND ? INTEGER : COUNT,
                "%s - %s",
                ordinal(call.times(), part, call.time(2), zoned),
                ordinal(call.times(), part, call.time(1), zoned));
    }

    private static Sql ordinal(Times times, DatePart part, Sql value, boolean zoned) {
        if (part.isShorterThanADay()) {
            return Times.whole(zoned ? times.instant(value) : times.wallClock(value), part.nanos);
        }
        Sql date = times.date(value);
        // The first day of the year 1 is a Monday, on which Snowflake's weeks begin.
        return part.months > 0
                ? Sql.of(COUNT, "((year(%1$s) * 12 + month(%1$s) - 1) // %2$s)", date, part.months)
                : Sql.of(COUNT, "((%s - DATE '0001-01-01') // %s)", date, part.nanos / Times.DAY);
    }

    private static Sql convertTimezone(Invocation call) {
        if (call.count() == 2) {
            return new Times(call.constantText(0)).convert(call.get(1, DataType.LTZ), DataType.TZ);
        }
        Sql instant = new Times(call.constantText(0)).instant(call.get(2, NTZ));
        return new Times(call.constantText(1)).wallClock(instant);
    }
}
