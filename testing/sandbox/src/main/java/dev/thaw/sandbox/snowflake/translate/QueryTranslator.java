package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Query;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Translates queries clause by clause. */
final class QueryTranslator {
    private record Output(String name, Sql value) {}

    private final Context context;

    QueryTranslator(Context context) {
        this.context = context;
    }

    Relation translate(Query query, Scope outer) {
        if (query instanceof Query.Select select) {
            return select(select, List.of(), outer);
        }
        if (query instanceof Query.Ordered ordered) {
            return ordered(ordered, outer);
        }
        if (query instanceof Query.With with) {
            return with(with, outer);
        }
        return setOperation((Query.SetOperation) query, outer);
    }

    private Relation with(Query.With with, Scope outer) {
        Relation definition = translate(with.definition(), outer).renamed(with.columns());
        String name = context.newName();
        Relation reference = new Relation("SELECT * FROM " + name, definition.fields());
        Relation body = translate(with.body(), outer.withCommonTable(with.name(), reference));
        String rest =
                with.body() instanceof Query.With ? "," + body.sql().substring("WITH".length()) : " " + body.sql();
        return new Relation("WITH " + name + " AS (" + definition.sql() + ")" + rest, body.fields());
    }

    private Relation setOperation(Query.SetOperation operation, Scope outer) {
        context.usage().untrackableIf(!operation.operator().equals("UNION ALL"), operation.operator());
        Relation left = translate(operation.left(), outer);
        Relation right = translate(operation.right(), outer);
        if (left.fields().size() != right.fields().size()) {
            throw SnowflakeException.compilation(
                    "001789", "42601", "invalid number of result columns for set operator input branches");
        }
        List<DataType> types = IntStream.range(0, left.fields().size())
                .mapToObj(i -> CommonType.of(
                        left.fields().get(i).type(), right.fields().get(i).type()))
                .toList();
        Relation first = left.castTo(types, context);
        String sql = "(%s) %s (%s)"
                .formatted(
                        first.sql(),
                        operation.operator(),
                        right.castTo(types, context).sql());
        return new Relation(sql, first.fields());
    }

    private Relation ordered(Query.Ordered ordered, Scope outer) {
        context.usage().untrackableIf(!ordered.limit().equals(Expression.NULL), "LIMIT");
        Relation rows;
        if (ordered.query() instanceof Query.Select select) {
            rows = select(select, ordered.orderBy(), outer);
        } else {
            From from = translate(ordered.query(), outer).from(Name.of(), context.newName());
            List<Output> outputs = from.columns().stream()
                    .map(column -> new Output(column.name(), column.value()))
                    .toList();
            ExpressionTranslator expressions = new ExpressionTranslator(context, outer.inner(from.columns()));
            rows = project("", outputs, " FROM " + from.sql() + orderBy(ordered.orderBy(), outputs, expressions));
        }
        return new Relation(
                rows.sql() + bound("LIMIT", ordered.limit()) + bound("OFFSET", ordered.offset()), rows.fields());
    }

    private String bound(String keyword, Expression expression) {
        Sql value = new ExpressionTranslator(context, Scope.empty()).translate(expression);
        boolean absent = value.equals(Sql.NULL) || "".equals(value.constant());
        return absent ? "" : " " + keyword + " " + context.casts().cast(value, DataType.COUNT);
    }

    private Relation select(Query.Select select, List<Query.Order> orderBy, Scope outer) {
        context.usage()
                .untrackableIf(
                        select.distinct() || !select.grouping().keys().isEmpty() || select.qualify() != null,
                        "DISTINCT, GROUP BY or QUALIFY");
        From from = select.from() == null
                ? null
                : new SourceTranslator(context).translate(select.from(), outer, select.where());
        Scope scope = outer.inner(from == null ? List.of() : from.columns());
        ExpressionTranslator expressions = new ExpressionTranslator(context, scope);

        List<Output> outputs = new ArrayList<>();
        for (Query.Item item : select.items()) {
            if (item.value() instanceof Expression.Star star) {
                scope.expand(star).forEach(column -> outputs.add(new Output(column.name(), column.value())));
            } else {
                Sql value = expressions.translate(item.value());
                outputs.add(new Output(item.name(), value));
                scope.addAlias(item.name(), value);
            }
        }
        String clauses = (from == null ? "" : " FROM " + from.sql())
                + filter("WHERE", select.where(), expressions)
                + groupBy(select.grouping(), outputs, expressions)
                + filter("HAVING", select.having(), expressions)
                + filter("QUALIFY", select.qualify(), expressions)
                + orderBy(orderBy, outputs, expressions);
        return project(select.distinct() ? "DISTINCT " : "", outputs, clauses);
    }

    /** The casts hold every query's columns to the storage of their types, whatever DuckDB made of them. */
    private static Relation project(String quantifier, List<Output> outputs, String clauses) {
        List<String> columns = IntStream.range(0, outputs.size())
                .mapToObj(i -> "CAST(%s AS %s) AS o%s"
                        .formatted(
                                outputs.get(i).value(),
                                outputs.get(i).value().type().storage(),
                                i + 1))
                .toList();
        return new Relation(
                "SELECT " + quantifier + String.join(", ", columns) + clauses,
                outputs.stream()
                        .map(output -> new Field(output.name(), output.value().type()))
                        .toList());
    }

    private static String filter(String keyword, @Nullable Expression condition, ExpressionTranslator expressions) {
        return condition == null ? "" : " " + keyword + " " + expressions.condition(condition);
    }

    private static String groupBy(Query.Grouping grouping, List<Output> outputs, ExpressionTranslator expressions) {
        List<Sql> keys = grouping.keys().stream()
                .map(key -> position(key, outputs) > 0
                        ? outputs.get(position(key, outputs) - 1).value()
                        : expressions.translate(key))
                .toList();
        return switch (grouping.mode()) {
            case "" -> keys.isEmpty() ? "" : " GROUP BY " + Sql.join(", ", keys);
            case "ALL" -> " GROUP BY ALL";
            default -> " GROUP BY " + grouping.mode() + "(" + Sql.join(", ", keys) + ")";
        };
    }

    private static String orderBy(List<Query.Order> orders, List<Output> outputs, ExpressionTranslator expressions) {
        List<String> keys = orders.stream()
                .map(order -> ExpressionTranslator.order(sortKey(order.value(), outputs, expressions), order))
                .toList();
        return keys.isEmpty() ? "" : " ORDER BY " + String.join(", ", keys);
    }

    /** Here, unlike in the other clauses, the name of an output comes before that of a column. */
    private static Object sortKey(Expression key, List<Output> outputs, ExpressionTranslator expressions) {
        int position = position(key, outputs);
        if (position == 0
                && key instanceof Expression.Column column
                && column.name().parts().size() == 1) {
            position = outputs.stream()
                            .map(Output::name)
                            .toList()
                            .indexOf(column.name().last())
                    + 1;
        }
        if (position > 0) {
            return position;
        }
        Sql value = expressions.translate(key);
        position = outputs.stream().map(Output::value).toList().indexOf(value) + 1;
        return position > 0 ? position : value;
    }

    /** The output that a key such as the 1 in {@code GROUP BY 1} names, or zero for any other key. */
    private static int position(Expression key, List<Output> outputs) {
        if (!(key instanceof Expression.Literal literal && literal.value() instanceof BigDecimal number)) {
            return 0;
        }
        if (number.intValue() < 1 || number.intValue() > outputs.size()) {
            throw SnowflakeException.compilation("002024", "42601", "[" + number + "] is not a valid position");
        }
        return number.intValue();
    }
}
