package dev.thaw.taxi.trips;

import static java.util.Map.entry;

import dev.thaw.queries.csv.DateOrder;
import dev.thaw.queries.csv.DecimalMark;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a trip file, with the headers that the TLC has used for them over the years. */
enum TripField {
    VENDOR_ID(Type.VENDOR, "vendorname"),
    PICKUP_DATETIME(Type.TIME, "tpeppickupdatetime", "lpeppickupdatetime", "trippickupdatetime", "pickupat"),
    DROPOFF_DATETIME(Type.TIME, "tpepdropoffdatetime", "lpepdropoffdatetime", "tripdropoffdatetime", "dropoffat"),
    PASSENGER_COUNT(Type.WHOLE),
    TRIP_DISTANCE(Type.AMOUNT),
    RATECODE_ID(Type.WHOLE, "ratecode"),
    STORE_FWD_FLAG(Type.FLAG, "storeandfwdflag", "storeandforward"),
    PU_LOCATION_ID(Type.WHOLE, "pickuplocationid"),
    DO_LOCATION_ID(Type.WHOLE, "dropofflocationid"),
    PAYMENT_TYPE(Type.PAYMENT),
    FARE_AMOUNT(Type.AMOUNT, "fareamt"),
    EXTRA(Type.AMOUNT, "surcharge"),
    MTA_TAX(Type.AMOUNT),
    TIP_AMOUNT(Type.AMOUNT, "tipamt"),
    TOLLS_AMOUNT(Type.AMOUNT, "tollsamt"),
    TOTAL_AMOUNT(Type.AMOUNT, "totalamt");

    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,18}(\\.\\d{0,20})?|\\.\\d{1,20})([eE][+-]?\\d{1,2})?");

    /** How exports of R, pandas, MySQL, Excel and others write that there is no value. */
    private static final Set<String> NOTHING = Set.of("", "NA", "N/A", "#N/A", "NAN", "\\N", "NULL");

    /** Until 2015, vendors and payments had names in place of today's codes. */
    private static final Map<String, Long> VENDORS = Map.of("CMT", 1L, "VTS", 2L, "DDS", 3L);

    private static final Map<String, Long> PAYMENTS = Map.ofEntries(
            entry("CRD", 1L),
            entry("CREDIT", 1L),
            entry("CSH", 2L),
            entry("CASH", 2L),
            entry("NOC", 3L),
            entry("NO CHARGE", 3L),
            entry("DIS", 4L),
            entry("DISPUTE", 4L),
            entry("UNK", 5L));

    private enum Type {
        WHOLE,
        VENDOR,
        PAYMENT,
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

    /** Until mid-2016, files had coordinates in place of zones. */
    boolean isReplacedIn(List<String> header) {
        return (this == PU_LOCATION_ID || this == DO_LOCATION_ID)
                && header.stream().map(TripField::simplify).anyMatch(name -> name.matches("pickuplongitude|startlon"));
    }

    boolean isNumber() {
        return type == Type.AMOUNT || type == Type.WHOLE;
    }

    private static String simplify(String header) {
        return header.toLowerCase(Locale.ROOT).replaceAll("[\\p{Punct}\\h]", "");
    }

    /** @throws IllegalArgumentException saying what the cell should have been */
    @Nullable
    Object parse(String cell, DecimalMark mark, Supplier<DateOrder> order) {
        if (type != Type.TIME && NOTHING.contains(cell.toUpperCase(Locale.ROOT))) {
            return null;
        }
        return switch (type) {
            case AMOUNT -> number(mark.plain(cell)).doubleValue();
            case WHOLE -> whole(mark.plain(cell));
            case VENDOR -> code(cell, VENDORS);
            case PAYMENT -> code(cell, PAYMENTS);
            case TIME -> TripTime.parse(cell).resolve(order);
            case FLAG -> flag(cell.toUpperCase(Locale.ROOT));
        };
    }

    private static long code(String cell, Map<String, Long> names) {
        Long code = names.get(cell.toUpperCase(Locale.ROOT));
        return code != null ? code : whole(cell);
    }

    private static BigDecimal number(String cell) {
        if (!NUMBER.matcher(cell).matches()) {
            throw new IllegalArgumentException("a number such as 12.5");
        }
        return new BigDecimal(cell);
    }

    private static long whole(String cell) {
        try {
            return number(cell).intValueExact();
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new IllegalArgumentException("a whole number such as 2", e);
        }
    }

    private static String flag(String cell) {
        return switch (cell) {
            case "Y", "1" -> "Y";
            case "N", "0" -> "N";
            default -> throw new IllegalArgumentException("Y or N");
        };
    }
}
