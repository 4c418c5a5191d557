package dev.thaw.sandbox.snowflake.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What stands after {@code FROM}. */
public sealed interface Source {
    record Table(Name name, @Nullable Moment at) implements Source {}

    record Changes(Name name, Moment at, @Nullable Moment end) implements Source {}

    record Derived(Query query, boolean lateral) implements Source {}

    record Values(List<List<Expression>> rows) implements Source {}

    /** An argument without a name has its position, from 0, as its key. */
    record Function(Name name, Map<String, Expression> arguments) implements Source {}

    record Aliased(Source source, String alias, List<String> columns) implements Source {}

    record Join(String kind, Source left, Source right, Expression on, List<String> using) implements Source {}

    /** A timestamp, or with {@code offset} a number of seconds from now. */
    record Moment(Expression value, boolean offset) {}
}
