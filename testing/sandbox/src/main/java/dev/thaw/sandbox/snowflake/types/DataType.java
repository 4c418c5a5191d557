package dev.thaw.sandbox.snowflake.types;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * A Snowflake type.
 *
 * @param size the digits of a number, or the length of a text or binary value
 * @param scale the digits after the point, of a number or of the seconds
 * @param members the element of an array or a vector, the fields of an object, or the key and the value of a map
 */
public record DataType(Kind kind, int size, int scale, List<Member> members) {
    public static final int MAX_DIGITS = 38;
    private static final int DIGITS_IN_LONG = 18;

    public static final DataType NULL = new DataType(Kind.NULL, 0, 0);
    public static final DataType INTEGER = number(MAX_DIGITS, 0);
    public static final DataType COUNT = number(DIGITS_IN_LONG, 0);
    public static final DataType FLOAT = new DataType(Kind.FLOAT, 0, 0);
    public static final DataType TEXT = new DataType(Kind.TEXT, 16_777_216, 0);
    public static final DataType BINARY = new DataType(Kind.BINARY, 8_388_608, 0);
    public static final DataType BOOLEAN = new DataType(Kind.BOOLEAN, 0, 0);
    public static final DataType DATE = new DataType(Kind.DATE, 0, 0);
    public static final DataType TIME = new DataType(Kind.TIME, 0, 9);
    public static final DataType NTZ = new DataType(Kind.TIMESTAMP_NTZ, 0, 9);
    public static final DataType LTZ = new DataType(Kind.TIMESTAMP_LTZ, 0, 9);
    public static final DataType TZ = new DataType(Kind.TIMESTAMP_TZ, 0, 9);
    public static final DataType VARIANT = new DataType(Kind.VARIANT, 0, 0);
    public static final DataType OBJECT = new DataType(Kind.OBJECT, 0, 0);
    public static final DataType ARRAY = new DataType(Kind.ARRAY, 0, 0);
    public static final DataType GEOGRAPHY = new DataType(Kind.GEOGRAPHY, 0, 0);

    public static final DataType GEOMETRY = new DataType(Kind.GEOMETRY, 0, 0);
    public static final DataType UUID = new DataType(Kind.UUID, 0, 0);

    /** @param name empty outside an object */
    public record Member(String name, DataType type, boolean nullable) {
        @Override
        public String toString() {
            String key = name.matches("\\w*") ? name : '"' + name.replace("\"", "\"\"") + '"';
            return (key + " " + type).strip() + (nullable ? "" : " NOT NULL");
        }
    }

    @SuppressWarnings("ConstantValue") // An older sandbox's catalogue has no members.
    public DataType {
        members = Objects.requireNonNullElse(members, List.of());
    }

    public DataType(Kind kind, int size, int scale) {
        this(kind, size, scale, List.of());
    }

    public static DataType number(int digits, int scale) {
        return new DataType(Kind.NUMBER, Math.min(MAX_DIGITS, Math.max(digits, Math.max(scale, 1))), scale);
    }

    public DataType withSize(int newSize) {
        return new DataType(kind, newSize, scale);
    }

    public DataType withScale(int newScale) {
        return new DataType(kind, size, newScale);
    }

    public int wholeDigits() {
        return size - scale;
    }

    /** The DuckDB type that holds it. {@link TimeValues} and {@link JsonValues} say how times and JSON are held. */
    public String storage() {
        return switch (kind) {
            case NUMBER -> scale > 0 ? "DECIMAL(" + size + "," + scale + ")" : integerStorage();
            case FLOAT -> "DOUBLE";
            case BINARY -> "BLOB";
            case BOOLEAN -> "BOOLEAN";
            case DATE -> "DATE";
            case TIME -> "BIGINT";
            case TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> "HUGEINT";
            default -> "VARCHAR";
        };
    }

    /** As {@code DESCRIBE TABLE} prints it. */
    @Override
    public String toString() {
        return switch (kind) {
            case NUMBER -> "NUMBER(" + size + "," + scale + ")";
            case TEXT -> "VARCHAR(" + size + ")";
            case BINARY -> "BINARY(" + size + ")";
            case TIME, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> kind + "(" + scale + ")";
            case VECTOR -> "VECTOR(" + (members.get(0).type.kind == Kind.FLOAT ? "FLOAT" : "INT") + ", " + size + ")";
            case STRUCTURED_ARRAY, STRUCTURED_OBJECT, MAP ->
                members.stream()
                        .map(Member::toString)
                        .collect(Collectors.joining(", ", kind.name().replace("STRUCTURED_", "") + "(", ")"));
            default -> kind.name();
        };
    }

    private String integerStorage() {
        return size <= DIGITS_IN_LONG ? "BIGINT" : "HUGEINT";
    }
}
