package dev.thaw.model.type;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import java.time.LocalTime;
import org.jspecify.annotations.Nullable;

/** A value is a {@link LocalTime}. */
public record TimeType(int scale) implements ColumnType {
    @Override
    public @Nullable Object coerce(Object given) {
        return given instanceof String text ? fromText(text) : given instanceof LocalTime ? given : null;
    }

    @Override
    public Object fromText(String text) {
        return LocalTime.parse(text);
    }

    @Override
    public boolean holds(Object value) {
        return Values.hasScale(((LocalTime) value).get(NANO_OF_SECOND), scale);
    }

    @Override
    public Object placeholder() {
        return LocalTime.MIDNIGHT;
    }

    @Override
    public String toString() {
        return "TIME(" + scale + ")";
    }
}
