package dev.thaw.model.type;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A ClickHouse column type that Thaw can fill exactly.
 *
 * @param name the type as ClickHouse prints it
 * @param bytes the width of a value, or 0 for a string or an array
 * @param precision the digits of a decimal
 * @param scale the digits after the point, of a decimal or of a second
 */
public record TargetType(String name, Kind kind, boolean nullable, int bytes, int precision, int scale) {
    private static final Pattern WRAPPER = Pattern.compile("(LowCardinality|Nullable)\\((.*)\\)");
    private static final Pattern INTEGER = Pattern.compile("(U?)Int(8|16|32|64|128)");
    private static final Pattern DECIMAL = Pattern.compile("Decimal\\((\\d{1,2}),(\\d{1,2})\\)");
    private static final Pattern DATE_TIME = Pattern.compile("DateTime(?:\\('([\\w/+-]+)'\\))?");
    private static final Pattern DATE_TIME_64 = Pattern.compile("DateTime64\\((\\d)(?:,'([\\w/+-]+)')?\\)");

    public enum Kind {
        INT,
        UINT,
        DECIMAL,
        FLOAT,
        STRING,
        BOOL,
        DATE,
        DATE32,
        DATETIME,
        DATETIME64,
        UUID,
        ARRAY
    }

    /** A time with no zone gets UTC, so that the server's own zone never changes how a value reads. */
    public static TargetType parse(String text) {
        String type = text.replace(" ", "");
        Matcher parts = WRAPPER.matcher(type);
        if (parts.matches()) {
            TargetType inner = parse(parts.group(2));
            boolean nullable = inner.nullable || parts.group(1).equals("Nullable");
            String name = parts.group(1) + "(" + inner.name + ")";
            return new TargetType(name, inner.kind, nullable, inner.bytes, inner.precision, inner.scale);
        }
        if (parts.usePattern(INTEGER).matches()) {
            return plain(type, parts.group(1).isEmpty() ? Kind.INT : Kind.UINT, Integer.parseInt(parts.group(2)) / 8);
        }
        if (parts.usePattern(DECIMAL).matches() && Integer.parseInt(parts.group(1)) <= 38) {
            int precision = Integer.parseInt(parts.group(1));
            int scale = Integer.parseInt(parts.group(2));
            int bytes = precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
            return new TargetType(
                    "Decimal(" + precision + ", " + scale + ")", Kind.DECIMAL, false, bytes, precision, scale);
        }
        if (parts.usePattern(DATE_TIME).matches()) {
            return plain("DateTime('" + requireNonNullElse(parts.group(1), "UTC") + "')", Kind.DATETIME, 4);
        }
        if (parts.usePattern(DATE_TIME_64).matches()) {
            int scale = Integer.parseInt(parts.group(1));
            String name = "DateTime64(" + scale + ", '" + requireNonNullElse(parts.group(2), "UTC") + "')";
            return new TargetType(name, Kind.DATETIME64, false, 8, 0, scale);
        }
        return switch (type) {
            case "Float32" -> plain(type, Kind.FLOAT, 4);
            case "Float64" -> plain(type, Kind.FLOAT, 8);
            case "String" -> plain(type, Kind.STRING, 0);
            case "Bool" -> plain(type, Kind.BOOL, 1);
            case "Date" -> plain(type, Kind.DATE, 2);
            case "Date32" -> plain(type, Kind.DATE32, 4);
            case "UUID" -> plain(type, Kind.UUID, 16);
            case "Array(Float32)", "Array(Int32)" -> plain(type, Kind.ARRAY, 0);
            default ->
                throw new IllegalArgumentException("Thaw cannot fill a column of type " + text
                        + " exactly. See docs/tables.md for those that it can");
        };
    }

    public static TargetType defaultFor(ColumnType source) {
        return parse(source.defaultTarget());
    }

    private static TargetType plain(String name, Kind kind, int bytes) {
        return new TargetType(name, kind, false, bytes, 0, 0);
    }

    /** An array cannot be Nullable, and stays as it is. */
    public TargetType orNull() {
        if (holdsNull()) {
            return this;
        }
        String low = "LowCardinality(";
        return parse(
                name.startsWith(low)
                        ? low + "Nullable(" + name.substring(low.length()) + ")"
                        : "Nullable(" + name + ")");
    }

    /** Without {@code Nullable} and {@code LowCardinality}. */
    public TargetType base() {
        Matcher parts = WRAPPER.matcher(name);
        return parts.matches() ? parse(parts.group(2)).base() : this;
    }

    public TargetType notNull() {
        return nullable ? parse(name.substring(0, name.length() - 1).replace("Nullable(", "")) : this;
    }

    /** An empty array stands for NULL. */
    public boolean holdsNull() {
        return nullable || kind == Kind.ARRAY;
    }

    public boolean isString() {
        return kind == Kind.STRING;
    }

    public boolean is(Kind... kinds) {
        return List.of(kinds).contains(kind);
    }

    /**
     * Whether it holds a date or a timestamp exactly.
     *
     * @param allYears see {@link Column}
     */
    public boolean holdsTime(Object value, boolean allYears) {
        Instant time = Values.instant(value);
        Seconds range = seconds(allYears);
        return isString()
                || (time.getEpochSecond() >= range.first
                        && time.getEpochSecond() < range.end
                        && Values.hasScale(time.getNano(), scale));
    }

    /** Since 1970: from one second up to, and without, another. */
    public record Seconds(long first, long end) {}

    /** What a date or time type can hold. */
    public Seconds seconds(boolean allYears) {
        return switch (kind) {
            case DATE -> new Seconds(0, 65_536L * 86_400);
            case DATETIME -> new Seconds(0, 1L << 32);
            default ->
                kind == Kind.DATETIME64 && allYears && scale <= 7
                        ? new Seconds(startOf(1), startOf(10_000))
                        : new Seconds(
                                startOf(1900), Math.min(startOf(2300), Long.MAX_VALUE / Values.powerOfTen(scale)));
        };
    }

    private static long startOf(int year) {
        return LocalDate.of(year, 1, 1).toEpochDay() * 86_400;
    }

    @Override
    public String toString() {
        return name;
    }
}
