package dev.thaw.relay.format;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Column;
import java.time.DateTimeException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How one field is read for its column. It is put together once, when the field is first met.
 *
 * @param index the column's in the table
 * @param decoder see {@link FieldDecoder}
 * @param converter see {@link ColumnReaders}
 */
record FieldReader(
        int index,
        Column column,
        UnaryOperator<Object> decoder,
        UnaryOperator<Object> converter,
        UnchangedValues unchanged) {

    /** What to give {@link #accept}. */
    Object convert(Object field) {
        try {
            Object decoded = decoder.apply(field);
            unchanged.note(decoded);
            return converter.apply(decoded);
        } catch (UnfitException e) {
            throw new UnfitException(column.complaint(Typed.sent(field), e.getMessage()));
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            return Typed.sent(field);
        }
    }

    /** {@link Column#accept}, with the cure in its refusal. */
    static @Nullable Object accept(Column column, @Nullable Object given) {
        try {
            return column.accept(given);
        } catch (UnfitException.ForDefinition e) {
            throw new UnfitException.ForDefinition(
                    e.getMessage()
                            + ". Change the column to take it and run `thaw dead-letters retry`, or have the producer send another value");
        } catch (UnfitException e) {
            throw new UnfitException(e.getMessage() + ". Have the producer send another value");
        }
    }
}
