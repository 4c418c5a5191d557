package dev.thaw.producer.trips;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a trip file, with the headers that the TLC has used for them over the years. */
enum TripField {
    VENDOR_ID(Type.WHOLE, "vendorid"),
    PICKUP_DATETIME(Type.TIME, "tpeppickupdatetime", "lpeppickupdatetime", "pickupat"),
    DROPOFF_DATETIME(Type.TIME, "tpepdropoffdatetime", "lpepdropoffdatetime", "dropoffat"),
    PASSENGER_COUNT(Type.WHOLE),
    TRIP_DISTANCE(Type.AMOUNT),
    RATECODE_ID(Type.WHOLE, "ratecode"),
    STORE_FWD_FLAG(Type.FLAG, "storeandfwdflag", "storeandforward"),
    PU_LOCATION_ID(Type.WHOLE, "pickuplocationid"),
    DO_LOCATION_ID(Type.WHOLE, "dropofflocationid"),
    PAYMENT_TYPE(Type.WHOLE),
    FARE_AMOUNT(Type.AMOUNT),
    EXTRA(Type.AMOUNT, "surcharge"),
    MTA_TAX(Type.AMOUNT),
    TIP_AMOUNT(Type.AMOUNT),
    TOLLS_AMOUNT(Type.AMOUNT),
    TOTAL_AMOUNT(Type.AMOUNT);

    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,18}(\\.\\d{0,20})?|\\.\\d{1,20})([eE][+-]?\\d{1,2})?");
    private static final DateTimeFormatter ISO = format("uuuu-MM-dd['T'][ ]H:mm[:ss[.SSSSSSSSS][.SSSSSS][.SSS]]");

    /** As the city's open data portal exports it. AM or PM shows that the month comes first. */
    private static final DateTimeFormatter PORTAL = format("M/d/uuuu h:mm[:ss] a");

    private enum Type {
        WHOLE,
        AMOUNT,
        TIME,
        FLAG
    }

    private final Type type;
    private final String headers;

    TripField(Type type, String... otherHeaders) {
        this.type = type;
        this.headers = " " + simplify(name()) + " " + String.join(" ", otherHeaders) + " ";
    }

    static Optional<TripField> forHeader(String header) {
        String simple = simplify(header);
        return Stream.of(values())
                .filter(field -> !simple.isEmpty() && field.headers.contains(" " + simple + " "))
                .findFirst();
    }

    private static String simplify(String header) {
        return header.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    private static DateTimeFormatter format(String pattern) {
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern)
                .toFormatter(Locale.US)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** @throws IllegalArgumentException saying what the cell should have been */
    @Nullable
    Object parse(String cell) {
        if (cell.isEmpty() && type != Type.TIME) {
            return null;
        }
        return switch (type) {
            case AMOUNT -> number(cell).doubleValue();
            case WHOLE -> whole(number(cell));
            case TIME -> time(cell);
            case FLAG -> flag(cell.toUpperCase(Locale.ROOT));
        };
    }

    private static BigDecimal number(String cell) {
        if (!NUMBER.matcher(cell).matches()) {
            throw new IllegalArgumentException("a number such as 12.5");
        }
        return new BigDecimal(cell);
    }

    private static long whole(BigDecimal number) {
        try {
            return number.intValueExact();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("a whole number such as 2", e);
        }
    }

    private static Instant time(String cell) {
        try {
            return LocalDateTime.parse(cell, cell.contains("/") ? PORTAL : ISO).toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("a time such as 2021-10-03 17:42:59", e);
        }
    }

    private static String flag(String cell) {
        if (!cell.matches("[YN]")) {
            throw new IllegalArgumentException("Y or N");
        }
        return cell;
    }
}
