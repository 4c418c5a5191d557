package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.translate.Functions.MANY;
import static dev.thaw.sandbox.snowflake.types.DataType.ARRAY;
import static dev.thaw.sandbox.snowflake.types.DataType.BOOLEAN;
import static dev.thaw.sandbox.snowflake.types.DataType.COUNT;
import static dev.thaw.sandbox.snowflake.types.DataType.OBJECT;
import static dev.thaw.sandbox.snowflake.types.DataType.TEXT;
import static dev.thaw.sandbox.snowflake.types.DataType.VARIANT;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.types.JsonValues;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Functions on {@code VARIANT}, {@code OBJECT} and {@code ARRAY}. */
final class JsonFunctions {
    private JsonFunctions() {}

    static void defineIn(Functions functions) {
        functions.define("TO_JSON", 1, 1, call -> call.casts().printJson(json(call.get(0), "TO_JSON")));
        functions.define(
                "GET", 2, MANY, call -> get(call.get(0), call.arguments().subList(1, call.count())));
        functions.define("GET_PATH", 2, 2, call -> getPath(call.get(0), call.constantText(1)));
        functions.define("OBJECT_CONSTRUCT", 0, MANY, call -> object(call, "%s"));
        functions.define("OBJECT_CONSTRUCT_KEEP_NULL", 0, MANY, call -> object(call, "coalesce(%s, 'null')"));
        functions.define("ARRAY_CONSTRUCT", 0, MANY, JsonFunctions::array);
        functions.template(
                "ARRAY_SIZE", COUNT, "CASE WHEN starts_with(%1$s, '[') THEN json_array_length(%1$s) END", VARIANT);
        functions.template(
                "ARRAY_TO_STRING",
                TEXT,
                "array_to_string(list_transform(json_extract_string(%s, '$[*]'), lambda e: coalesce(e, '')), %s)",
                ARRAY,
                TEXT);
        functions.template("OBJECT_KEYS", ARRAY, "to_json(json_keys(%s))", VARIANT);
        functions.template("IS_NULL_VALUE", BOOLEAN, "%s = 'null'", VARIANT);
        functions.template("IS_OBJECT", BOOLEAN, "starts_with(%s, '{')", VARIANT);
        functions.template("IS_ARRAY", BOOLEAN, "starts_with(%s, '[')", VARIANT);
        functions.template("STRIP_NULL_VALUE", VARIANT, "nullif(%s, 'null')", VARIANT);
        functions.template("TYPEOF", TEXT, """
                CASE WHEN %1$s = 'null' THEN 'NULL_VALUE' WHEN %1$s IN ('true', 'false') THEN 'BOOLEAN' \
                WHEN %1$s LIKE '{%%' THEN 'OBJECT' WHEN %1$s LIKE '[%%' THEN 'ARRAY' WHEN %1$s LIKE '"%%' THEN 'VARCHAR' \
                WHEN regexp_matches(%1$s, '[eNI]') THEN 'DOUBLE' WHEN contains(%1$s, '.') THEN 'DECIMAL' \
                WHEN %1$s IS NOT NULL THEN 'INTEGER' END""", VARIANT);
    }

    static Sql getPath(Sql value, String path) {
        List<Sql> steps = Parser.path(path).stream()
                .map(step -> step instanceof Expression.Literal literal ? Sql.literal(literal.value()) : Sql.NULL)
                .toList();
        return get(value, steps);
    }

    static Sql json(Sql value, String function) {
        if (!value.kind().isJson() && value.kind() != Kind.NULL) {
            throw SnowflakeException.invalidArguments(
                    "Invalid argument types for function '" + function + "': (" + value.type() + ")");
        }
        return value;
    }

    /** One path for all the steps, so that the document is parsed once. */
    private static Sql get(Sql value, List<Sql> steps) {
        List<String> path = steps.stream()
                .map(step -> step.kind() == Kind.NUMBER
                        ? "'[' || CAST(" + step + " AS BIGINT) || ']'"
                        : "'.\"' || replace(replace(" + step + ", '\\', '\\\\'), '\"', '\\\"') || '\"'")
                .toList();
        return Sql.of(
                VARIANT,
                "nullif(CAST(json_extract(%s, '$' || %s) AS VARCHAR), '%s')",
                json(value, "GET"),
                Sql.join(" || ", path),
                JsonValues.UNDEFINED);
    }

    /** A member whose value is null makes its whole text null, and {@code concat_ws} then leaves it out. */
    private static Sql object(Invocation call, String valueTemplate) {
        if (call.count() % 2 != 0) {
            throw SnowflakeException.invalidArguments(call.function() + " needs a value for each key");
        }
        List<Integer> keys =
                IntStream.range(0, call.count() / 2).mapToObj(pair -> 2 * pair).toList();
        List<String> members = keys.stream()
                .sorted(Comparator.comparing(key -> String.valueOf(call.get(key).constant())))
                .map(key ->
                        call.get(key, VARIANT) + " || ':' || " + valueTemplate.formatted(call.get(key + 1, VARIANT)))
                .toList();
        Sql object = enclosed("{", members, "}");
        boolean sorted = keys.stream().allMatch(key -> call.get(key).constant() != null);
        return Sql.of(OBJECT, sorted ? "%s" : "sf_parse_json(%s)", object);
    }

    private static Sql array(Invocation call) {
        return enclosed(
                        "[",
                        call.all(VARIANT).stream()
                                .map(value -> "coalesce(" + value + ", '" + JsonValues.UNDEFINED + "')")
                                .toList(),
                        "]")
                .as(ARRAY);
    }

    private static Sql enclosed(String open, List<String> parts, String close) {
        return parts.isEmpty()
                ? Sql.of(VARIANT, "'%s%s'", open, close)
                : Sql.of(VARIANT, "('%s' || concat_ws(',', %s) || '%s')", open, String.join(", ", parts), close);
    }
}
