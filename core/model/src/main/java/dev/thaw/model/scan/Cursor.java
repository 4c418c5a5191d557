package dev.thaw.model.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A result that is read once, a row at a time, so that its size does not matter. */
public interface Cursor<T> extends AutoCloseable {
    /** Null at the end. */
    @Nullable
    T next();

    @Override
    void close();

    /** Up to so many rows; none at the end. */
    default List<T> take(int limit) {
        List<T> rows = new ArrayList<>();
        for (T row; rows.size() < limit && (row = next()) != null; ) {
            rows.add(row);
        }
        return rows;
    }

    /** Visits the rest and closes the cursor. */
    default void drain(Consumer<T> visitor) {
        try (Cursor<T> rows = this) {
            for (T row; (row = rows.next()) != null; ) {
                visitor.accept(row);
            }
        }
    }

    default List<T> toList() {
        List<T> rows = new ArrayList<>();
        drain(rows::add);
        return rows;
    }
}
