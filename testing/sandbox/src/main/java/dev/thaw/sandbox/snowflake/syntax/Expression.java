package dev.thaw.sandbox.snowflake.syntax;

import dev.thaw.sandbox.snowflake.types.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value in a statement. Operators and {@code CASE} are calls, named by their symbol or keyword. */
public sealed interface Expression {
    Literal NULL = new Literal(null);
    Literal TRUE = new Literal(true);

    static Expression call(String function, Expression... arguments) {
        return call(function, List.of(arguments));
    }

    static Expression call(String function, List<Expression> arguments) {
        return new Call(function, arguments, false, List.of(), false, null);
    }

    /** A {@code String}, a {@code BigDecimal}, a {@code Boolean} or null. */
    record Literal(@Nullable Object value) implements Expression {}

    record Bind(int index) implements Expression {}

    record Column(Name name) implements Expression {}

    record Star(Name qualifier, List<String> excluded) implements Expression {}

    /** The keyword {@code DEFAULT}, where a column is assigned. */
    record Default() implements Expression {}

    record Cast(Expression value, DataType type, boolean nullOnFailure) implements Expression {}

    record Lambda(String parameter, Expression body) implements Expression {}

    record Tuple(List<Expression> values) implements Expression {}

    record Subquery(Query query) implements Expression {}

    record Exists(Query query) implements Expression {}

    record InQuery(List<Expression> values, Query query) implements Expression {}

    record Call(
            String function,
            List<Expression> arguments,
            boolean distinct,
            List<Query.Order> withinGroup,
            boolean ignoreNulls,
            @Nullable Window window)
            implements Expression {}

    /** The frame is made of keywords and whole numbers only, which DuckDB reads as Snowflake does. */
    record Window(List<Expression> partitionBy, List<Query.Order> orderBy, String frame) {}
}
