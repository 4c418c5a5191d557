package dev.thaw.model.type;

import dev.thaw.model.type.TargetType.Kind;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A value is a {@link Long} where the scale is 0 and it fits, else a {@link BigDecimal} at the column's scale. */
public record NumberType(int size, int scale) implements ColumnType {
    private static final int MAX_DIGITS = 38;

    @Override
    public @Nullable Object coerce(Object given) {
        if (given instanceof Long && scale == 0) {
            return given;
        } else if (!(given instanceof Number)) {
            return null;
        }
        BigDecimal number = given instanceof BigDecimal exact ? exact : new BigDecimal(given.toString());
        // Checked first, since rescaling 1E+999999999 would take minutes.
        if (number.signum() != 0 && Math.abs((long) number.precision() - number.scale()) > MAX_DIGITS) {
            throw new ArithmeticException();
        }
        return Values.rescale(number, scale);
    }

    @Override
    public Object fromText(String text) {
        return Values.rescale(new BigDecimal(text), scale);
    }

    @Override
    public boolean holds(Object value) {
        return hasDigits(value, size - scale);
    }

    @Override
    public String defaultTarget() {
        return scale > 0 ? "Decimal(" + size + "," + scale + ")" : size <= 18 ? "Int64" : "Int128";
    }

    @Override
    public boolean canBeStoredAs(TargetType target) {
        return target.is(Kind.INT, Kind.UINT) || (target.is(Kind.DECIMAL) && target.scale() <= scale);
    }

    @Override
    public boolean fitsIn(TargetType target, boolean allYears, Object value) {
        return switch (target.kind()) {
            case INT -> hasBits(value, target.bytes() * 8 - 1);
            case UINT -> Values.decimal(value).signum() >= 0 && hasBits(value, target.bytes() * 8);
            default -> hasDigits(value, target.precision() - target.scale()) && hasPlaces(value, target.scale());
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

    @Override
    public boolean canGrow() {
        return true;
    }

    @Override
    public String toString() {
        return "NUMBER(" + size + "," + scale + ")";
    }
}
