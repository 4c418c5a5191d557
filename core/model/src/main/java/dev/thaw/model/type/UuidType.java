package dev.thaw.model.type;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.TargetType.Kind;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A value is a {@link UUID}. */
public record UuidType() implements ColumnType {
    @Override
    public @Nullable Object coerce(Object given) {
        if (given instanceof String text && !text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
            throw new UnfitException("is no UUID");
        }
        return given instanceof String text ? fromText(text) : given instanceof UUID ? given : null;
    }

    @Override
    public Object fromText(String text) {
        return UUID.fromString(text);
    }

    @Override
    public String defaultTarget() {
        return "UUID";
    }

    @Override
    public boolean canBeStoredAs(TargetType target) {
        return target.is(Kind.UUID);
    }

    @Override
    public Object placeholder() {
        return new UUID(0, 0);
    }

    @Override
    public String toString() {
        return "UUID";
    }
}
