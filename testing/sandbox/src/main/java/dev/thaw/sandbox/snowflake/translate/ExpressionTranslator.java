package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.types.DataType.BOOLEAN;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Query;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.JsonValues;
import java.util.ArrayList;
import java.util.List;

/** Translates the expressions of one scope. */
final class ExpressionTranslator {
    private final Context context;
    private final Scope scope;

    ExpressionTranslator(Context context, Scope scope) {
        this.context = context;
        this.scope = scope;
    }

    Sql translate(Expression expression) {
        if (expression instanceof Expression.Literal literal) {
            return Sql.literal(literal.value());
        }
        if (expression instanceof Expression.Bind bind) {
            return translate(context.bind(bind.index()));
        }
        if (expression instanceof Expression.Column column) {
            return scope.resolve(column.name());
        }
        if (expression instanceof Expression.Call call) {
            return call(call);
        }
        if (expression instanceof Expression.Cast cast) {
            Sql converted = context.casts().cast(translate(cast.value()), cast.type());
            return cast.nullOnFailure() ? ConversionFunctions.nullOnFailure(converted) : converted;
        }
        if (expression instanceof Expression.Subquery subquery) {
            Relation rows = subquery(subquery.query(), 1);
            return Sql.of(rows.fields().get(0).type(), "(%s)", rows.sql());
        }
        if (expression instanceof Expression.Exists exists) {
            return Sql.of(
                    BOOLEAN,
                    "(EXISTS (%s))",
                    new QueryTranslator(context)
                            .translate(exists.query(), scope)
                            .sql());
        }
        if (expression instanceof Expression.InQuery in) {
            return in(in);
        }
        throw SnowflakeException.invalidArguments("*, DEFAULT or a list of values stands where one value is needed.");
    }

    Sql condition(Expression expression) {
        return context.casts().cast(translate(expression), BOOLEAN);
    }

    static String order(Object key, Query.Order order) {
        return key + (order.descending() ? " DESC" : " ASC") + (order.nullsFirst() ? " NULLS FIRST" : " NULLS LAST");
    }

    private Sql call(Expression.Call call) {
        if (call.function().equals("FLOOR")
                && call.arguments().size() == 1
                && call.arguments().get(0) instanceof Expression.Call inner
                && inner.function().equals("/")) {
            return translate(Expression.call("FLOOR /", inner.arguments()));
        }
        if (call.function().equals("TRANSFORM")
                && call.arguments().size() == 2
                && call.arguments().get(1) instanceof Expression.Lambda lambda) {
            return transform(translate(call.arguments().get(0)), lambda);
        }
        List<Sql> arguments = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            if (!(argument instanceof Expression.Star star)) {
                arguments.add(translate(argument));
            } else if (!call.function().equals("COUNT") || call.distinct()) {
                scope.expand(star).forEach(column -> arguments.addAll(starArguments(call, column)));
            }
        }
        return Functions.translate(new Invocation(call.function(), arguments, aggregation(call), scope, context));
    }

    private Sql transform(Sql array, Expression.Lambda lambda) {
        String element = context.newName();
        Scope inner = scope.inner(List.of(new Scope.Column(
                Name.of(), lambda.parameter(), Sql.of(DataType.VARIANT, "CAST(%s AS VARCHAR)", element), false)));
        Sql result = context.casts()
                .cast(new ExpressionTranslator(context, inner).translate(lambda.body()), DataType.VARIANT);
        return Sql.of(
                DataType.ARRAY,
                "('[' || array_to_string(list_transform(json_extract(%s, '$[*]'), lambda %s: coalesce(%s, '%s')), ',') || ']')",
                JsonFunctions.json(array, "TRANSFORM"),
                element,
                result,
                JsonValues.UNDEFINED);
    }

    private static List<Sql> starArguments(Expression.Call call, Scope.Column column) {
        return call.function().startsWith("OBJECT_CONSTRUCT")
                ? List.of(Sql.literal(column.name()), column.value())
                : List.of(column.value());
    }

    private Invocation.Aggregation aggregation(Expression.Call call) {
        String order = orderBy(call.withinGroup()) + (call.ignoreNulls() ? " IGNORE NULLS" : "");
        Expression.Window window = call.window();
        if (window == null) {
            return new Invocation.Aggregation(call.distinct(), order, false, "", "");
        }
        List<Sql> keys = window.partitionBy().stream().map(this::translate).toList();
        String partition = keys.isEmpty() ? "" : "PARTITION BY " + Sql.join(", ", keys);
        return new Invocation.Aggregation(
                call.distinct(), order, true, partition + orderBy(window.orderBy()), window.frame());
    }

    private String orderBy(List<Query.Order> orders) {
        List<String> keys = orders.stream()
                .map(order -> order(translate(order.value()), order))
                .toList();
        return keys.isEmpty() ? "" : " ORDER BY " + String.join(", ", keys);
    }

    private Sql in(Expression.InQuery in) {
        Relation rows = subquery(in.query(), in.values().size());
        String alias = context.newName();
        List<Sql> candidates = rows.values(alias);
        List<Sql> left = new ArrayList<>();
        List<Sql> right = new ArrayList<>();
        for (int i = 0; i < candidates.size(); i++) {
            List<Sql> pair =
                    context.casts().comparable(List.of(translate(in.values().get(i)), candidates.get(i)));
            left.add(pair.get(0));
            right.add(pair.get(1));
        }
        return Sql.of(
                BOOLEAN, "((%s) IN (SELECT %s FROM %s))", Sql.join(", ", left), Sql.join(", ", right), rows.as(alias));
    }

    private Relation subquery(Query query, int width) {
        context.usage().untrackableIf(true, "subqueries outside FROM");
        Relation rows = new QueryTranslator(context).translate(query, scope);
        if (rows.fields().size() != width) {
            throw SnowflakeException.invalidArguments(
                    "A subquery has " + rows.fields().size() + " columns where " + width + " are needed.");
        }
        return rows;
    }
}
