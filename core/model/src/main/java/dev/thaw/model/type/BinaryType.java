package dev.thaw.model.type;

import org.jspecify.annotations.Nullable;

/** A value is a {@link Binary}. */
public record BinaryType(int size) implements ColumnType {
    @Override
    public @Nullable Object coerce(Object given) {
        return given instanceof byte[] bytes ? Binary.of(bytes) : given instanceof Binary ? given : null;
    }

    @Override
    public Object fromText(String text) {
        return new Binary(text);
    }

    @Override
    public boolean holds(Object value) {
        return ((Binary) value).hex().length() / 2 <= size;
    }

    @Override
    public boolean canGrow() {
        return true;
    }

    @Override
    public Object placeholder() {
        return new Binary("");
    }

    @Override
    public String toString() {
        return "BINARY(" + size + ")";
    }
}
