package dev.thaw.core.wire;

import dev.thaw.core.table.Binary;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.SourceType;
import dev.thaw.core.table.TargetType;
import dev.thaw.core.table.Values;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;

/** How a column's values travel in Avro: in the simplest form that holds all that both warehouses can. */
public enum WireType {
    LONG,
    DECIMAL,
    DOUBLE,
    BOOLEAN,
    BYTES,
    STRING,
    DATE,
    TIME_MICROS,
    TIMESTAMP_MICROS,
    TIMESTAMP_NANOS;

    public static WireType of(Column column) {
        SourceType source = column.sourceType();
        TargetType target = column.targetType();
        return switch (source.kind()) {
            case NUMBER -> source.scale() == 0 && (source.size() <= 18 || isWithinLong(target)) ? LONG : DECIMAL;
            case FLOAT -> DOUBLE;
            case BOOLEAN -> BOOLEAN;
            case BINARY -> BYTES;
            case DATE -> DATE;
            case TIME -> source.scale() <= 6 ? TIME_MICROS : STRING;
            case TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> {
                if (source.scale() <= 6 || (target.kind() != TargetType.Kind.STRING && target.scale() <= 6)) {
                    yield TIMESTAMP_MICROS;
                }
                yield target.scale() == 9 ? TIMESTAMP_NANOS : STRING;
            }
            case VARCHAR, VARIANT, OBJECT, ARRAY -> STRING;
        };
    }

    private static boolean isWithinLong(TargetType target) {
        return target.bytes() < 8 || (target.bytes() == 8 && target.kind() != TargetType.Kind.UINT);
    }

    public Schema schema(SourceType source) {
        boolean local = source.kind() == SourceType.Kind.TIMESTAMP_NTZ;
        return switch (this) {
            case LONG, DOUBLE, BOOLEAN, BYTES, STRING -> Schema.create(Schema.Type.valueOf(name()));
            case DECIMAL ->
                LogicalTypes.decimal(source.size(), source.scale()).addToSchema(Schema.create(Schema.Type.BYTES));
            case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case TIME_MICROS -> LogicalTypes.timeMicros().addToSchema(Schema.create(Schema.Type.LONG));
            case TIMESTAMP_MICROS ->
                (local ? LogicalTypes.localTimestampMicros() : LogicalTypes.timestampMicros())
                        .addToSchema(Schema.create(Schema.Type.LONG));
            case TIMESTAMP_NANOS ->
                (local ? LogicalTypes.localTimestampNanos() : LogicalTypes.timestampNanos())
                        .addToSchema(Schema.create(Schema.Type.LONG));
        };
    }

    void write(Object value, BinaryEncoder out) throws IOException {
        switch (this) {
            case LONG -> out.writeLong((Long) value);
            case DECIMAL -> out.writeBytes(Values.decimal(value).unscaledValue().toByteArray());
            case DOUBLE -> out.writeDouble((Double) value);
            case BOOLEAN -> out.writeBoolean((Boolean) value);
            case BYTES -> out.writeBytes(((Binary) value).bytes());
            case STRING -> out.writeString(Values.text(value));
            case DATE -> out.writeLong(((LocalDate) value).toEpochDay());
            case TIME_MICROS -> out.writeLong(((LocalTime) value).toNanoOfDay() / 1_000);
            case TIMESTAMP_MICROS -> out.writeLong(Values.toTicks((Instant) value, 6));
            case TIMESTAMP_NANOS -> out.writeLong(Values.toTicks((Instant) value, 9));
        }
    }
}
