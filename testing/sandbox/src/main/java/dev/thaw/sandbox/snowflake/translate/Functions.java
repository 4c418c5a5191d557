package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The table of operators and functions. A name that is not here is refused, never passed on to DuckDB. */
final class Functions {
    static final int MANY = Integer.MAX_VALUE;

    private static final Functions ALL = new Functions();

    private record Overload(int least, int most, Function<Invocation, Sql> translation) {}

    private final Map<String, List<Overload>> overloads = new HashMap<>();

    static {
        LogicFunctions.defineIn(ALL);
        NumberFunctions.defineIn(ALL);
        TextFunctions.defineIn(ALL);
        TimeFunctions.defineIn(ALL);
        ConversionFunctions.defineIn(ALL);
        JsonFunctions.defineIn(ALL);
        GeoFunctions.defineIn(ALL);
        AggregateFunctions.defineIn(ALL);
        SessionFunctions.defineIn(ALL);
    }

    private Functions() {}

    static Sql translate(Invocation call) {
        List<Overload> candidates = ALL.overloads.get(call.function());
        if (candidates == null) {
            throw SnowflakeException.compilation("002140", "42601", "Unknown function " + call.function());
        }
        return candidates.stream()
                .filter(overload -> overload.least() <= call.count() && call.count() <= overload.most())
                .findFirst()
                .orElseThrow(() -> SnowflakeException.compilation(
                        "000938", "22023", "wrong number of arguments for function " + call.function()))
                .translation()
                .apply(call);
    }

    /** Defines a function under each of the comma-separated names, for a range of argument counts. */
    void define(String names, int least, int most, Function<Invocation, Sql> translation) {
        for (String name : List.of(names.split(", "))) {
            overloads.computeIfAbsent(name, key -> new ArrayList<>()).add(new Overload(least, most, translation));
        }
    }

    /** Defines a function that casts its arguments to fixed types and puts them into a template. */
    void template(String names, DataType result, String template, DataType... parameters) {
        define(
                names,
                parameters.length,
                parameters.length,
                call -> Sql.converted(
                        result,
                        template,
                        IntStream.range(0, parameters.length)
                                .mapToObj(i -> call.get(i, parameters[i]))
                                .toArray()));
    }
}
