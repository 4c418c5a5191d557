package dev.thaw.protocol.wire;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads one Avro value as the writer's schema describes it. The column then decides whether it will do. */
@FunctionalInterface
public interface ValueReader {
    @Nullable
    Object read(AvroInput in);

    static ValueReader of(Schema schema) {
        LogicalType logical = schema.getLogicalType();
        return switch (schema.getType()) {
            case NULL -> in -> null;
            case BOOLEAN -> AvroInput::readBoolean;
            case INT, LONG -> integer(logical == null ? "" : logical.getName());
            case FLOAT -> AvroInput::readFloat;
            case DOUBLE -> AvroInput::readDouble;
            case STRING -> AvroInput::readString;
            case ENUM ->
                in -> schema.getEnumSymbols()
                        .get(in.readIndex(schema.getEnumSymbols().size()));
            case BYTES -> in -> binary(in.readBytes(in.readLong()), logical);
            case FIXED -> in -> binary(in.readBytes(schema.getFixedSize()), logical);
            case UNION -> {
                ValueReader[] branches =
                        schema.getTypes().stream().map(ValueReader::of).toArray(ValueReader[]::new);
                yield in -> branches[in.readIndex(branches.length)].read(in);
            }
            case RECORD, ARRAY, MAP ->
                in -> {
                    throw new UnfitException(
                            "a field is an Avro " + schema.getType().getName() + ": send JSON as a string");
                };
        };
    }

    private static ValueReader integer(String logicalType) {
        return switch (logicalType) {
            case "date" -> in -> LocalDate.ofEpochDay(in.readLong());
            case "time-millis" -> in -> LocalTime.ofNanoOfDay(Math.multiplyExact(in.readLong(), 1_000_000));
            case "time-micros" -> in -> LocalTime.ofNanoOfDay(Math.multiplyExact(in.readLong(), 1_000));
            case "timestamp-millis", "local-timestamp-millis" -> in -> Values.fromTicks(in.readLong(), 3);
            case "timestamp-micros", "local-timestamp-micros" -> in -> Values.fromTicks(in.readLong(), 6);
            case "timestamp-nanos", "local-timestamp-nanos" -> in -> Values.fromTicks(in.readLong(), 9);
            default -> AvroInput::readLong;
        };
    }

    private static Object binary(byte[] bytes, @Nullable LogicalType logical) {
        if (!(logical instanceof LogicalTypes.Decimal decimal)) {
            return bytes;
        }
        if (bytes.length == 0 || bytes.length > 64) {
            throw AvroInput.malformed();
        }
        return new BigDecimal(new BigInteger(bytes), decimal.getScale());
    }
}
