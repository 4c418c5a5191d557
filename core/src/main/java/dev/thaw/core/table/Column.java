package dev.thaw.core.table;

import dev.thaw.core.Words;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A column on both sides.
 *
 * @param nullable whether Snowflake allows NULL in it
 * @param allYears whether the ClickHouse server shows a DateTime64 outside the years 1900 to 2299 as it is
 */
public record Column(
        String sourceName,
        SourceType sourceType,
        boolean nullable,
        String targetName,
        TargetType targetType,
        boolean allYears) {

    public boolean acceptsNull() {
        return nullable && targetType.nullable();
    }

    /** The column's name in Avro. */
    public String field() {
        String ascii = Identifiers.ascii(targetName);
        return Character.isDigit(ascii.charAt(0)) ? "_" + ascii : ascii;
    }

    /** Whether two values mean the same. JSON may differ in spacing and key order, and zero in its sign. */
    public boolean same(@Nullable Object one, @Nullable Object other) {
        return Objects.equals(one, other)
                || (one != null && other != null && normal(one).equals(normal(other)));
    }

    /** The one spelling of all values that mean the same. */
    public Object normal(Object value) {
        if (value instanceof Double number) {
            // Adding zero makes -0.0 into 0.0, and changes nothing else.
            return number + 0.0;
        }
        return sourceType.isJson() && value instanceof String text ? JsonText.canonicalIfValid(text) : value;
    }

    /** Turns what a producer gave into the value's one form, and checks that both warehouses can hold it. */
    public @Nullable Object accept(@Nullable Object given) {
        Object value = given == null ? null : Coercion.apply(this, given);
        Fit.check(this, value);
        return value;
    }

    UnfitException unfit(Object value, String complaint) {
        String shown = value instanceof BigDecimal ? value.toString() : Values.text(value);
        return new UnfitException("column " + sourceName + ": " + Words.excerpt(shown, 60) + " " + complaint);
    }
}
