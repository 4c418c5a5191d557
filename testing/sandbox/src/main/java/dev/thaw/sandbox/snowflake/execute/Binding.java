package dev.thaw.sandbox.snowflake.execute;

import static dev.thaw.sandbox.snowflake.syntax.Expression.call;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Expression.Cast;
import dev.thaw.sandbox.snowflake.syntax.Expression.Literal;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client bound to one {@code ?}: the protocol's name for the type, and a value for each row of a batch. */
public record Binding(String type, List<@Nullable String> values) {
    Expression single() {
        String value = values.get(0);
        if (value == null) {
            return Expression.NULL;
        }
        return type.equals("FIXED") ? new Literal(new BigDecimal(value)) : decode(new Literal(value));
    }

    /** The value for which the given text stands. A number stays text, and is converted by the column it goes to. */
    Expression decode(Expression text) {
        return switch (type) {
            case "TEXT", "ANY", "FIXED" -> text;
            case "REAL" -> new Cast(text, DataType.FLOAT, false);
            case "BOOLEAN" -> new Cast(text, DataType.BOOLEAN, false);
            case "BINARY" -> new Cast(text, DataType.BINARY, false);
            case "DATE" -> sinceEpoch("TO_DATE", text, 3);
            case "TIME" -> sinceEpoch("TO_TIME", text, 9);
            case "TIMESTAMP_NTZ", "TIMESTAMP_LTZ" -> sinceEpoch("TO_" + type, text, 9);
            default -> throw SnowflakeException.unsupported("a bind of type " + type);
        };
    }

    private static Expression sinceEpoch(String function, Expression text, int scale) {
        return call(function, new Cast(text, DataType.INTEGER, false), new Literal(BigDecimal.valueOf(scale)));
    }
}
