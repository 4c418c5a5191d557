package dev.thaw.relay.format;

import static dev.thaw.model.type.Encoding.MICROSECONDS;
import static dev.thaw.model.type.Encoding.MILLISECONDS;
import static dev.thaw.model.type.Encoding.NANOSECONDS;
import static dev.thaw.model.type.Encoding.SECONDS;
import static dev.thaw.model.type.Values.powerOfTen;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.Encoding;
import dev.thaw.model.type.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts of time since 1970 or since midnight, and what their size says about their unit. */
final class Counts {
    static final String INFINITY =
            "is outside the years 1 to 9999, as PostgreSQL's infinity is. Have the producer send NULL or 9999-12-31";

    private static final long HOUR = 3_600;
    private static final long DAY = 24 * HOUR;
    private static final long YEAR = 365 * DAY;
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    /** Debezium's counts for infinity lie beyond this, in any unit. */
    private static final long ALMOST_INFINITE = 9_223_372_036_000_000_000L;

    private static final List<Encoding> DEBEZIUMS_UNITS = List.of(MILLISECONDS, MICROSECONDS, NANOSECONDS);

    private Counts() {}

    static boolean isCount(Object value) {
        return value instanceof Long || value instanceof Integer;
    }

    static boolean isInfinite(long count) {
        return count >= ALMOST_INFINITE || count <= -ALMOST_INFINITE;
    }

    static LocalDate date(long days) {
        if (days < FIRST_DAY || days > LAST_DAY) {
            throw new UnfitException(INFINITY);
        }
        return LocalDate.ofEpochDay(days);
    }

    static LocalTime time(long count, Encoding unit) {
        if (!isInDay(count, unit)) {
            throw new UnfitException(
                    "is no time of day in " + unit + ", which ends before 24:00. Have the producer send one");
        }
        return LocalTime.ofNanoOfDay(count * powerOfTen(9 - unit.scale()));
    }

    static Instant instant(long count, Encoding unit) {
        if (isInfinite(count) || !isInCalendar(count, unit)) {
            throw new UnfitException(INFINITY);
        }
        return Values.fromTicks(count, unit.scale());
    }

    /** @param count has at most 19 digits before its point, and few after it */
    static Instant instant(BigDecimal count, Encoding unit) {
        BigDecimal whole = count.setScale(0, RoundingMode.FLOOR);
        return instant(whole.longValueExact(), unit)
                .plusNanos(
                        count.subtract(whole).movePointRight(9 - unit.scale()).longValue());
    }

    private static boolean isInDay(long count, Encoding unit) {
        return count >= 0 && count < DAY * powerOfTen(unit.scale());
    }

    private static long day(long count, Encoding unit) {
        return Math.floorDiv(count, DAY * powerOfTen(unit.scale()));
    }

    private static boolean isInCalendar(long count, Encoding unit) {
        return day(count, unit) >= FIRST_DAY && day(count, unit) <= LAST_DAY;
    }

    /** Snowflake's rule: the finest unit in which the count is a year or more. It would take 9999-12-31 for 1978, and this does not. */
    static Encoding unitBySize(long count) {
        Encoding unit = SECONDS;
        for (Encoding finer : DEBEZIUMS_UNITS) {
            unit = Math.abs(count / powerOfTen(finer.scale())) >= YEAR ? finer : unit;
        }
        Encoding evident = evidentUnit(count);
        return evident == null ? unit : evident;
    }

    /**
     * The unit in which a count is an ordinary time: 10 to 130 years from 1970, or the first or the last day that there is. Any
     * coarser unit puts it outside the calendar, and a finer one at an odd moment close to the start of 1970.
     *
     * @return null if that leaves a doubt
     */
    static @Nullable Encoding evidentUnit(long count) {
        for (Encoding unit : List.of(MILLISECONDS, MICROSECONDS)) {
            if (isInCalendar(count, unit)) {
                long years = Math.abs(count / powerOfTen(unit.scale())) / YEAR;
                boolean isOddIfFiner = count % (HOUR * powerOfTen(unit.scale() + 3)) != 0;
                return isFirstOrLastDay(count, unit) || (years >= 10 && years < 130 && isOddIfFiner) ? unit : null;
            }
        }
        return NANOSECONDS;
    }

    /**
     * The same for a field's first count, on which all others will rest. A finer unit must not make it a full second either.
     *
     * @param digits those of a second that the source may have
     */
    static @Nullable Encoding firstUnit(long count, int digits) {
        Encoding unit = evidentUnit(count);
        if (unit == null || digits <= unit.scale() || isFirstOrLastDay(count, unit)) {
            return unit;
        }
        return count % powerOfTen(unit.scale() + 3) == 0 ? null : unit;
    }

    private static boolean isFirstOrLastDay(long count, Encoding unit) {
        return day(count, unit) == FIRST_DAY || day(count, unit) == LAST_DAY;
    }

    /**
     * The same for a time of day. Any coarser unit puts the count past midnight, and a finer one at an odd moment just after it.
     *
     * @param digits those of a second that the source may have
     */
    static @Nullable Encoding evidentUnitOfDay(long count, int digits) {
        if (count < DAY) {
            return null;
        }
        for (Encoding unit : DEBEZIUMS_UNITS) {
            if (isInDay(count, unit)) {
                boolean isOddIfFiner = count % powerOfTen(unit.scale() + 3) != 0;
                if (unit.equals(MILLISECONDS)) {
                    // Microseconds are every connector's default, whatever the column's digits.
                    return isOddIfFiner && (digits <= 3 || count % 1_000 == 0) ? unit : null;
                }
                return isOddIfFiner || digits <= 6 || unit.equals(NANOSECONDS) ? unit : null;
            }
        }
        return null;
    }
}
