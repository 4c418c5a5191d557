package dev.thaw.warehouse;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The result of a user's query, read once. Each cell is text, or null for NULL. */
public record Answer(List<Field> fields, Cursor<@Nullable String[]> rows) implements AutoCloseable {
    /** How a column's text is to be understood. */
    public enum Kind {
        TEXT,
        NUMBER,
        /** A double, which has several spellings. */
        FLOAT,
        BOOLEAN,
        /** A date or timestamp in ISO form. With no offset it is in UTC. */
        MOMENT,
        TIME,
        JSON,
        /** Hex digits. */
        BINARY
    }

    public record Field(String name, Kind kind) {}

    /** Reads the cells from another cursor's items, and closes that cursor with the answer. */
    public static <T> Answer of(List<Field> fields, Cursor<T> items, Function<T, @Nullable String[]> cells) {
        return new Answer(fields, new Cursor<>() {
            @Override
            public @Nullable String @Nullable [] next() {
                T item = items.next();
                return item == null ? null : cells.apply(item);
            }

            @Override
            public void close() {
                items.close();
            }
        });
    }

    @Override
    public void close() {
        rows.close();
    }
}
