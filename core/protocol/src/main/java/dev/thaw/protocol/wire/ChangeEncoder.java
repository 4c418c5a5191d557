package dev.thaw.protocol.wire;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Writes changes as Avro, and gives the schema that describes them. Values must already fit their columns. */
public final class ChangeEncoder {
    static final String BEFORE = "before";
    static final String AFTER = "after";
    static final byte MAGIC = 0;

    /** The namespace carries the version of the wire format. */
    private static final String NAMESPACE = "thaw.v1";

    private final Table table;
    private final int schemaId;
    private final List<WireType> types;
    private final List<Integer> allColumns;

    public ChangeEncoder(Table table, int schemaId) {
        this.table = table;
        this.schemaId = schemaId;
        this.types = table.columns().stream().map(WireType::of).toList();
        this.allColumns = IntStream.range(0, types.size()).boxed().toList();
    }

    public static Schema schema(Table table) {
        List<Schema.Field> identity =
                table.identity().stream().map(column -> field(table, column)).toList();
        List<Schema.Field> row = IntStream.range(0, table.columns().size())
                .mapToObj(column -> field(table, column))
                .toList();
        return record(
                "Change", List.of(optional(BEFORE, record("Identity", identity)), optional(AFTER, record("Row", row))));
    }

    private static Schema record(String name, List<Schema.Field> fields) {
        return Schema.createRecord(name, null, NAMESPACE, false, fields);
    }

    /** An added column has a default, which the registry needs to call the new schema compatible. So has a derived one. */
    private static Schema.Field field(Table table, int index) {
        Column column = table.columns().get(index);
        Schema type = WireType.of(column).schema(column.sourceType());
        if (table.isOptional(index)) {
            return optional(column.field(), type);
        }
        return new Schema.Field(column.field(), column.acceptsNull() ? orNull(type) : type);
    }

    private static Schema.Field optional(String name, Schema type) {
        return new Schema.Field(name, orNull(type), null, JsonProperties.NULL_VALUE);
    }

    private static Schema orNull(Schema type) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
    }

    /** A live record's value, in Confluent's wire format. */
    public byte[] encode(Change change) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
        bytes.writeBytes(header(MAGIC));
        write(change, EncoderFactory.get().directBinaryEncoder(bytes, null));
        return bytes.toByteArray();
    }

    byte[] header(int firstByte) {
        return ByteBuffer.allocate(5).put((byte) firstByte).putInt(schemaId).array();
    }

    void write(Change change, BinaryEncoder out) {
        Identity before = change.before();
        Row after = change.after();
        try {
            write(table.identity(), before == null ? null : before.values(), out);
            write(allColumns, after == null ? null : after.values(), out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(List<Integer> columns, @Nullable List<@Nullable Object> values, BinaryEncoder out)
            throws IOException {
        out.writeIndex(values == null ? 0 : 1);
        for (int i = 0; values != null && i < columns.size(); i++) {
            int column = columns.get(i);
            Object value = values.get(i);
            if (table.isOptional(column) || table.columns().get(column).acceptsNull()) {
                out.writeIndex(value == null ? 0 : 1);
            }
            if (value != null) {
                types.get(column).writer.write(value, out);
            }
        }
    }
}
