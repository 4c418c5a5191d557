package dev.thaw.sandbox.snowflake.types;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.types.DataType.Member;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Casts JSON to a vector or a structured type, which is held as JSON too: see {@link JsonValues}. */
public final class StructuredValues {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private StructuredValues() {}

    public static @Nullable String cast(String held, DataType type) {
        try {
            JsonNode value = JSON.readTree(held);
            return value.isNull() ? null : JsonValues.parse(convert(value, type));
        } catch (JsonProcessingException | IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new SnowflakeException("220000", "22000", "Typed object schema mismatch in conversion to " + type);
        }
    }

    private static String convert(JsonNode value, DataType type) {
        String text = value.asText().replace(JsonValues.MARK, "");
        return switch (type.kind()) {
            case VECTOR ->
                array(
                        require(value.size() == type.size(), value)
                                .valueStream()
                                .map(element -> element(element, type)),
                        value);
            case STRUCTURED_ARRAY ->
                array(
                        value.valueStream()
                                .map(element -> member(element, type.members().get(0))),
                        value);
            case STRUCTURED_OBJECT ->
                object(
                        type.members().stream()
                                .map(field -> JsonValues.quote(field.name()) + ":"
                                        + member(value.required(field.name()), field)),
                        require(value.size() == type.members().size(), value));
            case MAP ->
                object(
                        value.propertyStream()
                                .map(entry -> key(
                                                entry.getKey(),
                                                type.members().get(0).type()) + ":"
                                        + member(
                                                entry.getValue(), type.members().get(1))),
                        value);
            case NUMBER -> number(text, type);
            case FLOAT -> floating(Double.parseDouble(text));
            case BOOLEAN -> require(value.isBoolean(), value).toString();
            case TEXT ->
                JsonValues.quote(require(
                                value.isValueNode() && text.codePointCount(0, text.length()) <= type.size(), value)
                        .asText());
            case DATE -> JsonValues.quote(JsonValues.MARK + LocalDate.parse(text));
            case UUID -> JsonValues.quote(JsonValues.MARK + UUID.fromString(text));
            case BINARY ->
                JsonValues.quote(JsonValues.MARK
                        + HexFormat.of()
                                .withUpperCase()
                                .formatHex(HexFormat.of().parseHex(text)));
            default -> value.toString();
        };
    }

    private static String member(JsonNode value, Member member) {
        boolean isNull = value.isNull() || value.toString().equals(JsonValues.UNDEFINED);
        require(!isNull || member.nullable(), value);
        return isNull ? "null" : convert(value, member.type());
    }

    /** The elements of a vector have 32 bits. */
    private static String element(JsonNode value, DataType vector) {
        require(value.isNumber(), value);
        return vector.members().get(0).type().kind() == Kind.FLOAT
                ? floating(value.floatValue())
                : Integer.toString(value.decimalValue().intValueExact());
    }

    private static String key(String key, DataType type) {
        return JsonValues.quote(type.kind() == Kind.NUMBER ? number(key, type) : key);
    }

    private static String number(String text, DataType type) {
        BigDecimal number = new BigDecimal(text).setScale(type.scale(), RoundingMode.HALF_UP);
        if (number.signum() != 0 && number.precision() - number.scale() > type.wholeDigits()) {
            throw new ArithmeticException();
        }
        return number.toPlainString();
    }

    private static String floating(double number) {
        return Double.isFinite(number) ? String.format(Locale.ROOT, "%.16e", number) : Double.toString(number);
    }

    private static String array(Stream<String> elements, JsonNode value) {
        require(value.isArray(), value);
        return elements.collect(Collectors.joining(",", "[", "]"));
    }

    private static String object(Stream<String> members, JsonNode value) {
        require(value.isObject(), value);
        return members.collect(Collectors.joining(",", "{", "}"));
    }

    private static JsonNode require(boolean condition, JsonNode value) {
        if (!condition) {
            throw new IllegalArgumentException();
        }
        return value;
    }
}
