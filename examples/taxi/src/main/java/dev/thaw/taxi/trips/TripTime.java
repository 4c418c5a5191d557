package dev.thaw.taxi.trips;

import dev.thaw.queries.csv.DateOrder;
import dev.thaw.queries.csv.WrittenDate;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A time as a trip file has it. */
record TripTime(String text, WrittenDate date, LocalTime time) {
    private static final Pattern TIME = Pattern.compile("""
            (?:T|,?\\h++) (?<hour>\\d\\d?):(?<minute>\\d\\d) (?::(?<seconds>\\d\\d)(?:\\.(?<fraction>\\d{1,9}))?)?
            \\h?(?:(?<half>[AP])M)? \\h?(?:Z|UTC|\\+00(?::?00)?)?""", Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);

    private static final Pattern PORTAL = Pattern.compile("\\d\\d/\\d\\d/\\d{4} \\d\\d:\\d\\d:\\d\\d [AP]M");

    /** @throws IllegalArgumentException saying what the cell should have been, if it is a time in neither order */
    static TripTime parse(String cell) {
        WrittenDate date = WrittenDate.atStartOf(cell).orElseThrow(TripTime::notATime);
        Matcher parts = TIME.matcher(date.rest());
        if (!parts.matches()) {
            throw notATime();
        }
        return new TripTime(cell, date, timeOfDay(parts));
    }

    private static LocalTime timeOfDay(Matcher parts) {
        int hour = Integer.parseInt(parts.group("hour"));
        if (parts.group("half") != null) {
            if (hour > 12) {
                throw notATime();
            }
            hour = hour % 12 + (parts.group("half").equalsIgnoreCase("P") ? 12 : 0);
        }
        String seconds = parts.group("seconds");
        String fraction = parts.group("fraction");
        try {
            return LocalTime.of(
                    hour,
                    Integer.parseInt(parts.group("minute")),
                    seconds == null ? 0 : Integer.parseInt(seconds),
                    fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length())));
        } catch (DateTimeException e) {
            throw notATime();
        }
    }

    private static IllegalArgumentException notATime() {
        return new IllegalArgumentException("a time such as 2021-10-03 17:42:59");
    }

    /** Empty if there is no such date in this order. */
    Optional<Instant> in(DateOrder order) {
        return date.in(order).map(this::on);
    }

    Instant resolve(Supplier<DateOrder> order) {
        return on(date.resolve(order));
    }

    private Instant on(LocalDate day) {
        return day.atTime(time).toInstant(ZoneOffset.UTC);
    }

    /** Whether it is written exactly as the city's open data portal exports it, which puts the month first. */
    boolean isInPortalForm() {
        return PORTAL.matcher(text).matches();
    }
}
