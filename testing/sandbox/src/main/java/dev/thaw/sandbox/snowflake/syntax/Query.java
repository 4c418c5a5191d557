package dev.thaw.sandbox.snowflake.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Anything that yields rows: a {@code SELECT}, or several combined, named or ordered. */
public sealed interface Query {
    /** A clause that the statement lacks is an empty list or null. */
    record Select(
            boolean distinct,
            List<Item> items,
            @Nullable Source from,
            @Nullable Expression where,
            Grouping grouping,
            @Nullable Expression having,
            @Nullable Expression qualify)
            implements Query {}

    record SetOperation(String operator, Query left, Query right) implements Query {}

    record With(String name, List<String> columns, Query definition, Query body) implements Query {}

    record Ordered(Query query, List<Order> orderBy, Expression limit, Expression offset) implements Query {}

    record Item(Expression value, String name) {}

    /** The mode is {@code ALL}, {@code ROLLUP}, {@code CUBE} or empty. */
    record Grouping(String mode, List<Expression> keys) {}

    record Order(Expression value, boolean descending, boolean nullsFirst) {}
}
