package dev.thaw.model.type;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;

/** What the {@linkplain ColumnType column types} share in handling values. */
public final class Values {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.nnnnnnnnn", Locale.ROOT);
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.nnnnnnnnn", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private Values() {}

    /** The exact text of a value, which {@link ColumnType#fromText} reads back. */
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

    /** Any value as a message shows it, also one that no column takes. */
    public static String describe(Object value) {
        if (value instanceof byte[] bytes) {
            return "the bytes " + HexFormat.of().withUpperCase().formatHex(bytes, 0, Math.min(bytes.length, 32));
        } else if (value instanceof Map) {
            return "an object";
        } else if (value instanceof Collection || value.getClass().isArray()) {
            return "a list";
        }
        // The plain text of 1E+999999999 would fill the memory.
        return value instanceof BigDecimal ? value.toString() : text(value);
    }

    /** Whether text has half of a surrogate pair, which has no UTF-8 form. */
    public static boolean hasHalfCharacter(String text) {
        return !isText(text, Integer.MAX_VALUE);
    }

    /** @throws ArithmeticException if the number would have to be rounded */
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

    /** Whether a date or a timestamp lies from the start of one year up to, and without, another. */
    static boolean isInYears(Object value, int first, int end) {
        long day = Math.floorDiv(instant(value).getEpochSecond(), 86_400);
        return day >= LocalDate.of(first, 1, 1).toEpochDay()
                && day < LocalDate.of(end, 1, 1).toEpochDay();
    }

    static boolean hasScale(int nanos, int scale) {
        return nanos % powerOfTen(9 - scale) == 0;
    }

    /** Half of a surrogate pair has no UTF-8 form, and would be stored as a question mark. */
    static boolean isText(String text, int maxCharacters) {
        boolean paired = false;
        for (int at = 0; at < text.length(); at++) {
            paired |= Character.isSurrogate(text.charAt(at));
        }
        return paired
                ? text.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE)
                        && text.codePointCount(0, text.length()) <= maxCharacters
                : text.length() <= maxCharacters;
    }
}
