package dev.thaw.relay.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What Debezium sends in place of a large value that the database left out of its log. Its form follows the column's type. */
final class Placeholders {
    private static final String DEFAULT = "__debezium_unavailable_value";
    private static final Pattern HEX = Pattern.compile("hex:((?:\\p{XDigit}{2})++)");

    /** PostgreSQL keeps values apart once a row has about 2 kB. */
    private static final int MANY_ELEMENTS = 100;

    private static final int MANY_BYTES = 1_000;

    private final byte[] bytes;
    private final String text;
    private final Set<String> texts;
    private final int longest;
    private final String inUuids;

    /** @param setting the connector's, which may give the bytes in hex */
    Placeholders(@Nullable String setting) {
        String given = Objects.requireNonNullElse(setting, DEFAULT);
        Matcher hex = HEX.matcher(given);
        this.bytes = hex.matches() ? HexFormat.of().parseHex(hex.group(1)) : given.getBytes(UTF_8);
        this.text = new String(bytes, UTF_8);
        this.texts = Set.copyOf(List.of(
                text,
                Base64.getEncoder().encodeToString(bytes),
                Base64.getUrlEncoder().encodeToString(bytes),
                HexFormat.of().formatHex(bytes),
                JsonTrees.write(text, Typed::meant),
                JsonTrees.write(Map.of(text, text), Typed::meant)));
        this.longest = texts.stream().mapToInt(String::length).max().orElseThrow();
        this.inUuids = UUID.nameUUIDFromBytes(bytes).toString();
    }

    boolean matches(Object field) {
        Object value = Typed.sent(field);
        if (value instanceof List<?> elements) {
            return elements.size() == 1
                    ? elements.get(0) != null
                            && (isScalar(Typed.sent(elements.get(0))) || inUuids.equals(elements.get(0)))
                    : elements.size() == bytes.length && isNumbers(elements);
        }
        return value instanceof Map<?, ?> entries
                ? entries.size() == 1 && text.equals(entries.get(text))
                : isScalar(value);
    }

    private boolean isScalar(Object value) {
        return value instanceof String given
                ? given.length() >= text.length() && given.length() <= longest && texts.contains(given)
                : value instanceof byte[] binary && Arrays.equals(binary, bytes);
    }

    private boolean isNumbers(List<?> elements) {
        return IntStream.range(0, bytes.length)
                .allMatch(i -> elements.get(i) != null
                        && Typed.sent(elements.get(i)) instanceof Number number
                        && number.doubleValue() == bytes[i]);
    }

    /** Debezium has none for a shape, or for an array of decimals, floats, booleans or times. It sends null for those. */
    static boolean isLargeAndHasNone(Object value) {
        if (value instanceof Map<?, ?> fields && fields.get("wkb") != null) {
            Object wkb = Typed.sent(Objects.requireNonNull(fields.get("wkb")));
            return (wkb instanceof byte[] binary
                            ? binary.length
                            : wkb.toString().length())
                    >= MANY_BYTES;
        }
        return value instanceof List<?> elements
                && elements.size() >= MANY_ELEMENTS
                && elements.stream()
                        .filter(Objects::nonNull)
                        .limit(1)
                        .map(element -> LogicalType.variableScaleDecimal(Typed.meant(element)))
                        .anyMatch(element -> element instanceof BigDecimal
                                || element instanceof Double
                                || element instanceof Float
                                || element instanceof Boolean
                                || element instanceof Instant
                                || element instanceof LocalTime);
    }
}
