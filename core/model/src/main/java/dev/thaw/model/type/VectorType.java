package dev.thaw.model.type;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.table.UnfitException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value is a {@link String} such as {@code [1.5,2.0]}, with each element as Java prints a float or an int. A vector has at
 * least one element, so ClickHouse can keep NULL as an empty array.
 */
public record VectorType(boolean floats, int size) implements ColumnType {
    private static final Pattern SYNTAX = Pattern.compile("VECTOR\\((FLOAT|INT), ?(\\d{1,4})\\)");

    /** A decimal of up to so many digits is taken for a float that was printed. */
    private static final int FLOAT_DIGITS = 9;

    static Optional<ColumnType> parse(String text) {
        Matcher parts = SYNTAX.matcher(text);
        return parts.matches()
                ? Optional.of(new VectorType(parts.group(1).equals("FLOAT"), Integer.parseInt(parts.group(2))))
                : Optional.empty();
    }

    /** The texts of a value's elements. */
    public static Stream<String> elements(Object value) {
        return Stream.of(value.toString().replaceAll("[\\[\\]\"\\s]", "").split(",", -1));
    }

    /** The value with these floats or ints. */
    public static String of(Stream<? extends Number> elements) {
        return elements.map(Number::toString).collect(joining(",", "[", "]"));
    }

    @Override
    public @Nullable Object coerce(Object given) {
        Object text = given instanceof float[] array
                ? Arrays.toString(array)
                : given instanceof int[] array ? Arrays.toString(array) : given;
        if (!(text instanceof String || text instanceof List)) {
            return null;
        } else if (floats && !elements(text).allMatch(VectorType::isFloat)) {
            throw new UnfitException("has an element that a 32-bit float would round");
        }
        return fromText(text.toString());
    }

    private static boolean isFloat(String element) {
        double exact = Double.parseDouble(element);
        float rounded = (float) exact;
        return Double.compare(exact, rounded) == 0
                || (Float.isFinite(rounded) && rounded != 0 && new BigDecimal(element).precision() <= FLOAT_DIGITS);
    }

    @Override
    public Object fromText(String text) {
        return floats
                ? of(elements(text).map(Float::valueOf))
                : of(elements(text).map(Integer::valueOf));
    }

    @Override
    public boolean holds(Object value) {
        return ((String) value).chars().filter(character -> character == ',').count() + 1 == size;
    }

    @Override
    public Object normalize(Object value) {
        return ((String) value).replaceAll("-(0\\.0[,\\]])", "$1");
    }

    @Override
    public String defaultTarget() {
        return floats ? "Array(Float32)" : "Array(Int32)";
    }

    @Override
    public boolean canBeStoredAs(TargetType target) {
        return target.name().equals(defaultTarget());
    }

    @Override
    public boolean comparesAlike() {
        return false;
    }

    @Override
    public Stored stored() {
        return new Stored(kind(), size, 0, toString());
    }

    @Override
    public String toString() {
        return "VECTOR(" + (floats ? "FLOAT" : "INT") + ", " + size + ")";
    }
}
