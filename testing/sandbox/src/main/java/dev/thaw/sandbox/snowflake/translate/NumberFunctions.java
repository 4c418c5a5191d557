package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.translate.Functions.MANY;
import static dev.thaw.sandbox.snowflake.types.DataType.COUNT;
import static dev.thaw.sandbox.snowflake.types.DataType.FLOAT;
import static dev.thaw.sandbox.snowflake.types.DataType.INTEGER;

import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.List;

/** Arithmetic, rounding, and the functions that generate numbers. */
final class NumberFunctions {
    private static final DataType SIGNED_64_BITS = DataType.number(19, 0);
    private static final String TWO_TO_THE_63 = "9223372036854775808";

    private NumberFunctions() {}

    static void defineIn(Functions functions) {
        functions.define("+, -", 2, 2, NumberFunctions::add);
        functions.define("*", 2, 2, call -> Numbers.multiply(call.number(0), call.number(1)));
        functions.define("/", 2, 2, call -> Numbers.divide(call.number(0), call.number(1)));
        functions.define("%, MOD", 2, 2, call -> Numbers.modulo(call.number(0), call.number(1)));
        functions.define("FLOOR /", 2, 2, NumberFunctions::floorOfQuotient);
        functions.define("DIV0", 2, 2, NumberFunctions::quotientOrZero);
        functions.define("NEGATE", 1, 1, call -> Sql.of(call.number(0).type(), "(- %s)", call.number(0)));
        functions.define(
                "ABS, SIGN",
                1,
                1,
                call -> Sql.converted(call.number(0).type(), "%s(%s)", call.function(), call.number(0)));
        functions.define(
                "ZEROIFNULL", 1, 1, call -> Sql.converted(call.number(0).type(), "coalesce(%s, 0)", call.number(0)));
        functions.define("FLOOR, CEIL", 1, 1, call -> toWhole(call.function(), call.number(0)));
        functions.define("ROUND", 1, 2, call -> toDigits("round", call));
        functions.define("TRUNC, TRUNCATE", 1, 2, call -> toDigits("trunc", call));

        for (String name :
                List.of("SQRT", "EXP", "LN", "SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "RADIANS", "DEGREES")) {
            functions.template(name, FLOAT, name + "(%s)", FLOAT);
        }
        functions.template("POW, POWER", FLOAT, "pow(%s, %s)", FLOAT, FLOAT);
        functions.template("LOG", FLOAT, "log2(%2$s) / log2(%1$s)", FLOAT, FLOAT);
        functions.template("PI", FLOAT, "pi()");
        functions.template("BITAND", INTEGER, "%s & %s", INTEGER, INTEGER);
        functions.template("BITOR", INTEGER, "%s | %s", INTEGER, INTEGER);
        functions.template("BITXOR", INTEGER, "xor(%s, %s)", INTEGER, INTEGER);

        functions.define(
                "SEQ4, SEQ8",
                0,
                1,
                call -> call.scope().rowNumber().orElse(Sql.of(COUNT, "(row_number() OVER () - 1)")));
        functions.define("HASH", 1, MANY, call -> hash(Sql.join(", ", call.arguments())));
        functions.define("RANDOM", 0, 1, NumberFunctions::random);
        functions.define("UNIFORM", 3, 3, NumberFunctions::uniform);
    }

    private static Sql add(Invocation call) {
        Kind left = call.get(0).kind();
        Kind right = call.get(1).kind();
        if (left == Kind.DATE && right == Kind.DATE && call.function().equals("-")) {
            return Sql.of(COUNT, "(%s - %s)", call.get(0), call.get(1));
        }
        return left == Kind.DATE
                ? Sql.of(DataType.DATE, "(%s %s CAST(%s AS INTEGER))", call.get(0), call.function(), call.number(1))
                : Numbers.add(call.function(), call.number(0), call.number(1));
    }

    private static Sql floorOfQuotient(Invocation call) {
        Sql left = call.number(0);
        Sql right = call.number(1);
        return Numbers.isInteger(left) && Numbers.isInteger(right)
                ? Numbers.floorDivide(left, right)
                : toWhole("floor", Numbers.divide(left, right));
    }

    private static Sql quotientOrZero(Invocation call) {
        Sql quotient = Numbers.divide(call.number(0), call.number(1));
        return Sql.converted(quotient.type(), "CASE WHEN %s = 0 THEN 0 ELSE %s END", call.number(1), quotient);
    }

    private static Sql toWhole(String function, Sql value) {
        return Numbers.isInteger(value) ? value : Sql.converted(rounded(value.type(), 0), "%s(%s)", function, value);
    }

    private static Sql toDigits(String function, Invocation call) {
        Sql value = call.number(0);
        int digits = call.constantInteger(1, 0);
        return Sql.converted(rounded(value.type(), digits), "%s(%s, %s)", function, value, digits);
    }

    private static DataType rounded(DataType type, int digits) {
        int scale = Math.max(0, Math.min(digits, type.scale()));
        return type.kind() == Kind.FLOAT ? type : DataType.number(type.wholeDigits() + 1 + scale, scale);
    }

    private static Sql hash(String values) {
        return Sql.of(SIGNED_64_BITS, "(CAST(hash(%s) AS HUGEINT) - %s)", values, TWO_TO_THE_63);
    }

    /** With a seed, the rows of a generator get the same values on every run. */
    private static Sql random(Invocation call) {
        return hash(call.scope()
                .rowNumber()
                .filter(row -> call.count() == 1)
                .map(row -> "xor(hash(%s), hash(%s))".formatted(row, call.get(0)))
                .orElse("random()"));
    }

    /** As in Snowflake, the result is a function of the third argument. */
    private static Sql uniform(Invocation call) {
        DataType type = CommonType.of(call.number(0).type(), call.number(1).type());
        Sql least = call.get(0, type);
        Sql most = call.get(1, type);
        return Numbers.isInteger(least)
                ? Sql.converted(
                        type, "%1$s + CAST(hash(%3$s) >> 1 AS BIGINT) %% (%2$s - %1$s + 1)", least, most, call.get(2))
                : Sql.converted(
                        type,
                        "%1$s + (hash(%3$s) >> 1) / %4$s * (%2$s - %1$s)",
                        least,
                        most,
                        call.get(2),
                        TWO_TO_THE_63);
    }
}
