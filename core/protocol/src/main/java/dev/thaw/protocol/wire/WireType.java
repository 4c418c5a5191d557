package dev.thaw.protocol.wire;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.Binary;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.BooleanType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.type.JsonType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.type.StructuredType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.type.UuidType;
import dev.thaw.model.type.Values;
import dev.thaw.model.type.VarcharType;
import dev.thaw.model.type.VectorType;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;

/** How a column's values travel in Avro: in the simplest form that holds all that both warehouses can. */
public enum WireType {
    LONG(Schema.Type.LONG, (value, out) -> out.writeLong((Long) value)),
    DECIMAL(
            Schema.Type.BYTES,
            (value, out) -> out.writeBytes(Values.decimal(value).unscaledValue().toByteArray())),
    DOUBLE(Schema.Type.DOUBLE, (value, out) -> out.writeDouble((Double) value)),
    BOOLEAN(Schema.Type.BOOLEAN, (value, out) -> out.writeBoolean((Boolean) value)),
    BYTES(Schema.Type.BYTES, (value, out) -> out.writeBytes(((Binary) value).bytes())),
    STRING(Schema.Type.STRING, (value, out) -> out.writeString(Values.text(value))),
    DATE(Schema.Type.INT, (value, out) -> out.writeLong(((LocalDate) value).toEpochDay())),
    TIME_MICROS(Schema.Type.LONG, (value, out) -> out.writeLong(((LocalTime) value).toNanoOfDay() / 1_000)),
    TIMESTAMP_MICROS(Schema.Type.LONG, (value, out) -> out.writeLong(Values.toTicks((Instant) value, 6))),
    TIMESTAMP_NANOS(Schema.Type.LONG, (value, out) -> out.writeLong(Values.toTicks((Instant) value, 9)));

    private static final Map<Class<? extends ColumnType>, Function<Column, WireType>> BY_COLUMN_TYPE = Map.ofEntries(
            entry(NumberType.class, WireType::ofNumber),
            entry(FloatType.class, column -> DOUBLE),
            entry(VarcharType.class, column -> STRING),
            entry(BinaryType.class, column -> BYTES),
            entry(BooleanType.class, column -> BOOLEAN),
            entry(DateType.class, column -> DATE),
            entry(TimeType.class, column -> column.sourceType().scale() <= 6 ? TIME_MICROS : STRING),
            entry(TimestampType.class, WireType::ofTimestamp),
            entry(JsonType.class, column -> STRING),
            entry(StructuredType.class, column -> STRING),
            entry(UuidType.class, column -> STRING),
            entry(VectorType.class, column -> STRING),
            entry(GeospatialType.class, column -> BYTES),
            entry(UtcOffsetType.class, column -> LONG),
            entry(RowIdType.class, column -> LONG));

    private final Schema.Type avro;

    @SuppressWarnings("ImmutableEnumChecker") // The writers have no state.
    final Writer writer;

    interface Writer {
        void write(Object value, BinaryEncoder out) throws IOException;
    }

    WireType(Schema.Type avro, Writer writer) {
        this.avro = avro;
        this.writer = writer;
    }

    public static WireType of(Column column) {
        return requireNonNull(BY_COLUMN_TYPE.get(column.sourceType().getClass()))
                .apply(column);
    }

    private static WireType ofNumber(Column column) {
        TargetType target = column.targetType();
        boolean targetIsLong = target.bytes() < 8 || (target.bytes() == 8 && !target.is(TargetType.Kind.UINT));
        return column.sourceType().scale() == 0 && (column.sourceType().size() <= 18 || targetIsLong) ? LONG : DECIMAL;
    }

    private static WireType ofTimestamp(Column column) {
        TargetType target = column.targetType();
        if (column.sourceType().scale() <= 6 || (!target.isString() && target.scale() <= 6)) {
            return TIMESTAMP_MICROS;
        }
        return target.scale() == 9 ? TIMESTAMP_NANOS : STRING;
    }

    public Schema schema(ColumnType source) {
        boolean local = source instanceof TimestampType timestamp && !timestamp.hasZone();
        LogicalType logical = switch (this) {
            case DECIMAL -> LogicalTypes.decimal(source.size(), source.scale());
            case DATE -> LogicalTypes.date();
            case TIME_MICROS -> LogicalTypes.timeMicros();
            case TIMESTAMP_MICROS -> local ? LogicalTypes.localTimestampMicros() : LogicalTypes.timestampMicros();
            case TIMESTAMP_NANOS -> local ? LogicalTypes.localTimestampNanos() : LogicalTypes.timestampNanos();
            default -> null;
        };
        return logical == null ? Schema.create(avro) : logical.addToSchema(Schema.create(avro));
    }
}
