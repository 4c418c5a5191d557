package dev.thaw.model.type;

import dev.thaw.model.type.TargetType.Kind;
import org.jspecify.annotations.Nullable;

/** A value is a {@link Double}. */
public record FloatType() implements ColumnType {
    @Override
    public @Nullable Object coerce(Object given) {
        if (given instanceof Double) {
            return given;
        }
        return given instanceof Float || given instanceof Integer ? ((Number) given).doubleValue() : null;
    }

    @Override
    public Object fromText(String text) {
        return Double.valueOf(text);
    }

    @Override
    public Object normalize(Object value) {
        // Adding zero makes -0.0 into 0.0, and changes nothing else.
        return (Double) value + 0.0;
    }

    @Override
    public String defaultTarget() {
        return "Float64";
    }

    @Override
    public boolean canBeStoredAs(TargetType target) {
        return target.is(Kind.FLOAT);
    }

    @Override
    public boolean fitsIn(TargetType target, boolean allYears, Object value) {
        return target.bytes() == Double.BYTES || value.equals((double) ((Double) value).floatValue());
    }

    @Override
    public boolean comparesAlike() {
        return false;
    }

    @Override
    public String toString() {
        return "FLOAT";
    }
}
