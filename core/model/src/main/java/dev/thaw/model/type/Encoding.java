package dev.thaw.model.type;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the numbers or the strings in a field of a topic stand for, where no schema says so.
 *
 * @param scale the digits after the point, of a decimal or of a second. For bits, how many there are, or 0 if that is not known
 */
public record Encoding(Kind kind, int scale) {
    public static final Encoding SECONDS = new Encoding(Kind.SECONDS, 0);
    public static final Encoding MILLISECONDS = new Encoding(Kind.MILLISECONDS, 3);
    public static final Encoding MICROSECONDS = new Encoding(Kind.MICROSECONDS, 6);
    public static final Encoding NANOSECONDS = new Encoding(Kind.NANOSECONDS, 9);
    public static final Encoding HEX = new Encoding(Kind.HEX, 0);
    public static final Encoding BASE64 = new Encoding(Kind.BASE64, 0);
    public static final Encoding BITS = new Encoding(Kind.BITS, 0);
    public static final Encoding JSON = new Encoding(Kind.JSON, 0);
    public static final Encoding TEXT = new Encoding(Kind.TEXT, 0);

    private static final Pattern SIZED = Pattern.compile("(decimal|bits)\\((\\d{1,3})\\)");

    public enum Kind {
        SECONDS,
        MILLISECONDS,
        MICROSECONDS,
        NANOSECONDS,
        HEX,
        BASE64,
        /** Base64 of a bit string, with its lowest byte first. */
        BITS,
        /** Base64 of a decimal's digits, without its point. */
        DECIMAL,
        JSON,
        TEXT
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Encoding parse(String text) {
        String word = text.toLowerCase(Locale.ROOT);
        Matcher sized = SIZED.matcher(word);
        if (sized.matches()) {
            return new Encoding(
                    sized.group(1).equals("bits") ? Kind.BITS : Kind.DECIMAL, Integer.parseInt(sized.group(2)));
        }
        return switch (word) {
            case "seconds" -> SECONDS;
            case "milliseconds" -> MILLISECONDS;
            case "microseconds" -> MICROSECONDS;
            case "nanoseconds" -> NANOSECONDS;
            case "hex" -> HEX;
            case "base64" -> BASE64;
            case "bits" -> BITS;
            case "json" -> JSON;
            case "text" -> TEXT;
            default ->
                throw new IllegalArgumentException(
                        "write seconds, milliseconds, microseconds, nanoseconds, hex, base64, bits, json, text, or decimal with its scale, such as decimal(2).");
        };
    }

    /** Whether it is that of a count of time. */
    public boolean isUnit() {
        return kind.compareTo(Kind.NANOSECONDS) <= 0;
    }

    @JsonValue
    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT)
                + (kind == Kind.DECIMAL || (kind == Kind.BITS && scale > 0) ? "(" + scale + ")" : "");
    }
}
