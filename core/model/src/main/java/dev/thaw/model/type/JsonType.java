package dev.thaw.model.type;

import dev.thaw.core.table.UnfitException;
import org.jspecify.annotations.Nullable;

/** VARIANT, OBJECT or ARRAY. A value is a {@link String} of JSON. */
public record JsonType(String kind) implements ColumnType {
    @Override
    public @Nullable Object coerce(Object given) {
        if (!(given instanceof String text)) {
            return null;
        }
        String canonical = JsonText.canonical(text);
        if ((kind.equals("OBJECT") && canonical.charAt(0) != '{')
                || (kind.equals("ARRAY") && canonical.charAt(0) != '[')) {
            throw new UnfitException("is no " + kind);
        }
        return canonical;
    }

    @Override
    public Object fromText(String text) {
        return text;
    }

    @Override
    public boolean holds(Object value) {
        return Values.isText((String) value, Integer.MAX_VALUE);
    }

    @Override
    public Object normalize(Object value) {
        return JsonText.canonicalIfJson((String) value);
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public boolean comparesAlike() {
        return false;
    }

    @Override
    public boolean isJson() {
        return true;
    }

    @Override
    public String toString() {
        return kind;
    }
}
