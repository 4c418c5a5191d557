package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.types.DataType.FLOAT;
import static dev.thaw.sandbox.snowflake.types.DataType.MAX_DIGITS;

import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Arithmetic on {@code NUMBER} and {@code FLOAT}, with Snowflake's rules for the digits of the result. */
final class Numbers {
    private static final int MAX_DERIVED_SCALE = 12;

    private Numbers() {}

    static Sql add(String operator, Sql left, Sql right) {
        DataType common = CommonType.of(left.type(), right.type());
        DataType type = common.kind() == Kind.FLOAT ? FLOAT : DataType.number(common.size() + 1, common.scale());
        return Sql.converted(type, "%s %s %s", widened(left, type), operator, widened(right, type));
    }

    static Sql multiply(Sql left, Sql right) {
        if (eitherIsFloat(left, right)) {
            return Sql.of(FLOAT, "(%s * %s)", widened(left, FLOAT), widened(right, FLOAT));
        }
        DataType a = left.type();
        DataType b = right.type();
        int scale = Math.min(a.scale() + b.scale(), Math.max(MAX_DERIVED_SCALE, Math.max(a.scale(), b.scale())));
        DataType type = DataType.number(a.wholeDigits() + b.wholeDigits() + scale, scale);
        DataType room = DataType.number(a.size() + b.size(), a.scale());
        return Sql.converted(type, "%s * %s", widened(left, room), right);
    }

    /** A {@code NUMBER} gains six digits after the point, and the last one is rounded. */
    static Sql divide(Sql left, Sql right) {
        if (eitherIsFloat(left, right)) {
            return Sql.of(FLOAT, "(%s / %s)", widened(left, FLOAT), notZero(widened(right, FLOAT)));
        }
        DataType a = left.type();
        int scale = Math.max(a.scale(), Math.min(a.scale() + 6, MAX_DERIVED_SCALE));
        // One digit more than is kept, for the cast to round away.
        BigInteger factor = powerOfTen(scale + 1 - a.scale() + right.type().scale());
        return Sql.converted(
                DataType.number(a.wholeDigits() + right.type().scale() + scale, scale),
                "CAST(%s * %s // %s AS DECIMAL(38,0)) * %s",
                unscaled(left),
                factor,
                unscaled(right),
                BigDecimal.ONE.movePointLeft(scale + 1).toPlainString());
    }

    /** {@code FLOOR(a / b)} of two integers, without the rounding in between. */
    static Sql floorDivide(Sql left, Sql right) {
        return Sql.converted(
                DataType.INTEGER,
                "%1$s // %2$s - CASE WHEN (%1$s < 0) <> (%2$s < 0) THEN abs(sign(%1$s %% %2$s)) ELSE 0 END",
                left,
                right);
    }

    static Sql modulo(Sql left, Sql right) {
        DataType type = CommonType.of(left.type(), right.type());
        return Sql.converted(type, "%s %% %s", widened(left, type), notZero(widened(right, type)));
    }

    /** The digits of a {@code NUMBER} without the point, as a 128-bit integer. */
    static Sql unscaled(Sql number) {
        int scale = number.type().scale();
        return scale == 0
                ? widened(number, DataType.INTEGER)
                : Sql.converted(
                        DataType.INTEGER,
                        "%s * %s",
                        widened(number, DataType.number(MAX_DIGITS, scale)),
                        powerOfTen(scale));
    }

    static BigInteger powerOfTen(int exponent) {
        return BigInteger.TEN.pow(exponent);
    }

    static boolean isInteger(Sql value) {
        return value.kind() == Kind.NUMBER && value.type().scale() == 0;
    }

    private static boolean eitherIsFloat(Sql left, Sql right) {
        return left.kind() == Kind.FLOAT || right.kind() == Kind.FLOAT;
    }

    private static Sql widened(Sql value, DataType type) {
        return value.type().storage().equals(type.storage()) ? value : Sql.converted(type, "%s", value);
    }

    private static Sql notZero(Sql divisor) {
        Sql failure = Sql.failure(divisor.type(), "100051", "22012", "'Division by zero'");
        return Sql.of(divisor.type(), "CASE WHEN %1$s = 0 THEN %2$s ELSE %1$s END", divisor, failure);
    }
}
