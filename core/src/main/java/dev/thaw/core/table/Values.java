package dev.thaw.core.table;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.stream.LongStream;

/**
 * The one Java form of each kind of value.
 *
 * <p>NUMBER is a {@link Long} where the scale is 0 and it fits, else a {@link BigDecimal} at the column's scale. FLOAT
 * is a {@link Double}, BINARY a {@link Binary}, DATE a {@link LocalDate} and TIME a {@link LocalTime}. Every timestamp
 * is an {@link Instant}, with TIMESTAMP_NTZ read as UTC. VARCHAR and the JSON types are a {@link String}.
 */
public final class Values {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.nnnnnnnnn", Locale.ROOT);
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.nnnnnnnnn", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final int MAX_DIGITS = 38;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private Values() {}

    /** The exact text of a value, which {@link #fromText} reads back. */
    public static String text(Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (value instanceof Instant instant) {
            return TIMESTAMP.format(instant);
        } else if (value instanceof LocalTime time) {
            return TIME.format(time);
        } else if (value instanceof Binary binary) {
            return binary.hex();
        }
        return value.toString();
    }

    /** Reads a value's {@link #text}. */
    public static Object fromText(SourceType type, String text) {
        return switch (type.kind()) {
            case NUMBER -> rescale(new BigDecimal(text), type.scale());
            case FLOAT -> Double.valueOf(text);
            case BOOLEAN -> Boolean.valueOf(text);
            case BINARY -> new Binary(text);
            case DATE, TIME, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> parse(type, text);
            case VARCHAR, VARIANT, OBJECT, ARRAY -> text;
        };
    }

    /** Reads a date, time or timestamp in ISO form. A timestamp may have a space for its T, and an offset. */
    public static Object parse(SourceType type, String text) {
        if (type.isTimestamp()) {
            Object time = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    text.replaceFirst(" ", "T"), OffsetDateTime::from, LocalDateTime::from);
            return time instanceof OffsetDateTime zoned
                    ? zoned.toInstant()
                    : ((LocalDateTime) time).toInstant(ZoneOffset.UTC);
        }
        return type.kind() == SourceType.Kind.DATE ? LocalDate.parse(text) : LocalTime.parse(text);
    }

    /** @throws ArithmeticException if the number would have to be rounded, or is too long for any column */
    public static Object number(BigDecimal number, int scale) {
        // Checked first, since rescaling 1E+999999999 would take minutes.
        if (number.signum() != 0 && Math.abs((long) number.precision() - number.scale()) > MAX_DIGITS) {
            throw new ArithmeticException();
        }
        return rescale(number, scale);
    }

    /** Like {@link #number}, for a number that a warehouse gave. */
    public static Object rescale(BigDecimal number, int scale) {
        BigDecimal scaled = number.setScale(scale, RoundingMode.UNNECESSARY);
        return scale == 0 && (scaled.precision() <= 18 || scaled.unscaledValue().bitLength() < Long.SIZE)
                ? (Object) scaled.longValue()
                : scaled;
    }

    public static BigDecimal decimal(Object number) {
        return number instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) number;
    }

    /** A date or timestamp as an instant. */
    public static Instant instant(Object value) {
        return value instanceof LocalDate date
                ? date.atStartOfDay(ZoneOffset.UTC).toInstant()
                : (Instant) value;
    }

    /** The instant that is so many units of 10^-scale seconds after 1970. */
    public static Instant fromTicks(long ticks, int scale) {
        long perSecond = powerOfTen(scale);
        return Instant.ofEpochSecond(
                Math.floorDiv(ticks, perSecond), Math.floorMod(ticks, perSecond) * powerOfTen(9 - scale));
    }

    public static long toTicks(Instant instant, int scale) {
        return instant.getEpochSecond() * powerOfTen(scale) + instant.getNano() / powerOfTen(9 - scale);
    }

    public static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }
}
