package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.math.BigDecimal;
import java.util.List;

/** A call of a function, with its arguments already translated. */
record Invocation(String function, List<Sql> arguments, Aggregation aggregation, Scope scope, Context context) {
    /**
     * What an aggregate or window function has besides its arguments, each part as SQL or empty.
     *
     * @param order what goes after the last argument
     * @param window what goes inside {@code OVER}, up to the frame
     */
    record Aggregation(boolean distinct, String order, boolean windowed, String window, String frame) {
        String apply(String function, String arguments) {
            String call = function + "(" + (distinct ? "DISTINCT " : "") + arguments + order + ")";
            return windowed ? call + " OVER (" + window + " " + frame + ")" : call;
        }

        Aggregation withDefaultFrame(String other) {
            return frame.isEmpty() ? new Aggregation(distinct, order, windowed, window, other) : this;
        }
    }

    int count() {
        return arguments.size();
    }

    Sql get(int index) {
        return arguments.get(index);
    }

    /** An argument of any length keeps its own length. */
    Sql get(int index, DataType type) {
        Sql value = get(index);
        boolean sized = type.kind() == Kind.TEXT || type.kind() == Kind.BINARY;
        return sized && value.kind() == type.kind() ? value : casts().cast(value, type);
    }

    List<Sql> all(DataType type) {
        return arguments.stream().map(argument -> casts().cast(argument, type)).toList();
    }

    Sql number(int index) {
        return casts().arithmetic(get(index));
    }

    Sql time(int index) {
        return casts().temporal(get(index));
    }

    String constantText(int index) {
        if (get(index).constant() instanceof String text) {
            return text;
        }
        throw notConstant(index);
    }

    int constantInteger(int index, int absent) {
        if (index >= count()) {
            return absent;
        }
        if (get(index).constant() instanceof BigDecimal number) {
            return number.intValue();
        }
        throw notConstant(index);
    }

    Sql aggregate(DataType type, String name, Object... values) {
        context.usage().untrackableIf(true, "aggregate or window functions");
        return Sql.converted(type, "%s", aggregation.apply(name, Sql.join(", ", List.of(values))));
    }

    Casts casts() {
        return context.casts();
    }

    Times times() {
        return context.times();
    }

    private SnowflakeException notConstant(int index) {
        return SnowflakeException.compilation(
                "001015", "22023", "argument " + index + " to function " + function + " needs to be constant");
    }
}
