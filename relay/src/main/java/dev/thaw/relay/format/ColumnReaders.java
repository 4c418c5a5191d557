package dev.thaw.relay.format;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.BooleanType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.UuidType;
import dev.thaw.model.type.VarcharType;
import dev.thaw.model.type.VectorType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * For each type of column, what Snowflake's own loaders would make of a value. A value that has no such form stays as it is, for
 * {@link Column#accept} to refuse.
 */
final class ColumnReaders {
    /** Jackson's limit too. The time to parse a number grows with the square of its length. */
    private static final int MAX_NUMBER_LENGTH = 1_000;

    private ColumnReaders() {}

    static UnaryOperator<Object> of(Table table, Column column, ConnectorShape shape, ZoneId zone) {
        ColumnType type = column.sourceType();
        UnaryOperator<Object> nested = shape.hasMetadata() ? Typed::inConnectorsJson : Typed::meant;
        if (type.isJson()) {
            return value -> json(value, type, nested);
        } else if (type instanceof VarcharType) {
            return value -> text(Typed.meant(value), nested);
        } else if (type instanceof NumberType) {
            // Rounding a key could make one row of two.
            return table.keyColumns().contains(column)
                    ? ColumnReaders::number
                    : value -> rounded(number(value), type.scale());
        } else if (type instanceof FloatType) {
            return ColumnReaders::floating;
        }
        UnaryOperator<Object> reader = ofMeaning(type, zone);
        return value -> reader.apply(Typed.meant(value));
    }

    private static UnaryOperator<Object> ofMeaning(ColumnType type, ZoneId zone) {
        if (type instanceof TimestampType timestamp) {
            return value -> TimeReaders.timestamp(value, timestamp, zone);
        } else if (type instanceof TimeType) {
            return value -> TimeReaders.time(value, type.scale());
        } else if (type instanceof DateType) {
            return TimeReaders::date;
        } else if (type instanceof BooleanType) {
            return ColumnReaders::truth;
        } else if (type instanceof BinaryType) {
            return ColumnReaders::binary;
        } else if (type instanceof GeospatialType geospatial) {
            return value -> Shapes.read(value, geospatial);
        } else if (type instanceof VectorType vector && vector.floats()) {
            return ColumnReaders::floats;
        }
        return type instanceof UuidType ? ColumnReaders::uuid : UnaryOperator.identity();
    }

    /** A string stays a string in a VARIANT, and is JSON for a column that cannot hold one. */
    private static Object json(Object value, ColumnType type, UnaryOperator<Object> nested) {
        if (value instanceof String text && !type.kind().equals("VARIANT")) {
            return JsonTrees.write(new JsonTrees.Document(text), nested);
        }
        boolean isDocument = Typed.sent(value) instanceof String && Typed.meant(value) instanceof JsonTrees.Document;
        return JsonTrees.write(isDocument ? Typed.meant(value) : value, nested);
    }

    private static Object text(Object value, UnaryOperator<Object> nested) {
        if (value instanceof Map || value instanceof List) {
            return JsonTrees.write(value, nested);
        } else if (value instanceof JsonTrees.Document document) {
            return document.text();
        } else if (value instanceof byte[] bytes) {
            return Bytes.text(bytes)
                    .orElseThrow(() -> new UnfitException(
                            "is not UTF-8. Have the producer send text, or the bytes to a BINARY column"));
        }
        return value instanceof BigDecimal number && number.scale() >= 0 && number.scale() <= MAX_NUMBER_LENGTH
                ? number.toPlainString()
                : value.toString();
    }

    /** A time stays its count, as in the columns that Snowflake's connector makes for Debezium's. */
    private static Object number(Object value) {
        if (Typed.sent(value) instanceof Number sent) {
            return sent;
        }
        Object meant = LogicalType.variableScaleDecimal(Typed.meant(value));
        if (meant instanceof Boolean truth) {
            return truth ? 1L : 0L;
        } else if (meant instanceof Bits bits) {
            return bits.value().bitLength() < MAX_NUMBER_LENGTH ? bits.value() : bits.bigEndian();
        }
        BigDecimal parsed = meant instanceof String text ? parse(text) : null;
        return parsed == null ? meant : parsed;
    }

    static @Nullable BigDecimal parse(String text) {
        try {
            return text.length() > MAX_NUMBER_LENGTH ? null : new BigDecimal(text.strip());
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private static Object rounded(Object value, int scale) {
        Object exact = value instanceof Double || value instanceof Float ? parse(value.toString()) : value;
        if (!(exact instanceof BigDecimal number) || number.scale() <= scale) {
            return value;
        }
        // Rescaling 1E-999999999 would take minutes.
        return (long) number.scale() - number.precision() > scale
                ? BigDecimal.ZERO
                : number.setScale(scale, RoundingMode.HALF_UP);
    }

    private static Object floating(Object value) {
        Double special = value instanceof String text ? notFinite(text) : null;
        Object number = special == null ? number(value) : special;
        if (number instanceof Float) {
            // The number that JSON would have, such as 0.1, and not all digits of the nearest float.
            return Double.valueOf(number.toString());
        }
        return number instanceof Number other && Double.isFinite(other.doubleValue()) ? other.doubleValue() : number;
    }

    /** As JSON, Snowflake and Debezium spell them. */
    static @Nullable Double notFinite(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "nan" -> Double.NaN;
            case "inf", "infinity", "positive_infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity", "negative_infinity" -> Double.NEGATIVE_INFINITY;
            default -> null;
        };
    }

    static Object truth(Object value) {
        if (value instanceof String text) {
            return switch (text.strip().toLowerCase(Locale.ROOT)) {
                case "true", "t", "yes", "y", "on", "1" -> true;
                case "false", "f", "no", "n", "off", "0" -> false;
                default -> value;
            };
        } else if (value instanceof Bits bits) {
            return bits.value().signum() != 0;
        }
        return value instanceof Number number && !Double.isNaN(number.doubleValue())
                ? number.doubleValue() != 0
                : value;
    }

    private static Object binary(Object value) {
        if (value instanceof Boolean bit) {
            return new byte[] {(byte) (bit ? 1 : 0)};
        }
        return value instanceof Bits bits ? bits.bigEndian() : value instanceof String text ? Bytes.ofHex(text) : value;
    }

    private static Object floats(Object value) {
        if (!(value instanceof List<?> elements)) {
            return value;
        }
        return elements.stream()
                .map(element -> element instanceof Number number && Float.isFinite(number.floatValue())
                        ? Float.toString(number.floatValue())
                        : String.valueOf(element))
                .toList();
    }

    private static Object uuid(Object value) {
        if (value instanceof byte[] bytes && bytes.length == 2 * Long.BYTES) {
            ByteBuffer halves = ByteBuffer.wrap(bytes);
            return new UUID(halves.getLong(), halves.getLong());
        }
        return value;
    }
}
