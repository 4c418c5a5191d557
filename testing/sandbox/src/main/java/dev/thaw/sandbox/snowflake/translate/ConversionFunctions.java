package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.types.DataType.BINARY;
import static dev.thaw.sandbox.snowflake.types.DataType.TEXT;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.Locale;
import java.util.function.Function;

/** The {@code TO_} functions, and their {@code TRY_} twins. */
final class ConversionFunctions {
    private ConversionFunctions() {}

    static void defineIn(Functions functions) {
        functions.define("TO_CHAR, TO_VARCHAR", 1, 2, ConversionFunctions::toText);
        functions.define("TO_VARIANT", 1, 1, call -> call.get(0, DataType.VARIANT));
        functions.define("TO_OBJECT", 1, 1, call -> call.get(0, DataType.OBJECT));
        functions.define(
                "TO_ARRAY",
                1,
                1,
                call -> call.casts()
                        .cast(
                                call.get(0).kind().hasMembers() ? call.get(0) : call.get(0, DataType.VARIANT),
                                DataType.ARRAY));
        functions.define("DATE", 1, 2, call -> toTime(call, DataType.DATE));
        withTry(functions, "TO_BOOLEAN", 1, call -> call.get(0, DataType.BOOLEAN));
        withTry(functions, "TO_DOUBLE", 1, call -> call.get(0, DataType.FLOAT));
        withTry(functions, "TO_NUMBER", 3, ConversionFunctions::toNumber);
        withTry(functions, "TO_DECIMAL", 3, ConversionFunctions::toNumber);
        withTry(functions, "TO_BINARY", 2, ConversionFunctions::toBinary);
        withTry(functions, "TO_UUID", 1, call -> call.get(0, DataType.UUID));
        withTry(functions, "TO_DATE", 2, call -> toTime(call, DataType.DATE));
        withTry(functions, "TO_TIME", 2, call -> toTime(call, DataType.TIME));
        withTry(functions, "TO_TIMESTAMP", 2, call -> toTime(call, DataType.NTZ));
        withTry(functions, "TO_TIMESTAMP_NTZ", 2, call -> toTime(call, DataType.NTZ));
        withTry(functions, "TO_TIMESTAMP_LTZ", 2, call -> toTime(call, DataType.LTZ));
        withTry(functions, "TO_TIMESTAMP_TZ", 2, call -> toTime(call, DataType.TZ));
        withTry(functions, "PARSE_JSON", 1, call -> Sql.of(DataType.VARIANT, "sf_parse_json(%s)", call.get(0, TEXT)));
    }

    static Sql nullOnFailure(Sql conversion) {
        return Sql.of(conversion.type(), "TRY(%s)", conversion);
    }

    static void withTry(Functions functions, String name, int most, Function<Invocation, Sql> conversion) {
        functions.define(name, 1, most, conversion);
        functions.define("TRY_" + name, 1, most, conversion.andThen(ConversionFunctions::nullOnFailure));
    }

    private static Sql toText(Invocation call) {
        if (call.count() == 1) {
            return call.get(0, TEXT);
        }
        return switch (call.get(0).kind()) {
            case BINARY -> Sql.of(TEXT, encoding(call, "hex", "base64", "decode") + "(%s)", call.get(0));
            case NUMBER, FLOAT -> throw SnowflakeException.unsupported("a format for a number");
            default -> call.times().print(call.time(0), call.get(1, TEXT));
        };
    }

    private static Sql toNumber(Invocation call) {
        return call.get(0, DataType.number(call.constantInteger(1, DataType.MAX_DIGITS), call.constantInteger(2, 0)));
    }

    private static Sql toBinary(Invocation call) {
        return call.count() == 1
                ? call.get(0, BINARY)
                : Sql.of(BINARY, encoding(call, "unhex", "from_base64", "encode") + "(%s)", call.get(0, TEXT));
    }

    private static String encoding(Invocation call, String hex, String base64, String utf8) {
        return switch (call.constantText(1).toUpperCase(Locale.ROOT)) {
            case "HEX" -> hex;
            case "BASE64" -> base64;
            case "UTF-8", "UTF8" -> utf8;
            default ->
                throw SnowflakeException.invalidArguments("Invalid binary format '" + call.constantText(1) + "'");
        };
    }

    private static Sql toTime(Invocation call, DataType type) {
        if (call.count() == 1) {
            return call.get(0, type);
        }
        return call.get(1).kind() == Kind.NUMBER
                ? call.casts().sinceEpoch(call.number(0), call.constantInteger(1, 0), type)
                : call.times().parse(call.get(0, TEXT), call.get(1, TEXT), type);
    }
}
