package dev.thaw.relay.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.thaw.core.table.UnfitException;
import dev.thaw.json.Json;
import dev.thaw.model.Formats;
import dev.thaw.model.type.JsonText;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** JSON as maps, lists and scalars. */
final class JsonTrees {
    private static final ObjectReader READER = Json.MAPPER
            .readerFor(Object.class)
            .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .withFeatures(
                    DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    private static final Set<String> WRAPPERS = Set.of("payload", "before", "after");
    private static final String TOO_LARGE =
            "has more than 1,000 levels, or a number of more than 1,000 digits. Have the producer send less";

    /** Text that is JSON itself. */
    record Document(String text) {}

    private JsonTrees() {}

    /** Reads a record's value. No message quotes what a field holds, since it may be a skipped column. */
    static @Nullable Object read(byte[] value, int start) {
        try {
            return READER.readValue(value, start, value.length - start);
        } catch (StreamConstraintsException | NumberFormatException e) {
            throw new UnfitException("the value " + TOO_LARGE);
        } catch (IOException e) {
            throw new UnfitException(twice(e).map(JsonTrees::fieldTwice).orElse("the value is not JSON in UTF-8")
                    + ". Have the producer send it again, mended");
        }
    }

    /** Empty for text that is no JSON, and for {@code null}. */
    static Optional<Object> parse(String text) {
        try {
            return Optional.ofNullable(read(text.getBytes(UTF_8), 0));
        } catch (UnfitException e) {
            return Optional.empty();
        }
    }

    private static Optional<JsonStreamContext> twice(IOException failure) {
        return failure instanceof JsonProcessingException json
                        && json.getOriginalMessage().startsWith("Duplicate ")
                        && json.getProcessor() instanceof JsonParser parser
                ? Optional.of(parser.getParsingContext())
                : Optional.empty();
    }

    private static String fieldTwice(JsonStreamContext place) {
        Deque<String> path = new ArrayDeque<>();
        for (JsonStreamContext at = place; !at.inRoot(); at = at.getParent()) {
            path.addFirst(at.inObject() ? at.getCurrentName() : "[]");
        }
        while (path.size() > 1 && WRAPPERS.contains(path.getFirst())) {
            path.removeFirst();
        }
        return "the field " + Formats.excerpt(path.getFirst(), 60)
                + (path.size() == 1 ? " is there twice" : " has a key twice");
    }

    /** @param typed gives the form of each {@link Typed} value */
    static String write(Object tree, UnaryOperator<Object> typed) {
        try {
            return Json.MAPPER.writeValueAsString(plain(tree, typed));
        } catch (JsonProcessingException e) {
            throw new UnfitException(TOO_LARGE);
        }
    }

    private static @Nullable Object plain(@Nullable Object given, UnaryOperator<Object> typed) {
        Object value = given == null ? null : typed.apply(given);
        if (value instanceof Map<?, ?> members) {
            Map<Object, @Nullable Object> plain = new LinkedHashMap<>();
            members.forEach((name, member) -> plain.put(name, plain(member, typed)));
            return plain;
        } else if (value instanceof List<?> elements) {
            List<@Nullable Object> plain = new ArrayList<>(elements.size());
            elements.forEach(element -> plain.add(plain(element, typed)));
            return plain;
        } else if (value instanceof Document document) {
            return plain(treeOf(document), typed);
        } else if (value instanceof BigDecimal || value instanceof BigInteger) {
            return asSnowflakeKeepsIt(value instanceof BigInteger whole ? new BigDecimal(whole) : (BigDecimal) value);
        }
        return value instanceof Bits ? value.toString() : value;
    }

    static @Nullable Object treeOf(Document document) {
        try {
            return READER.readValue(document.text());
        } catch (StreamConstraintsException | NumberFormatException e) {
            throw new UnfitException(TOO_LARGE);
        } catch (IOException e) {
            throw new UnfitException(
                    twice(e).isPresent()
                            ? "has a key twice. Have the producer send it once"
                            : "is not JSON. Have the producer send JSON, or say under `topic.encodings` that it is text");
        }
    }

    private static Number asSnowflakeKeepsIt(BigDecimal number) {
        return JsonText.keeps(number) || Double.isInfinite(number.doubleValue())
                ? number
                : BigDecimal.valueOf(number.doubleValue());
    }
}
