package dev.thaw.relay.format;

import static dev.thaw.model.type.Encoding.MICROSECONDS;
import static dev.thaw.model.type.Encoding.MILLISECONDS;
import static dev.thaw.model.type.Encoding.NANOSECONDS;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.Encoding;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A logical type of Avro, Kafka Connect or Debezium, which says what a number or some bytes mean.
 *
 * @param connectorsJson as version 3 of Snowflake's Kafka connector writes it, which knows Connect's own types and none of Debezium's
 */
record LogicalType(UnaryOperator<Object> meaning, UnaryOperator<Object> connectorsJson) {
    private static final int MAX_DECIMAL_BYTES = 64;
    private static final int MAX_DIGITS = 38;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS'Z'", Locale.ROOT);

    /** Null for a type whose values need no more than their literal type, such as Debezium's texts of times. */
    static @Nullable LogicalType named(String name, Map<?, ?> parameters) {
        return switch (name) {
            case "date", "org.apache.kafka.connect.data.Date" ->
                new LogicalType(ofCount(Counts::date), ofCount(days -> Counts.date(days) + "T00:00:00.000Z"));
            case "time-millis", "org.apache.kafka.connect.data.Time" ->
                new LogicalType(time(MILLISECONDS), ofCount(count -> TIME.format(Counts.time(count, MILLISECONDS))));
            case "timestamp-millis", "org.apache.kafka.connect.data.Timestamp" ->
                new LogicalType(timestamp(MILLISECONDS), Object::toString);
            case "decimal", "org.apache.kafka.connect.data.Decimal" -> decimal(number(parameters.get("scale")));
            case "io.debezium.time.Date" -> writtenAsSent(ofCount(Counts::date));
            case "io.debezium.time.Time" -> writtenAsSent(time(MILLISECONDS));
            case "io.debezium.time.MicroTime", "time-micros" -> writtenAsSent(time(MICROSECONDS));
            case "io.debezium.time.NanoTime" -> writtenAsSent(time(NANOSECONDS));
            case "io.debezium.time.Timestamp", "local-timestamp-millis" -> writtenAsSent(timestamp(MILLISECONDS));
            case "io.debezium.time.MicroTimestamp", "timestamp-micros", "local-timestamp-micros" ->
                writtenAsSent(timestamp(MICROSECONDS));
            case "io.debezium.time.NanoTimestamp", "timestamp-nanos", "local-timestamp-nanos" ->
                writtenAsSent(timestamp(NANOSECONDS));
            case "io.debezium.data.Json" -> writtenAsSent(of(String.class, JsonTrees.Document::new));
            case "io.debezium.data.VariableScaleDecimal" -> writtenAsSent(LogicalType::variableScaleDecimal);
            case "io.debezium.data.Bits" -> {
                int length = parameters.containsKey("length") ? number(parameters.get("length")) : 0;
                yield writtenAsSent(of(byte[].class, bytes -> Bits.ofLittleEndian(bytes, length)));
            }
            default -> null;
        };
    }

    private static LogicalType writtenAsSent(UnaryOperator<Object> meaning) {
        return new LogicalType(meaning, UnaryOperator.identity());
    }

    /** A value of another class stays as it is, as a decimal does that Connect was told to write as a number. */
    private static <T> UnaryOperator<Object> of(Class<T> literal, Function<T, Object> meaning) {
        return value -> literal.isInstance(value) ? meaning.apply(literal.cast(value)) : value;
    }

    private static UnaryOperator<Object> ofCount(LongFunction<Object> meaning) {
        return value -> Counts.isCount(value) ? meaning.apply(((Number) value).longValue()) : value;
    }

    private static UnaryOperator<Object> time(Encoding unit) {
        return ofCount(count -> Counts.time(count, unit));
    }

    private static UnaryOperator<Object> timestamp(Encoding unit) {
        return ofCount(count -> Counts.instant(count, unit));
    }

    private static LogicalType decimal(int scale) {
        UnaryOperator<Object> meaning = of(byte[].class, bytes -> decimal(bytes, scale));
        return new LogicalType(meaning, value -> {
            Object meant = meaning.apply(value);
            return meant instanceof BigDecimal number && number.precision() > MAX_DIGITS ? number.toString() : meant;
        });
    }

    static BigDecimal decimal(byte[] unscaled, int scale) {
        if (unscaled.length == 0 || unscaled.length > MAX_DECIMAL_BYTES) {
            throw new UnfitException("is a decimal of " + unscaled.length + " bytes, where 1 to " + MAX_DECIMAL_BYTES
                    + " are read. Have the producer send a shorter one");
        }
        return new BigDecimal(new BigInteger(unscaled), scale);
    }

    /** Its fields say what it is, so it is read without a schema too. Any other value stays as it is. */
    static Object variableScaleDecimal(Object value) {
        if (value instanceof Map<?, ?> parts && parts.size() == 2 && parts.get("scale") instanceof Number scale) {
            Object digits = parts.get("value") instanceof String text ? Bytes.ofBase64(text) : parts.get("value");
            return digits instanceof byte[] bytes ? decimal(bytes, scale.intValue()) : value;
        }
        return value;
    }

    private static int number(@Nullable Object parameter) {
        try {
            return Integer.parseInt(String.valueOf(parameter));
        } catch (NumberFormatException e) {
            throw new UnfitException(
                    "its schema has a decimal with no scale, or bits with no length. Have the producer mend the schema");
        }
    }
}
