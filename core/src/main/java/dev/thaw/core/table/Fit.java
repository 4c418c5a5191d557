package dev.thaw.core.table;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Decides whether both warehouses can hold a value exactly. Nothing is ever clamped, rounded or zeroed to fit. */
public final class Fit {
    private static final long FIRST_SECOND = startOf(1);
    private static final long END_SECOND = startOf(10_000);
    private static final long START_OF_1900 = startOf(1900);
    private static final long START_OF_2300 = startOf(2300);
    private static final long DAY = 86_400;

    private Fit() {}

    /** @throws UnfitException naming the column and the value */
    public static void check(Column column, @Nullable Object value) {
        if (value == null) {
            if (!column.acceptsNull()) {
                throw new UnfitException("column " + column.sourceName() + ": NULL does not fit "
                        + (column.nullable() ? column.targetType() : column.sourceType() + " NOT NULL"));
            }
        } else if (!fitsSource(column.sourceType(), value)) {
            throw column.unfit(value, "does not fit " + column.sourceType());
        } else if (!fitsTarget(column.targetType(), column.allYears(), value)) {
            throw column.unfit(value, "does not fit " + column.targetType());
        }
    }

    private static boolean fitsSource(SourceType type, Object value) {
        return switch (type.kind()) {
            case NUMBER -> hasDigits(value, type.size() - type.scale());
            case VARCHAR -> isText((String) value, type.size());
            case BINARY -> ((Binary) value).hex().length() / 2 <= type.size();
            case TIME -> hasScale(((LocalTime) value).toNanoOfDay(), type.scale());
            case DATE, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                within(value, FIRST_SECOND, END_SECOND, type.scale());
            case VARIANT, OBJECT, ARRAY -> isText((String) value, Integer.MAX_VALUE);
            case FLOAT, BOOLEAN -> true;
        };
    }

    public static boolean fitsTarget(TargetType type, boolean allYears, Object value) {
        return switch (type.kind()) {
            case INT -> hasBits(value, type.bytes() * 8 - 1);
            case UINT ->
                (value instanceof Long whole ? whole >= 0 : ((BigDecimal) value).signum() >= 0)
                        && hasBits(value, type.bytes() * 8);
            case DECIMAL -> hasDigits(value, type.precision() - type.scale()) && hasPlaces(value, type.scale());
            case FLOAT -> type.bytes() == 8 || value.equals((double) ((Double) value).floatValue());
            case DATE -> within(value, 0, 65_536 * DAY, 0);
            case DATE32 -> within(value, START_OF_1900, START_OF_2300, 0);
            case DATETIME -> within(value, 0, 1L << 32, 0);
            case DATETIME64 ->
                (allYears && type.scale() <= 7)
                        ? within(value, FIRST_SECOND, END_SECOND, type.scale())
                        : within(
                                value,
                                START_OF_1900,
                                Math.min(START_OF_2300, Long.MAX_VALUE / Values.powerOfTen(type.scale())),
                                type.scale());
            case STRING, BOOL -> true;
        };
    }

    private static boolean hasDigits(Object value, int wholeDigits) {
        if (value instanceof Long whole) {
            return wholeDigits > 18
                    || (whole > -Values.powerOfTen(wholeDigits) && whole < Values.powerOfTen(wholeDigits));
        }
        BigDecimal number = (BigDecimal) value;
        return number.signum() == 0 || number.precision() - number.scale() <= wholeDigits;
    }

    private static boolean hasPlaces(Object value, int places) {
        return !(value instanceof BigDecimal number)
                || number.scale() <= places
                || number.stripTrailingZeros().scale() <= places;
    }

    private static boolean hasBits(Object value, int bits) {
        if (value instanceof Long whole) {
            return Long.SIZE - Long.numberOfLeadingZeros(whole < 0 ? ~whole : whole) <= bits;
        }
        return hasPlaces(value, 0) && ((BigDecimal) value).toBigInteger().bitLength() <= bits;
    }

    private static boolean within(Object value, long firstSecond, long endSecond, int scale) {
        Instant instant = Values.instant(value);
        return instant.getEpochSecond() >= firstSecond
                && instant.getEpochSecond() < endSecond
                && hasScale(instant.getNano(), scale);
    }

    private static boolean hasScale(long nanos, int scale) {
        return nanos % Values.powerOfTen(9 - scale) == 0;
    }

    /** Half of a surrogate pair has no UTF-8 form, and would be stored as a question mark. */
    private static boolean isText(String text, int maxCharacters) {
        boolean paired = false;
        for (int at = 0; at < text.length(); at++) {
            paired |= Character.isSurrogate(text.charAt(at));
        }
        return paired
                ? text.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE)
                        && text.codePointCount(0, text.length()) <= maxCharacters
                : text.length() <= maxCharacters;
    }

    private static long startOf(int year) {
        return LocalDate.of(year, 1, 1).toEpochSecond(LocalTime.MIDNIGHT, ZoneOffset.UTC);
    }
}
