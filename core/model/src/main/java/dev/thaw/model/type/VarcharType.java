package dev.thaw.model.type;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A value is a {@link String}. */
public record VarcharType(int size) implements ColumnType {

    @Override
    public @Nullable Object coerce(Object given) {
        return given instanceof CharSequence || given instanceof UUID ? given.toString() : null;
    }

    @Override
    public Object fromText(String text) {
        return text;
    }

    @Override
    public boolean holds(Object value) {
        return Values.isText((String) value, size);
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public boolean canGrow() {
        return true;
    }

    @Override
    public String toString() {
        return "VARCHAR(" + size + ")";
    }
}
