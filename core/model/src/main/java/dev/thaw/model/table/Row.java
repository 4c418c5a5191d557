package dev.thaw.model.table;

import dev.thaw.model.type.Binary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's values in column order, each in the form of its {@link ColumnType}. */
public record Row(List<@Nullable Object> values) {
    public static Row of(@Nullable Object... values) {
        return new Row(Arrays.asList(values));
    }

    public @Nullable Object get(int column) {
        return values.get(column);
    }

    public Row with(int column, @Nullable Object value) {
        List<@Nullable Object> changed = new ArrayList<>(values);
        changed.set(column, value);
        return new Row(changed);
    }

    /** The length of the row's text and bytes, which is what can make a row large. */
    public long characters() {
        long sum = 0;
        for (Object value : values) {
            sum += value instanceof String text
                    ? text.length()
                    : value instanceof Binary binary ? binary.hex().length() : 0;
        }
        return sum;
    }
}
