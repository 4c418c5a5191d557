package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.translate.Functions.MANY;
import static dev.thaw.sandbox.snowflake.types.DataType.BOOLEAN;

import java.util.ArrayList;
import java.util.List;

/** Comparisons, Boolean operators, and the functions that choose among their arguments. */
final class LogicFunctions {
    private LogicFunctions() {}

    static void defineIn(Functions functions) {
        functions.define(
                "=, <>, !=, <, <=, >, >=, IS DISTINCT FROM", 2, 2, call -> compare(call, call.function(), 0, 1));
        functions.define("EQUAL_NULL", 2, 2, call -> compare(call, "IS NOT DISTINCT FROM", 0, 1));
        functions.define("IS NULL", 1, 1, call -> Sql.of(BOOLEAN, "(%s IS NULL)", call.get(0)));
        functions.define("IN", 2, MANY, LogicFunctions::in);
        functions.define(
                "AND, OR",
                2,
                MANY,
                call -> Sql.of(BOOLEAN, "(%s)", Sql.join(" " + call.function() + " ", call.all(BOOLEAN))));
        functions.define("NOT", 1, 1, call -> Sql.of(BOOLEAN, "(NOT %s)", call.get(0, BOOLEAN)));

        functions.define("CASE", 3, MANY, call -> choose(call, call.arguments()));
        functions.define("IFF", 3, 3, call -> choose(call, call.arguments()));
        functions.define("DECODE", 3, MANY, LogicFunctions::decode);
        functions.define(
                "NVL2",
                3,
                3,
                call -> choose(
                        call, List.of(Sql.of(BOOLEAN, "(%s IS NOT NULL)", call.get(0)), call.get(1), call.get(2))));
        functions.define(
                "NULLIF", 2, 2, call -> choose(call, List.of(compare(call, "=", 0, 1), Sql.NULL, call.get(0))));
        functions.define("COALESCE", 2, MANY, call -> overUnified(call, "coalesce"));
        functions.define("NVL, IFNULL", 2, 2, call -> overUnified(call, "coalesce"));
        functions.define("LEAST, GREATEST", 1, MANY, LogicFunctions::extreme);
    }

    private static Sql compare(Invocation call, String operator, int left, int right) {
        List<Sql> pair = call.casts().comparable(List.of(call.get(left), call.get(right)));
        return Sql.of(BOOLEAN, "(%s %s %s)", pair.get(0), operator, pair.get(1));
    }

    private static Sql in(Invocation call) {
        List<Sql> all = call.casts().comparable(call.arguments());
        return Sql.of(BOOLEAN, "(%s IN (%s))", all.get(0), Sql.join(", ", all.subList(1, all.size())));
    }

    /** Takes pairs of condition and result, followed by the result when none holds. */
    private static Sql choose(Invocation call, List<Sql> parts) {
        List<Sql> results = new ArrayList<>();
        for (int i = 1; i < parts.size(); i += 2) {
            results.add(parts.get(i));
        }
        results.add(parts.get(parts.size() - 1));
        results = call.casts().unify(results);

        StringBuilder text = new StringBuilder("CASE");
        for (int i = 0; i < results.size() - 1; i++) {
            text.append(" WHEN %s THEN %s".formatted(call.casts().cast(parts.get(2 * i), BOOLEAN), results.get(i)));
        }
        Sql otherwise = results.get(results.size() - 1);
        return Sql.of(otherwise.type(), "%s ELSE %s END", text, otherwise);
    }

    private static Sql decode(Invocation call) {
        List<Sql> parts = new ArrayList<>();
        for (int i = 1; i + 1 < call.count(); i += 2) {
            parts.add(compare(call, "IS NOT DISTINCT FROM", 0, i));
            parts.add(call.get(i + 1));
        }
        parts.add(call.count() % 2 == 0 ? call.get(call.count() - 1) : Sql.NULL);
        return choose(call, parts);
    }

    private static Sql overUnified(Invocation call, String function) {
        List<Sql> values = call.casts().unify(call.arguments());
        return Sql.of(values.get(0).type(), "%s(%s)", function, Sql.join(", ", values));
    }

    /** DuckDB passes over a null, where Snowflake returns it. */
    private static Sql extreme(Invocation call) {
        Sql extreme = overUnified(call, call.function());
        return Sql.of(
                extreme.type(),
                "CASE WHEN %s IS NOT NULL THEN %s END",
                Sql.join(" IS NOT NULL AND ", call.arguments()),
                extreme);
    }
}
