package dev.thaw.sandbox.snowflake.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.sandbox.snowflake.session.Parameters;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import dev.thaw.sandbox.snowflake.types.GeoValues;
import dev.thaw.sandbox.snowflake.types.JsonValues;
import dev.thaw.sandbox.snowflake.types.Kind;
import dev.thaw.sandbox.snowflake.types.TimeValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Rewrites DuckDB's Arrow batches in Snowflake's layout. Most columns pass through untouched. */
final class ArrowChunks {
    private final BufferAllocator allocator;
    private final List<Field> fields;
    private final Parameters parameters;

    ArrowChunks(BufferAllocator allocator, List<Field> fields, Parameters parameters) {
        this.parameters = parameters;
        this.allocator = allocator;
        this.fields = fields;
    }

    /** Hands over each chunk with its number of rows. Only a single row may pass the session's chunk size. */
    void encode(VectorSchemaRoot batch, ObjIntConsumer<byte[]> chunks) {
        int rows = batch.getRowCount();
        long size = batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
        if (rows < 2 || size <= parameters.resultChunkBytes()) {
            chunks.accept(encode(batch), rows);
            return;
        }
        try (VectorSchemaRoot first = batch.slice(0, rows / 2);
                VectorSchemaRoot second = batch.slice(rows / 2)) {
            encode(first, chunks);
            encode(second, chunks);
        }
    }

    /** A whole Arrow stream, since each chunk has its own schema. */
    private byte[] encode(VectorSchemaRoot batch) {
        List<FieldVector> vectors = new ArrayList<>();
        List<org.apache.arrow.vector.types.pojo.Field> schema = new ArrayList<>();
        try {
            for (int i = 0; i < fields.size(); i++) {
                vectors.add(convert(batch.getVector(i), fields.get(i).type(), batch.getRowCount()));
                schema.add(describe(vectors.get(i), fields.get(i)));
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream(
                    4096 + vectors.stream().mapToInt(FieldVector::getBufferSize).sum());
            try (ArrowStreamWriter writer =
                    new ArrowStreamWriter(new VectorSchemaRoot(schema, vectors, batch.getRowCount()), null, bytes)) {
                writer.writeBatch();
            }
            return bytes.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            vectors.stream()
                    .filter(vector -> !batch.getFieldVectors().contains(vector))
                    .forEach(FieldVector::close);
        }
    }

    private FieldVector convert(FieldVector source, DataType type, int rows) {
        if (type.kind().isTimestamp()) {
            return timestamps((DecimalVector) source, type.kind() == Kind.TIMESTAMP_TZ, rows);
        }
        if (type.kind().isJson() || type.kind().hasMembers() || type.kind().isGeospatial()) {
            return indented((VarCharVector) source, type, rows);
        }
        return source instanceof DecimalVector decimals ? narrowed(decimals, rows) : source;
    }

    /** Like Snowflake, sends plain integers when every value in the chunk allows it. They are far quicker to read. */
    private FieldVector narrowed(DecimalVector source, int rows) {
        for (int row = 0; row < rows; row++) {
            if (!source.isNull(row) && !fitsLong(source, row)) {
                return source;
            }
        }
        BigIntVector longs = new BigIntVector("", allocator);
        longs.allocateNew(rows);
        for (int row = 0; row < rows; row++) {
            if (!source.isNull(row)) {
                longs.set(row, half(source, row, 0));
            }
        }
        longs.setValueCount(rows);
        return longs;
    }

    private FieldVector timestamps(DecimalVector source, boolean withOffset, int rows) {
        StructVector struct = StructVector.empty("", allocator);
        BigIntVector epochs =
                struct.addOrGet("epoch", FieldType.nullable(MinorType.BIGINT.getType()), BigIntVector.class);
        IntVector fractions = struct.addOrGet("fraction", FieldType.nullable(MinorType.INT.getType()), IntVector.class);
        IntVector offsets = withOffset
                ? struct.addOrGet("timezone", FieldType.nullable(MinorType.INT.getType()), IntVector.class)
                : null;
        struct.setInitialCapacity(rows);
        struct.allocateNew();
        for (int row = 0; row < rows; row++) {
            if (!source.isNull(row)) {
                Instant instant = instant(source, row, withOffset ? TimeValues.OFFSET_BITS : 0);
                struct.setIndexDefined(row);
                epochs.set(row, instant.getEpochSecond());
                fractions.set(row, instant.getNano());
                if (offsets != null) {
                    offsets.set(row, (int) half(source, row, 0) & ((1 << TimeValues.OFFSET_BITS) - 1));
                }
            }
        }
        struct.setValueCount(rows);
        return struct;
    }

    private FieldVector indented(VarCharVector source, DataType type, int rows) {
        VarCharVector texts = new VarCharVector("", allocator);
        for (int row = 0; row < rows; row++) {
            if (!source.isNull(row)) {
                String text = new String(source.get(row), UTF_8);
                String held = JsonValues.indent(type.kind().isGeospatial() ? GeoValues.geoJson(text) : text);
                texts.setSafe(
                        row, JsonValues.print(held, parameters.jsonOutput()).getBytes(UTF_8));
            }
        }
        texts.setValueCount(rows);
        return texts;
    }

    private static Instant instant(DecimalVector source, int row, int lowBits) {
        if (fitsLong(source, row)) {
            return Instant.ofEpochSecond(0, half(source, row, 0) >> lowBits);
        }
        BigInteger value = source.getObject(row).unscaledValue();
        return TimeValues.instant(value.shiftRight(lowBits));
    }

    private static boolean fitsLong(DecimalVector source, int row) {
        return half(source, row, 1) == half(source, row, 0) >> (Long.SIZE - 1);
    }

    /** The low (0) or high (1) half of a 128-bit value. */
    private static long half(DecimalVector source, int row, int which) {
        return source.getDataBuffer().getLong((2L * row + which) * Long.BYTES);
    }

    private static org.apache.arrow.vector.types.pojo.Field describe(FieldVector vector, Field field) {
        Map<String, String> metadata = Map.of(
                "logicalType", ResultJson.logicalType(field.type()),
                "precision", Integer.toString(field.type().size()),
                "scale", Integer.toString(ResultJson.scale(field.type())));
        return new org.apache.arrow.vector.types.pojo.Field(
                field.name(),
                new FieldType(true, vector.getField().getType(), null, metadata),
                vector.getField().getChildren());
    }
}
