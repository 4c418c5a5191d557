package dev.thaw.relay.format;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Row;
import dev.thaw.model.type.Values;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the large values that Debezium has left out of one record, since its update did not change them. */
final class LeftOut {
    /** A shorter value in {@code before} may be only the default that Debezium fills in for a column that it was not sent. */
    private static final int LEAST_LENGTH = 200;

    private final IntFunction<@Nullable Object> before;
    private final Supplier<Optional<Row>> earlier;
    private boolean asked;
    private @Nullable Row row;

    /**
     * @param before the record's own word on a column's earlier value
     * @param earlier the row that the record replaces. It is asked for only if needed, and at most once
     */
    LeftOut(IntFunction<@Nullable Object> before, Supplier<Optional<Row>> earlier) {
        this.before = before;
        this.earlier = earlier;
    }

    /** The value that a placeholder stands for. NULL is never left out, so a row that has it is not the one that was updated. */
    Object value(FieldReader field) {
        Object value = before.apply(field.index());
        value = isLarge(value) ? value : inEarlierRow(field);
        if (value == null) {
            throw refusal(field, "Debezium left out a large value, and Thaw does not know the one that the row had");
        }
        return value;
    }

    /** @throws UnfitException if the null in the record may stand for the value that the row has */
    void requireNullIsMeant(FieldReader field) {
        if (field.unmarked().isSo() && before.apply(field.index()) == null && isLarge(inEarlierRow(field))) {
            throw refusal(
                    field,
                    "NULL would replace a large value, and Debezium also sends NULL for one of this type that did not change");
        }
    }

    private @Nullable Object inEarlierRow(FieldReader field) {
        if (!asked) {
            row = earlier.get().orElse(null);
            asked = true;
        }
        return row == null ? null : row.get(field.index());
    }

    private static boolean isLarge(@Nullable Object value) {
        return value != null && Values.text(value).length() >= LEAST_LENGTH;
    }

    private static UnfitException refusal(FieldReader field, String cause) {
        return new UnfitException(
                "column " + field.column().sourceName() + ": " + cause
                        + ". Give the table REPLICA IDENTITY FULL in PostgreSQL, and update the row there so that it is sent again");
    }
}
