package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.translate.Functions.MANY;
import static dev.thaw.sandbox.snowflake.types.DataType.BOOLEAN;
import static dev.thaw.sandbox.snowflake.types.DataType.COUNT;
import static dev.thaw.sandbox.snowflake.types.DataType.FLOAT;
import static dev.thaw.sandbox.snowflake.types.DataType.TEXT;

import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.List;

/** Aggregate and window functions. */
final class AggregateFunctions {
    private static final String WHOLE_PARTITION = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";

    private AggregateFunctions() {}

    static void defineIn(Functions functions) {
        functions.define("COUNT", 0, MANY, call -> call.aggregate(COUNT, "count", counted(call)));
        functions.define(
                "COUNT_IF",
                1,
                1,
                call -> call.aggregate(COUNT, "count", "CASE WHEN " + call.get(0, BOOLEAN) + " THEN 1 END"));
        // DuckDB's own estimate is often a tenth off, Snowflake's about a fiftieth.
        functions.define(
                "APPROX_COUNT_DISTINCT, HLL",
                1,
                MANY,
                call -> call.aggregate(COUNT, "count", "DISTINCT " + counted(call)));
        functions.define("SUM", 1, 1, AggregateFunctions::sum);
        functions.define(
                "AVG",
                1,
                1,
                call -> Numbers.divide(
                        sum(call), Sql.of(COUNT, "nullif(%s, 0)", call.aggregate(COUNT, "count", call.get(0)))));
        functions.define(
                "MIN, MAX, ANY_VALUE, MODE",
                1,
                1,
                call -> call.aggregate(call.get(0).type(), call.function(), call.get(0)));
        functions.define(
                "MIN_BY, MAX_BY",
                2,
                2,
                call -> call.aggregate(call.get(0).type(), call.function(), call.get(0), call.get(1)));
        functions.define("BOOLAND_AGG", 1, 1, call -> call.aggregate(BOOLEAN, "bool_and", call.get(0, BOOLEAN)));
        functions.define("BOOLOR_AGG", 1, 1, call -> call.aggregate(BOOLEAN, "bool_or", call.get(0, BOOLEAN)));
        functions.define(
                "MEDIAN, STDDEV, STDDEV_POP, STDDEV_SAMP, VARIANCE, VAR_POP, VAR_SAMP",
                1,
                1,
                call -> call.aggregate(FLOAT, call.function(), call.get(0, FLOAT)));
        functions.define(
                "APPROX_PERCENTILE",
                2,
                2,
                call -> call.aggregate(FLOAT, "quantile_cont", call.get(0, FLOAT), call.get(1, FLOAT)));
        functions.define("PERCENTILE_CONT, PERCENTILE_DISC", 1, 1, AggregateFunctions::percentile);
        functions.define(
                "LISTAGG",
                1,
                2,
                call -> Sql.of(
                        TEXT,
                        "coalesce(%s, '')",
                        call.aggregate(
                                TEXT, "string_agg", call.get(0, TEXT), call.count() == 1 ? "''" : call.get(1, TEXT))));
        functions.define(
                "ARRAY_AGG",
                1,
                1,
                call -> Sql.of(
                        DataType.ARRAY,
                        "concat('[', %s, ']')",
                        call.aggregate(TEXT, "string_agg", call.get(0, DataType.VARIANT))));

        functions.define("ROW_NUMBER, RANK, DENSE_RANK", 0, 0, call -> call.aggregate(COUNT, call.function()));
        functions.define("PERCENT_RANK, CUME_DIST", 0, 0, call -> call.aggregate(FLOAT, call.function()));
        functions.define("NTILE", 1, 1, call -> call.aggregate(COUNT, "ntile", call.get(0, COUNT)));
        functions.define("LAG, LEAD", 1, 3, AggregateFunctions::neighbour);
        functions.define(
                "FIRST_VALUE, LAST_VALUE",
                1,
                1,
                call -> Sql.of(
                        call.get(0).type(),
                        "(%s)",
                        call.aggregation()
                                .withDefaultFrame(WHOLE_PARTITION)
                                .apply(call.function(), call.get(0).text())));
    }

    /** A row counts only if none of the values is null. */
    private static String counted(Invocation call) {
        List<Sql> values = call.arguments().stream()
                .map(value -> value.kind() == Kind.TIMESTAMP_TZ ? call.times().instant(value) : value)
                .toList();
        return switch (values.size()) {
            case 0 -> "*";
            case 1 -> values.get(0).text();
            default ->
                "CASE WHEN %s IS NOT NULL THEN row(%s) END"
                        .formatted(Sql.join(" IS NOT NULL AND ", values), Sql.join(", ", values));
        };
    }

    private static Sql sum(Invocation call) {
        DataType type = call.number(0).type();
        return call.aggregate(
                type.kind() == Kind.FLOAT ? type : type.withSize(DataType.MAX_DIGITS), "sum", call.number(0));
    }

    private static Sql percentile(Invocation call) {
        return Sql.converted(
                FLOAT,
                "%s(%s) WITHIN GROUP (%s)",
                call.function(),
                call.get(0, FLOAT),
                call.aggregation().order());
    }

    private static Sql neighbour(Invocation call) {
        List<Sql> values = call.casts().unify(List.of(call.get(0), call.count() == 3 ? call.get(2) : Sql.NULL));
        return call.aggregate(
                values.get(0).type(), call.function(), values.get(0), call.constantInteger(1, 1), values.get(1));
    }
}
