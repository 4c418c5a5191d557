package dev.thaw.runtime.config;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one value of a YAML file from the text that was typed, with each {@code ${NAME}} taken from the environment. */
public class Scalar<T> extends JsonDeserializer<T> {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("([+-]?)(?:(\\d{1,18})|0x(\\p{XDigit}{1,15}))");
    private static final String NOT_PLAIN = "must be a plain value. Put it in quotes if it has a colon or brackets.";

    private final Function<String, T> parser;

    /** Leaves variables to a shell or a warehouse, which keeps their values from being run. */
    public static final class Verbatim extends Scalar<String> {
        public Verbatim() {
            super(text -> text);
        }

        @Override
        String expand(String text, DeserializationContext context) {
            return text;
        }
    }

    /** @param parser reports a bad value by throwing {@link IllegalArgumentException} */
    Scalar(Function<String, T> parser) {
        this.parser = parser;
    }

    @Override
    public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
        if (!json.currentToken().isScalarValue()) {
            throw JsonMappingException.from(json, NOT_PLAIN);
        }
        try {
            return parser.apply(expand(json.getText(), context));
        } catch (IllegalArgumentException e) {
            throw JsonMappingException.from(json, "is wrong: " + e.getMessage());
        }
    }

    String expand(String text, DeserializationContext context) {
        Environment environment = (Environment) context.getAttribute(Environment.class);
        return VARIABLE.matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(environment
                        .find(match.group(1))
                        .orElseThrow(() -> ThawException.misconfigured(
                                "needs the environment variable " + match.group(1) + ". Set it."))));
    }

    @Override
    public T getNullValue(DeserializationContext context) throws JsonMappingException {
        throw JsonMappingException.from(context, "has no value. Give it one, or remove it.");
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
        return null;
    }

    /** Reads decimal digits, even after a leading zero, or hex digits after 0x. Underscores may group them. */
    static Optional<Long> wholeNumber(String text) {
        Matcher number = WHOLE_NUMBER.matcher(text.replace("_", ""));
        if (!number.matches()) {
            return Optional.empty();
        }
        boolean hex = number.group(2) == null;
        return Optional.of(Long.parseLong(number.group(1) + number.group(hex ? 3 : 2), hex ? 16 : 10));
    }

    static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw new IllegalArgumentException("write true or false.");
        };
    }
}
