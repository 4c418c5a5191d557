package dev.thaw.relay.format;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Formats;
import dev.thaw.protocol.wire.AvroInput;
import dev.thaw.protocol.wire.ValueReader;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An Avro schema, compiled to a reader of its values as maps, lists, scalars and {@link Typed} values. Its time and memory follow the
 * bytes, not the lengths that they claim.
 */
final class AvroTree {
    private static final int MAX_DEPTH = 100;

    /** Nulls and records take no bytes, so a few bytes can describe billions of them. */
    private static final int FREE_VALUES = 100_000;

    private static final int VALUES_PER_BYTE = 4;

    private final IdentityHashMap<Schema, Node> records = new IdentityHashMap<>();
    private final Node root;

    @FunctionalInterface
    private interface Node {
        @Nullable
        Object read(Reading reading, int depth);
    }

    private static final class Reading {
        private final AvroInput in;
        private long values;
        private String field = "";

        Reading(AvroInput in) {
            this.in = in;
        }

        @Nullable
        Object next(Node node, int depth) {
            if (depth > MAX_DEPTH) {
                throw new UnfitException("it is more than " + MAX_DEPTH + " levels deep");
            } else if (++values > FREE_VALUES + (long) VALUES_PER_BYTE * in.position()) {
                throw new UnfitException("it holds too many empty values");
            }
            return node.read(this, depth);
        }

        /** A block starts with the count of its items. A negative count is followed by the block's size in bytes. */
        void blocks(Runnable readItem) {
            for (long count = in.readLong(); count != 0; count = in.readLong()) {
                if (count < 0) {
                    in.readLong();
                }
                for (long left = count < 0 ? -count : count; left > 0; left--) {
                    readItem.run();
                }
            }
        }
    }

    AvroTree(Schema schema) {
        this.root = compile(schema);
    }

    @Nullable
    Object read(AvroInput in) {
        Reading reading = new Reading(in);
        try {
            Object tree = reading.next(root, 0);
            if (!in.isAtEnd()) {
                throw AvroInput.malformed();
            }
            return tree;
        } catch (UnfitException e) {
            throw new UnfitException(e.getMessage()
                    + (reading.field.isEmpty() ? "" : ", at the field " + Formats.excerpt(reading.field, 60))
                    + ". Have the producer send it again, mended");
        }
    }

    private Node compile(Schema schema) {
        Node literal = literal(schema);
        LogicalType logical = logicalType(schema);
        if (logical == null) {
            return literal;
        }
        return (reading, depth) -> {
            Object value = literal.read(reading, depth);
            return value == null ? null : new Typed(logical, value);
        };
    }

    private static @Nullable LogicalType logicalType(Schema schema) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return LogicalType.named(decimal.getName(), Map.of("scale", decimal.getScale()));
        } else if (schema.getLogicalType() != null) {
            return LogicalType.named(schema.getLogicalType().getName(), Map.of());
        }
        return LogicalType.named(
                String.valueOf(schema.getProp("connect.name")),
                schema.getObjectProp("connect.parameters") instanceof Map<?, ?> parameters ? parameters : Map.of());
    }

    private Node literal(Schema schema) {
        return switch (schema.getType()) {
            case UNION -> {
                List<Node> branches =
                        schema.getTypes().stream().map(this::compile).toList();
                yield (reading, depth) -> reading.next(branches.get(reading.in.readIndex(branches.size())), depth);
            }
            case RECORD -> records.containsKey(schema) ? records.get(schema) : record(schema);
            case ARRAY -> array(compile(schema.getElementType()));
            case MAP -> map(compile(schema.getValueType()));
            case FIXED -> (reading, depth) -> reading.in.readBytes(schema.getFixedSize());
            default -> {
                ValueReader scalar =
                        ValueReader.of(schema.getLogicalType() == null ? schema : Schema.create(schema.getType()));
                yield (reading, depth) -> scalar.read(reading.in);
            }
        };
    }

    private Node record(Schema schema) {
        Map<String, Node> fields = new LinkedHashMap<>();
        Node node = (reading, depth) -> {
            Map<String, @Nullable Object> values = new LinkedHashMap<>();
            fields.forEach((name, field) -> {
                reading.field = name;
                values.put(name, reading.next(field, depth + 1));
            });
            return values;
        };
        // Before its fields, which may be of this very type.
        records.put(schema, node);
        schema.getFields().forEach(field -> fields.put(field.name(), compile(field.schema())));
        return node;
    }

    private static Node array(Node item) {
        return (reading, depth) -> {
            List<@Nullable Object> items = new ArrayList<>();
            reading.blocks(() -> items.add(reading.next(item, depth + 1)));
            return items;
        };
    }

    private static Node map(Node value) {
        return (reading, depth) -> {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            reading.blocks(() -> entries.put(reading.in.readString(), reading.next(value, depth + 1)));
            return entries;
        };
    }
}
