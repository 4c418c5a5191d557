package dev.thaw.model.type;

import dev.thaw.model.type.TargetType.Kind;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** A value is a {@link LocalDate}. */
public record DateType() implements ColumnType {
    @Override
    public @Nullable Object coerce(Object given) {
        return given instanceof String text ? fromText(text) : given instanceof LocalDate ? given : null;
    }

    @Override
    public Object fromText(String text) {
        return LocalDate.parse(text);
    }

    @Override
    public boolean holds(Object value) {
        return Values.isInYears(value, 1, 10_000);
    }

    @Override
    public String defaultTarget() {
        return "Date32";
    }

    @Override
    public boolean canBeStoredAs(TargetType target) {
        return target.is(Kind.DATE, Kind.DATE32, Kind.DATETIME64, Kind.STRING);
    }

    @Override
    public boolean fitsIn(TargetType target, boolean allYears, Object value) {
        return target.holdsTime(value, allYears);
    }

    @Override
    public boolean isCalendar() {
        return true;
    }

    @Override
    public Object placeholder() {
        return LocalDate.EPOCH;
    }

    @Override
    public String toString() {
        return "DATE";
    }
}
