package dev.thaw.sandbox.snowflake.listing;

import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A small result that is made in Java. Its values are strings, whole numbers and instants. */
public record Rows(List<Field> fields, List<List<@Nullable Object>> values) {
    public static Rows single(List<Field> fields, @Nullable Object... values) {
        return new Rows(fields, List.of(Arrays.asList(values)));
    }

    public static Rows status(String message) {
        return single(List.of(new Field("status", DataType.TEXT)), message);
    }

    /** Adds rows that have some of the same columns. */
    Rows plus(Rows other) {
        List<List<@Nullable Object>> all = new ArrayList<>(values);
        for (List<@Nullable Object> row : other.values) {
            all.add(fields.stream()
                    .map(other.fields::indexOf)
                    .<@Nullable Object>map(at -> at < 0 ? null : row.get(at))
                    .toList());
        }
        return new Rows(fields, all);
    }

    static <T> Builder<T> of(List<T> items) {
        return new Builder<>(items);
    }

    /** Makes a row of each item, one column at a time, so that a column's name stands beside its value. */
    static final class Builder<T> {
        private final List<T> items;
        private final List<Field> fields = new ArrayList<>();
        private final List<List<@Nullable Object>> values = new ArrayList<>();

        @FunctionalInterface
        interface Cell<T> {
            @Nullable
            Object of(T item);
        }

        private Builder(List<T> items) {
            this.items = items;
            items.forEach(item -> values.add(new ArrayList<>()));
        }

        Builder<T> text(String name, Cell<T> cell) {
            return column(new Field(name, DataType.TEXT), cell);
        }

        Builder<T> number(String name, Cell<T> cell) {
            return column(new Field(name, DataType.INTEGER), cell);
        }

        Builder<T> time(String name, Function<T, Long> epochMillis) {
            return column(
                    new Field(name, DataType.LTZ.withScale(3)), item -> Instant.ofEpochMilli(epochMillis.apply(item)));
        }

        Rows build() {
            return new Rows(fields, values);
        }

        private Builder<T> column(Field field, Cell<T> cell) {
            fields.add(field);
            for (int i = 0; i < items.size(); i++) {
                values.get(i).add(cell.of(items.get(i)));
            }
            return this;
        }
    }
}
