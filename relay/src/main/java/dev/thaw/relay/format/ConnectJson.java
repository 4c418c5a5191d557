package dev.thaw.relay.format;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The schema that Kafka Connect's JSON carries, compiled to what it does to a payload. */
final class ConnectJson {
    private ConnectJson() {}

    /** Its result has a {@link Typed} for each value of a logical type, and for bytes. */
    static UnaryOperator<Object> compile(Map<?, ?> schema) {
        return reader(schema).orElse(UnaryOperator.identity());
    }

    /** Empty where a value stays as it is. */
    private static Optional<UnaryOperator<Object>> reader(Map<?, ?> schema) {
        LogicalType named = LogicalType.named(
                String.valueOf(schema.get("name")),
                schema.get("parameters") instanceof Map<?, ?> parameters ? parameters : Map.of());
        LogicalType logical = "bytes".equals(schema.get("type")) ? inBase64(named) : named;
        if (logical != null) {
            return Optional.of(value -> new Typed(logical, value));
        } else if (schema.get("fields") instanceof List<?> fields) {
            return Optional.of(struct(fields));
        } else if (schema.get("items") instanceof Map<?, ?> items) {
            return reader(items).map(ConnectJson::array);
        }
        return schema.get("values") instanceof Map<?, ?> values
                ? reader(values).map(ConnectJson::map)
                : Optional.empty();
    }

    private static LogicalType inBase64(@Nullable LogicalType logical) {
        return logical == null
                ? new LogicalType(ConnectJson::bytes, ConnectJson::bytes)
                : new LogicalType(
                        value -> logical.meaning().apply(bytes(value)),
                        value -> logical.connectorsJson().apply(bytes(value)));
    }

    private static Object bytes(Object value) {
        return value instanceof String text ? Bytes.ofBase64(text) : value;
    }

    private static UnaryOperator<Object> struct(List<?> declared) {
        Map<Object, UnaryOperator<Object>> typed = new HashMap<>();
        for (Object field : declared) {
            if (field instanceof Map<?, ?> schema && schema.get("field") instanceof String name) {
                reader(schema).ifPresent(reader -> typed.put(name, reader));
            }
        }
        return value -> {
            if (!(value instanceof Map<?, ?> given)) {
                return value;
            }
            Map<Object, @Nullable Object> fields = new LinkedHashMap<>(given);
            typed.forEach((name, reader) ->
                    fields.computeIfPresent(name, (same, field) -> reader.apply(requireNonNull(field))));
            return fields;
        };
    }

    private static UnaryOperator<Object> array(UnaryOperator<Object> reader) {
        return value -> {
            if (!(value instanceof List<?> given)) {
                return value;
            }
            List<@Nullable Object> elements = new ArrayList<>(given);
            elements.replaceAll(element -> element == null ? null : reader.apply(element));
            return elements;
        };
    }

    /** A map whose keys are no strings is a list of pairs, which stays as it is. */
    private static UnaryOperator<Object> map(UnaryOperator<Object> reader) {
        return value -> {
            if (!(value instanceof Map<?, ?> given)) {
                return value;
            }
            Map<Object, @Nullable Object> entries = new LinkedHashMap<>(given);
            entries.replaceAll((key, entry) -> entry == null ? null : reader.apply(entry));
            return entries;
        };
    }
}
