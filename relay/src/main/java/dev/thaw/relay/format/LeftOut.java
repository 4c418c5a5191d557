package dev.thaw.relay.format;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Row;
import dev.thaw.model.type.Values;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Finds the large values that Debezium has left out of one record, since its update did not change them. */
final class LeftOut {
    /** A shorter value in {@code before} may be only the default that Debezium fills in for a column that it was not sent. */
    private static final int LEAST_LENGTH = 200;

    private final ConsumerRecord<byte[], byte[]> record;
    private final Event event;
    private final IntFunction<@Nullable Object> before;
    private final Supplier<Optional<Row>> earlier;
    private final Supplier<Optional<Row>> replaced;

    /**
     * @param before the record's own word on a column's earlier value
     * @param earlier the row that the source had before, if that is certain. Each row is asked for only if needed, and at most once
     * @param replaced the row that the table has, which may have missed a write
     */
    LeftOut(
            ConsumerRecord<byte[], byte[]> record,
            Event event,
            IntFunction<@Nullable Object> before,
            Supplier<Optional<Row>> earlier,
            Supplier<Optional<Row>> replaced) {
        this.record = record;
        this.event = event;
        this.before = before;
        this.earlier = new Once(earlier);
        this.replaced = new Once(replaced);
    }

    private static final class Once implements Supplier<Optional<Row>> {
        private final Supplier<Optional<Row>> lookup;
        private boolean asked;
        private Optional<Row> row = Optional.empty();

        Once(Supplier<Optional<Row>> lookup) {
            this.lookup = lookup;
        }

        @Override
        public Optional<Row> get() {
            if (!asked) {
                row = lookup.get();
                asked = true;
            }
            return row;
        }
    }

    /** The value that a placeholder stands for. NULL is never left out, so a row that has it is not the one that was updated. */
    Object value(FieldReader field) {
        field.unchanged().notePlaceholder();
        Object value = before.apply(field.index());
        value = isLarge(value) ? value : in(earlier, field);
        if (value == null) {
            throw refusal(field, "Debezium left out a large value, and Thaw does not know the one that the row had");
        }
        return value;
    }

    /** @throws UnfitException if the null in the record may stand for the value that the row has */
    void requireNullIsMeant(FieldReader field) {
        if (!field.unchanged().mayBeNullIn(event) || before.apply(field.index()) != null) {
            return;
        }
        String doubt = "Debezium may also send NULL for a large value of this type that did not change";
        if (isLarge(in(replaced, field))) {
            throw refusal(field, "NULL would replace a large value, and " + doubt);
        } else if (KeyChanges.has(record, KeyChanges.OLD_KEY) && replaced.get().isEmpty()) {
            throw refusal(field, "the row's key has changed, Thaw does not know the value that it had, and " + doubt);
        }
    }

    private static @Nullable Object in(Supplier<Optional<Row>> row, FieldReader field) {
        return row.get().map(found -> found.get(field.index())).orElse(null);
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
