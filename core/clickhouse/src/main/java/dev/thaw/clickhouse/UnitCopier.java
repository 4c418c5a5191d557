package dev.thaw.clickhouse;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.Values;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;

/**
 * Writes a value that is a whole number of units on both sides, without making an object of it. Its bounds are found by asking the
 * general path, {@link Column#fits}.
 */
public final class UnitCopier {

    private static final int MAX_DIGITS = 18;

    private final long givenPerUnit;
    private final long targetPerUnit;
    private final long min;
    private final long max;
    private final int width;

    private UnitCopier(Column column, long givenPerUnit, long targetPerUnit, LongFunction<Object> ofUnits) {
        this.givenPerUnit = givenPerUnit;
        this.targetPerUnit = targetPerUnit;
        this.min = -furthest(units -> fits(column, ofUnits, -units));
        this.max = furthest(units -> fits(column, ofUnits, units));
        this.width = column.targetType().bytes();
    }

    /** For a number that is given without its point, at its column's scale. */
    public static Optional<UnitCopier> ofNumber(Column column) {
        int given = column.sourceType().scale();
        int stored = column.targetType().scale();
        return given - stored > MAX_DIGITS
                ? Optional.empty()
                : Optional.of(new UnitCopier(
                        column,
                        Values.powerOfTen(given - stored),
                        1,
                        units -> given == 0
                                ? (Object) units
                                : BigDecimal.valueOf(units, stored).setScale(given)));
    }

    /** For a date that is given in days since 1970. */
    public static Optional<UnitCopier> ofDate(Column column) {
        return column.targetType().is(TargetType.Kind.DATE, TargetType.Kind.DATE32)
                ? Optional.of(new UnitCopier(column, 1, 1, LocalDate::ofEpochDay))
                : Optional.empty();
    }

    /** For a timestamp that is given in parts of a second since 1970, with so many digits. */
    public static Optional<UnitCopier> ofTimestamp(Column column, int givenScale) {
        TargetType target = column.targetType();
        int scale = Math.min(givenScale, Math.min(column.sourceType().scale(), target.scale()));
        return target.isString()
                ? Optional.empty()
                : Optional.of(new UnitCopier(
                        column,
                        Values.powerOfTen(givenScale - scale),
                        Values.powerOfTen(target.scale() - scale),
                        ticks -> Values.fromTicks(ticks, scale)));
    }

    /** Returns false if the value may not fit. What was written must then be taken back. */
    public boolean copy(long given, RowBinaryWriter out) {
        long units = givenPerUnit == 1 ? given : given / givenPerUnit;
        out.fixed(units * targetPerUnit, width);
        return units >= min && units <= max && units * givenPerUnit == given;
    }

    /** The largest number that passes a test which every smaller one, down to zero, passes too. */
    private static long furthest(LongPredicate test) {
        long found = 0;
        for (long bit = 1L << 62; bit > 0; bit >>= 1) {
            found = test.test(found | bit) ? found | bit : found;
        }
        return found;
    }

    private static boolean fits(Column column, LongFunction<Object> ofUnits, long units) {
        try {
            return column.fits(ofUnits.apply(units));
        } catch (DateTimeException | ArithmeticException e) {
            return false;
        }
    }
}
