package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An expression in DuckDB's SQL, with the type that Snowflake would give it. The text needs no parentheses around it.
 *
 * @param constant the value of a literal
 */
@SuppressWarnings("AnnotateFormatMethod") // Templates are chosen at run time, where that check cannot follow.
record Sql(String text, DataType type, @Nullable Object constant) {
    static final Sql NULL = new Sql("NULL", DataType.NULL, null);

    static Sql of(DataType type, String template, Object... parts) {
        return new Sql(template.formatted(parts), type, null);
    }

    /** For a template whose DuckDB type may not be the one that holds the Snowflake type. */
    static Sql converted(DataType type, String template, Object... parts) {
        return of(type, "CAST(%s AS %s)", template.formatted(parts), type.storage());
    }

    static Sql literal(@Nullable Object value) {
        if (value == null) {
            return NULL;
        }
        if (value instanceof String string) {
            return new Sql(quote(string), DataType.TEXT.withSize(Math.max(1, string.length())), string);
        }
        if (value instanceof Boolean) {
            return new Sql(value.toString(), DataType.BOOLEAN, value);
        }
        if (value instanceof Instant time) {
            return converted(DataType.LTZ, "%s000000", time.toEpochMilli());
        }
        return number(new BigDecimal(value.toString()).stripTrailingZeros());
    }

    /** Raises a Snowflake error when it is evaluated. The message is SQL. */
    static Sql failure(DataType type, String code, String sqlState, String message) {
        return converted(type, "sf_fail('%s', '%s', %s)", code, sqlState, message);
    }

    static String quote(String string) {
        String quoted = "'" + string.replace("'", "''") + "'";
        // DuckDB takes a zero byte for the end of the statement.
        return string.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
    }

    static String join(String separator, List<?> parts) {
        return parts.stream().map(Object::toString).collect(Collectors.joining(separator));
    }

    Kind kind() {
        return type.kind();
    }

    /** The same bits under another type. */
    Sql as(DataType other) {
        return new Sql(text, other, null);
    }

    @Override
    public String toString() {
        return text;
    }

    private static Sql number(BigDecimal value) {
        int scale = Math.max(0, value.scale());
        int digits = Math.max(1, value.precision() - value.scale()) + scale;
        DataType type = digits > DataType.MAX_DIGITS ? DataType.FLOAT : DataType.number(digits, scale);
        String text = type.kind() == Kind.FLOAT ? value.toString() : value.toPlainString();
        return new Sql("CAST('" + text + "' AS " + type.storage() + ")", type, value);
    }
}
