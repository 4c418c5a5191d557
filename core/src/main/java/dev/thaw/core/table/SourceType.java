package dev.thaw.core.table;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Snowflake column type.
 *
 * @param size the precision of a number, or the greatest length of text or bytes
 * @param scale the digits after the point, of a number or of a second
 */
public record SourceType(Kind kind, int size, int scale) {
    private static final Pattern SYNTAX = Pattern.compile("(\\w+)(?:\\((\\d+)(?:,\\s*(\\d+))?\\))?(?: COLLATE .*)?");

    /** Each kind has one Java class for its values: see {@link Values}. */
    public enum Kind {
        NUMBER,
        FLOAT,
        VARCHAR,
        BINARY,
        BOOLEAN,
        DATE,
        TIME,
        TIMESTAMP_NTZ,
        TIMESTAMP_LTZ,
        TIMESTAMP_TZ,
        VARIANT,
        OBJECT,
        ARRAY
    }

    /** Reads a type as {@code DESCRIBE TABLE} prints it. Empty if Thaw cannot move it. */
    public static Optional<SourceType> parse(String text) {
        Matcher parts = SYNTAX.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Stream.of(Kind.values())
                .filter(kind -> kind.name().equals(parts.group(1)))
                .findAny()
                .map(kind -> switch (kind) {
                    case NUMBER -> new SourceType(kind, argument(parts, 2, 38), argument(parts, 3, 0));
                    case VARCHAR -> new SourceType(kind, argument(parts, 2, 16_777_216), 0);
                    case BINARY -> new SourceType(kind, argument(parts, 2, 8_388_608), 0);
                    case TIME, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                        new SourceType(kind, 0, argument(parts, 2, 9));
                    default -> new SourceType(kind, 0, 0);
                });
    }

    private static int argument(Matcher parts, int group, int otherwise) {
        return parts.group(group) == null ? otherwise : Integer.parseInt(parts.group(group));
    }

    public boolean isTimestamp() {
        return kind == Kind.TIMESTAMP_NTZ || kind == Kind.TIMESTAMP_LTZ || kind == Kind.TIMESTAMP_TZ;
    }

    /** A date or a timestamp. */
    public boolean isCalendar() {
        return kind == Kind.DATE || isTimestamp();
    }

    public boolean isJson() {
        return kind == Kind.VARIANT || kind == Kind.OBJECT || kind == Kind.ARRAY;
    }

    @Override
    public String toString() {
        return switch (kind) {
            case NUMBER -> "NUMBER(" + size + "," + scale + ")";
            case VARCHAR, BINARY -> kind + "(" + size + ")";
            case TIME, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> kind + "(" + scale + ")";
            default -> kind.name();
        };
    }
}
