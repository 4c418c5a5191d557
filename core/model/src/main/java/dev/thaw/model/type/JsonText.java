package dev.thaw.model.type;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Formats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** JSON in one spelling: no spaces, keys sorted, numbers plain. It is the spelling that Snowflake prints. */
public final class JsonText {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int EXACT_DIGITS = 38;
    private static final int DOUBLE_DIGITS = 16;
    private static final int DOUBLE_EXPONENT = 307;
    private static final Pattern STRING_OR_EXTENSION =
            Pattern.compile("\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\"|(undefined)|(NaN|-?Infinity)");

    private JsonText() {}

    /** Replaces what Snowflake may print and JSON lacks, as its {@code STRICT_JSON_OUTPUT} does. */
    public static String strict(String printed) {
        if (isStrict(printed)) {
            return printed;
        }
        return STRING_OR_EXTENSION.matcher(printed).replaceAll(token -> {
            if (token.group(1) != null) {
                return "null";
            }
            return token.group(2) == null ? "$0" : "\"$0\"";
        });
    }

    /** Whether {@link #strict} is sure to leave a text, given in UTF-8, as it is. */
    public static boolean isStrict(byte[] printed) {
        return isStrict(new String(printed, ISO_8859_1));
    }

    private static boolean isStrict(String printed) {
        return !printed.contains("undefined") && !printed.contains("NaN") && !printed.contains("Infinity");
    }

    /** @throws UnfitException if the text is not JSON that Snowflake would keep as it is */
    public static String canonical(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        // Half of a surrogate pair would pass as a question mark, which is harmless: the text itself is returned.
        return PlainJson.matches(bytes, 0, bytes.length) ? text : respell(text);
    }

    /** The same, with each double as Snowflake prints it, in 16 digits. Any other text, as in a damaged row, stays as it is. */
    static String canonicalIfJson(String text) {
        try {
            byte[] bytes = text.getBytes(UTF_8);
            return PlainJson.matches(bytes, 0, bytes.length) ? text : respell(text, JsonText::printed);
        } catch (UnfitException notJson) {
            return text;
        }
    }

    static String respell(String text) {
        return respell(text, JsonText::number);
    }

    private static String respell(String text, Function<BigDecimal, String> numbers) {
        try (JsonParser parser = JSON.createParser(text)) {
            if (parser.nextToken() == null) {
                throw new UnfitException("is empty, which is not JSON");
            }
            StringBuilder out = new StringBuilder(text.length());
            append(parser, out, numbers);
            if (parser.nextToken() != null) {
                throw new UnfitException("holds more than one JSON value");
            }
            return out.toString();
        } catch (JsonProcessingException e) {
            throw new UnfitException("is not JSON (" + Formats.excerpt(e.getOriginalMessage(), 80) + ")");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void append(JsonParser parser, StringBuilder out, Function<BigDecimal, String> numbers)
            throws IOException {
        switch (parser.currentToken()) {
            case START_OBJECT -> appendObject(parser, out, numbers);
            case START_ARRAY -> {
                out.append('[');
                for (String comma = ""; parser.nextToken() != JsonToken.END_ARRAY; comma = ",") {
                    append(parser, out.append(comma), numbers);
                }
                out.append(']');
            }
            case VALUE_STRING -> quote(parser.getText(), out);
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> out.append(numbers.apply(parser.getDecimalValue()));
            default -> out.append(parser.getText());
        }
    }

    private static void appendObject(JsonParser parser, StringBuilder out, Function<BigDecimal, String> numbers)
            throws IOException {
        SortedMap<String, StringBuilder> members = new TreeMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            StringBuilder value = new StringBuilder();
            if (members.put(parser.currentName(), value) != null) {
                throw new UnfitException("has the key " + Formats.excerpt(parser.currentName(), 40) + " twice");
            }
            parser.nextToken();
            append(parser, value, numbers);
        }
        out.append('{');
        String comma = "";
        for (Map.Entry<String, StringBuilder> member : members.entrySet()) {
            quote(member.getKey(), out.append(comma));
            out.append(':').append(member.getValue());
            comma = ",";
        }
        out.append('}');
    }

    private static void quote(String text, StringBuilder out) {
        JsonStringEncoder.getInstance().quoteAsString(text, out.append('"'));
        out.append('"');
    }

    /** Whether Snowflake keeps a number as it is: exactly if it has up to 38 digits, and otherwise as a double. */
    public static boolean keeps(BigDecimal given) {
        BigDecimal number = given.stripTrailingZeros();
        if (isExact(number)
                || (number.precision() <= DOUBLE_DIGITS && Math.abs(wholeDigits(number)) <= DOUBLE_EXPONENT)) {
            return true;
        }
        double nearest = number.doubleValue();
        return Double.isFinite(nearest)
                && (BigDecimal.valueOf(nearest).compareTo(number) == 0
                        || (number.precision() <= DOUBLE_DIGITS + 1
                                && round(nearest, number.precision()).compareTo(number) == 0));
    }

    private static long wholeDigits(BigDecimal number) {
        return (long) number.precision() - number.scale();
    }

    private static boolean isExact(BigDecimal number) {
        return Math.max(wholeDigits(number), 1) + Math.max(number.scale(), 0) <= EXACT_DIGITS;
    }

    private static BigDecimal round(double number, int digits) {
        return new BigDecimal(number).round(new MathContext(digits, RoundingMode.HALF_EVEN));
    }

    private static String spell(BigDecimal given) {
        BigDecimal number = given.stripTrailingZeros();
        return isExact(number) ? number.toPlainString() : number.toString();
    }

    private static String number(BigDecimal number) {
        if (!keeps(number)) {
            throw new UnfitException("holds a number that Snowflake would round");
        }
        return spell(number);
    }

    /** The 16 digits of the greatest double lie beyond it. */
    private static String printed(BigDecimal number) {
        boolean isDouble =
                !isExact(number.stripTrailingZeros()) && Double.isFinite(number.doubleValue()) && keeps(number);
        return spell(isDouble ? round(number.doubleValue(), DOUBLE_DIGITS) : number);
    }
}
