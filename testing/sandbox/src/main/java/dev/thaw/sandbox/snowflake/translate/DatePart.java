package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A unit of the calendar, counted in months, or of the clock, counted in nanoseconds. */
enum DatePart {
    YEAR(12, 0, "Y YY YYY YYYY YR YEARS YRS"),
    QUARTER(3, 0, "Q QTR QTRS QUARTERS"),
    MONTH(1, 0, "MM MON MONS MONTHS"),
    WEEK(0, 7 * Times.DAY, "W WK WEEKS WEEKOFYEAR WOY WY WEEKISO"),
    DAY(0, Times.DAY, "D DD DAYS DAYOFMONTH"),
    HOUR(0, 3_600 * Times.SECOND, "H HH HR HOURS HRS"),
    MINUTE(0, 60 * Times.SECOND, "M MI MIN MINUTES MINS"),
    SECOND(0, Times.SECOND, "S SEC SECONDS SECS"),
    MILLISECOND(0, 1_000_000, "MS MSEC MILLISECONDS"),
    MICROSECOND(0, 1_000, "US USEC MICROSECONDS"),
    NANOSECOND(0, 1, "NS NSEC NANOSEC NANOSECONDS");

    final int months;
    final long nanos;
    private final String aliases;

    DatePart(int months, long nanos, String aliases) {
        this.months = months;
        this.nanos = nanos;
        this.aliases = aliases;
    }

    static DatePart named(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(part -> part.name().equals(upper)
                        || List.of(part.aliases.split(" ")).contains(upper))
                .findFirst()
                .orElseThrow(() -> SnowflakeException.compilation(
                        "002151", "22023", "['" + name + "'] is not a valid date/time component"));
    }

    boolean isShorterThanADay() {
        return compareTo(DAY) > 0;
    }
}
