package dev.thaw.model.type;

import dev.thaw.model.type.TargetType.Kind;
import org.jspecify.annotations.Nullable;

/** A value is a {@link Boolean}. */
public record BooleanType() implements ColumnType {
    @Override
    public @Nullable Object coerce(Object given) {
        return given instanceof Boolean ? given : null;
    }

    @Override
    public Object fromText(String text) {
        return Boolean.valueOf(text);
    }

    @Override
    public String defaultTarget() {
        return "Bool";
    }

    @Override
    public boolean canBeStoredAs(TargetType target) {
        return target.is(Kind.BOOL);
    }

    @Override
    public String toString() {
        return "BOOLEAN";
    }
}
