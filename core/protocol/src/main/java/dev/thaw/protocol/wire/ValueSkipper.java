package dev.thaw.protocol.wire;

import dev.thaw.core.table.UnfitException;
import org.apache.avro.Schema;

/** Steps over one Avro value of any type. The time that it takes follows the value's bytes, not the lengths it claims. */
final class ValueSkipper {
    private static final int MAX_DEPTH = 100;

    /** Nulls and records take no bytes, so a small schema can describe billions of them. */
    private static final int FREE_STEPS = 10_000;

    private static final int STEPS_PER_BYTE = 2 * MAX_DEPTH;

    private final AvroInput in;
    private final int start;
    private long steps;

    private ValueSkipper(AvroInput in) {
        this.in = in;
        this.start = in.position();
    }

    /** A reader that gives null for every value. */
    static ValueReader of(Schema schema) {
        return in -> {
            new ValueSkipper(in).skip(schema, 0);
            return null;
        };
    }

    /** @param depth how many records, arrays and maps are around the value */
    private void skip(Schema schema, int depth) {
        if (depth > MAX_DEPTH) {
            throw new UnfitException("an ignored field is more than " + MAX_DEPTH + " levels deep");
        }
        if (++steps > FREE_STEPS + (long) STEPS_PER_BYTE * (in.position() - start)) {
            throw new UnfitException("an ignored field holds too many empty values");
        }
        switch (schema.getType()) {
            case NULL -> {}
            case BOOLEAN -> in.take(1);
            case INT, LONG, ENUM -> in.readLong();
            case FLOAT -> in.take(Float.BYTES);
            case DOUBLE -> in.take(Double.BYTES);
            case STRING, BYTES -> in.take(in.readLong());
            case FIXED -> in.take(schema.getFixedSize());
            case UNION ->
                skip(schema.getTypes().get(in.readIndex(schema.getTypes().size())), depth);
            case RECORD -> schema.getFields().forEach(field -> skip(field.schema(), depth + 1));
            case ARRAY -> skipBlocks(() -> skip(schema.getElementType(), depth + 1));
            case MAP ->
                skipBlocks(() -> {
                    in.take(in.readLong());
                    skip(schema.getValueType(), depth + 1);
                });
        }
    }

    /** A block starts with the count of its items. A negative count is followed by the block's size in bytes. */
    private void skipBlocks(Runnable skipItem) {
        for (long count = in.readLong(); count != 0; count = in.readLong()) {
            if (count < 0) {
                in.take(in.readLong());
            }
            // If one item takes no bytes then none does, and there is nothing more to step over.
            for (int before = -1; count > 0 && in.position() != before; count--) {
                before = in.position();
                skipItem.run();
            }
        }
    }
}
