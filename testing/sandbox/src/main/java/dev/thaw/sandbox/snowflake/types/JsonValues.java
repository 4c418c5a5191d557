package dev.thaw.sandbox.snowflake.types;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@code VARIANT} is held as JSON that DuckDB can read: compact, with sorted keys and trimmed numbers. It differs from
 * what {@code TO_JSON} gives in the strings that start with {@link #MARK}, and in the doubles that need 17 digits.
 */
public final class JsonValues {
    /** Two noncharacters. They start a string that stands for what JSON lacks, such as a date or a binary. */
    public static final String MARK = "\uFDD0\uFDD1";

    /** A SQL NULL in an array. */
    public static final String UNDEFINED = "\"" + MARK + "undefined\"";

    private static final String LONG_DOUBLE = "\\d\\.\\d{16}e[+-]\\d+";

    /** A regular expression that is found in every value that {@link #print} changes. */
    public static final String NEEDS_PRINTING = MARK + "|NaN|Infinity|" + LONG_DOUBLE;

    private static final String STRING = "\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\"";
    private static final Pattern HELD_TOKEN = Pattern.compile(STRING + "|NaN|-?Infinity|" + LONG_DOUBLE);
    private static final Pattern GIVEN_TOKEN = Pattern.compile(STRING + "|(?<=[\\[,])\\s*+(undefined)(?=\\s*+[,\\]])");

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
            .enable(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .build();

    private static final DefaultIndenter TWO_SPACES = new DefaultIndenter("  ", "\n");
    private static final DefaultPrettyPrinter INDENTED = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                    .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                    .withObjectEmptySeparator("")
                    .withArrayEmptySeparator(""))
            .withArrayIndenter(TWO_SPACES)
            .withObjectIndenter(TWO_SPACES);

    private JsonValues() {}

    /** {@code PARSE_JSON}, which makes SQL NULL of blank text. */
    public static @Nullable String parse(String text) {
        String marked = text.contains("undefined")
                ? GIVEN_TOKEN.matcher(text).replaceAll(token -> token.group(1) == null ? "$0" : UNDEFINED)
                : text;
        try (JsonParser parser = JSON.createParser(marked)) {
            if (parser.nextToken() == null) {
                return null;
            }
            String value = read(parser);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "more than one document in the input");
            }
            return value;
        } catch (JsonProcessingException e) {
            throw new SnowflakeException("100069", "22P02", "Error parsing JSON: " + e.getOriginalMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What Snowflake prints for a value that is held as this text. */
    public static String print(String held, JsonOutput output) {
        return HELD_TOKEN
                .matcher(held)
                .replaceAll(token -> Matcher.quoteReplacement(printToken(token.group(), output)));
    }

    private static String printToken(String token, JsonOutput output) {
        if (token.equals(UNDEFINED)) {
            return output == JsonOutput.STRICT ? "null" : "undefined";
        }
        if (token.startsWith("\"")) {
            return token.replace(MARK, "");
        }
        if (Character.isDigit(token.charAt(0))) {
            double value = Double.parseDouble(token);
            String printed = String.format(Locale.ROOT, "%.15e", value);
            // Java rounds a double's shortest text, and so would round twice where that has 17 digits.
            return Double.parseDouble(printed) == value
                    ? printed
                    : String.format(Locale.ROOT, "%.15e", new BigDecimal(value));
        }
        return output == JsonOutput.STRICT ? quote(token) : token;
    }

    /** The form in which Snowflake sends a value to a client that does not ask for {@code TO_JSON}. */
    public static String indent(String compact) {
        StringWriter text = new StringWriter();
        try (JsonParser parser = JSON.createParser(compact);
                JsonGenerator generator = JSON.createGenerator(text).setPrettyPrinter(INDENTED.createInstance())) {
            while (parser.nextToken() != null) {
                if (parser.currentToken().isNumeric()) {
                    generator.writeNumber(parser.getText());
                } else {
                    generator.copyCurrentEvent(parser);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
    }

    private static String read(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser);
            case START_ARRAY -> readArray(parser);
            case VALUE_STRING -> quote(parser.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.isNaN() ? parser.getText() : number(parser.getText());
            default -> parser.getText();
        };
    }

    private static String readObject(JsonParser parser) throws IOException {
        Map<String, String> members = new TreeMap<>();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            parser.nextToken();
            if (members.put(key, read(parser)) != null) {
                throw new JsonParseException(parser, "duplicate object attribute " + quote(key));
            }
        }
        StringJoiner object = new StringJoiner(",", "{", "}");
        members.forEach((key, value) -> object.add(quote(key) + ":" + value));
        return object.toString();
    }

    private static String readArray(JsonParser parser) throws IOException {
        StringJoiner array = new StringJoiner(",", "[", "]");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            array.add(read(parser));
        }
        return array.toString();
    }

    /** A number with an exponent, or too long for {@code NUMBER}, is a double. */
    private static String number(String text) {
        if (text.indexOf('e') < 0 && text.indexOf('E') < 0) {
            BigDecimal exact = new BigDecimal(text).stripTrailingZeros();
            if (exact.precision() - Math.min(exact.scale(), 0) <= DataType.MAX_DIGITS
                    && exact.scale() < DataType.MAX_DIGITS) {
                return exact.toPlainString();
            }
        }
        double value = Double.parseDouble(text);
        String printed = String.format(Locale.ROOT, "%.15e", value);
        return Double.parseDouble(printed) == value ? printed : String.format(Locale.ROOT, "%.16e", value);
    }
}
