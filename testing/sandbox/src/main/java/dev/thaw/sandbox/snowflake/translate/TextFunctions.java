package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.translate.Functions.MANY;
import static dev.thaw.sandbox.snowflake.types.DataType.ARRAY;
import static dev.thaw.sandbox.snowflake.types.DataType.BINARY;
import static dev.thaw.sandbox.snowflake.types.DataType.BOOLEAN;
import static dev.thaw.sandbox.snowflake.types.DataType.COUNT;
import static dev.thaw.sandbox.snowflake.types.DataType.TEXT;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.List;

/** Functions on text and binary values. */
final class TextFunctions {
    private static final DataType UNSIGNED_64_BITS = DataType.number(20, 0);
    private static final DataType UUID = TEXT.withSize(36);

    private TextFunctions() {}

    static void defineIn(Functions functions) {
        functions.define("||, CONCAT", 1, MANY, TextFunctions::concatenate);
        functions.define("COLLATE", 2, 2, TextFunctions::withoutCollation);
        functions.define("CONCAT_WS", 2, MANY, TextFunctions::concatenateWithSeparator);
        functions.define(
                "LENGTH, LEN",
                1,
                1,
                call -> Sql.of(COUNT, isBinary(call) ? "octet_length(%s)" : "length(%s)", content(call)));
        functions.define(
                "OCTET_LENGTH",
                1,
                1,
                call -> Sql.of(COUNT, isBinary(call) ? "octet_length(%s)" : "strlen(%s)", content(call)));

        for (String name : List.of("UPPER", "LOWER", "REVERSE")) {
            functions.template(name, TEXT, name + "(%s)", TEXT);
        }
        for (String name : List.of("TRIM", "LTRIM", "RTRIM")) {
            functions.template(name, TEXT, name + "(%s, ' ')", TEXT);
            functions.template(name, TEXT, name + "(%s, %s)", TEXT, TEXT);
        }
        for (String name : List.of("LPAD", "RPAD")) {
            functions.template(name, TEXT, name + "(%s, CAST(%s AS INTEGER), ' ')", TEXT, COUNT);
            functions.template(name, TEXT, name + "(%s, CAST(%s AS INTEGER), %s)", TEXT, COUNT, TEXT);
        }
        for (String name : List.of("LEFT", "RIGHT", "REPEAT")) {
            functions.template(name, TEXT, name + "(%s, %s)", TEXT, COUNT);
        }
        functions.template("SUBSTR, SUBSTRING", TEXT, "substring(%s, %s)", TEXT, COUNT);
        functions.template(
                "SUBSTR, SUBSTRING", TEXT, "substring(%1$s, if(%2$s = 0, 1, %2$s), %3$s)", TEXT, COUNT, COUNT);
        functions.template("REPLACE", TEXT, "replace(%s, %s, '')", TEXT, TEXT);
        functions.template("REPLACE", TEXT, "replace(%s, %s, %s)", TEXT, TEXT, TEXT);
        functions.template("SPLIT", ARRAY, "to_json(string_split(%s, %s))", TEXT, TEXT);
        functions.template("SPLIT_PART", TEXT, "split_part(%s, %s, %s)", TEXT, TEXT, COUNT);
        functions.template("POSITION, CHARINDEX", COUNT, "strpos(%2$s, %1$s)", TEXT, TEXT);
        functions.template("CHR, CHAR", TEXT, "chr(CAST(%s AS INTEGER))", COUNT);
        functions.template("UUID_STRING", UUID, "uuid()");
        defineMatching(functions);
        defineEncodings(functions);
    }

    private static void defineMatching(Functions functions) {
        for (String name : List.of("LIKE", "ILIKE")) {
            functions.template(name, BOOLEAN, "%s " + name + " %s", TEXT, TEXT);
            functions.template(name, BOOLEAN, "%s " + name + " %s ESCAPE %s", TEXT, TEXT, TEXT);
        }
        functions.template("CONTAINS", BOOLEAN, "contains(%s, %s)", TEXT, TEXT);
        functions.template("STARTSWITH", BOOLEAN, "starts_with(%s, %s)", TEXT, TEXT);
        functions.template("ENDSWITH", BOOLEAN, "ends_with(%s, %s)", TEXT, TEXT);
        functions.template("RLIKE, REGEXP, REGEXP_LIKE", BOOLEAN, "regexp_full_match(%s, %s)", TEXT, TEXT);
        functions.template("REGEXP_REPLACE", TEXT, "regexp_replace(%s, %s, '', 'g')", TEXT, TEXT);
        functions.template("REGEXP_REPLACE", TEXT, "regexp_replace(%s, %s, %s, 'g')", TEXT, TEXT, TEXT);
        functions.template("REGEXP_SUBSTR", TEXT, "regexp_extract_all(%s, %s)[1]", TEXT, TEXT);
    }

    private static void defineEncodings(Functions functions) {
        functions.define(
                "HEX_ENCODE",
                1,
                2,
                call -> Sql.of(TEXT, call.constantInteger(1, 1) == 0 ? "lower(hex(%s))" : "hex(%s)", content(call)));
        functions.define(
                "BASE64_ENCODE",
                1,
                1,
                call -> Sql.of(TEXT, isBinary(call) ? "base64(%s)" : "base64(encode(%s))", content(call)));
        functions.define("MD5, MD5_HEX", 1, 1, call -> Sql.of(TEXT.withSize(32), "md5(%s)", content(call)));
        functions.define("SHA2, SHA2_HEX", 1, 1, call -> Sql.of(TEXT.withSize(64), "sha256(%s)", content(call)));
        // DuckDB's md5_number_upper reads the digest in the other byte order.
        functions.define("MD5_NUMBER_UPPER64", 1, 1, call -> halfOfMd5(call, "left"));
        functions.define("MD5_NUMBER_LOWER64", 1, 1, call -> halfOfMd5(call, "right"));
    }

    private static Sql halfOfMd5(Invocation call, String side) {
        return Sql.converted(UNSIGNED_64_BITS, "CAST('0x' || %s(md5(%s), 16) AS UBIGINT)", side, content(call));
    }

    private static Sql withoutCollation(Invocation call) {
        if (!call.constantText(1).isEmpty()) {
            throw SnowflakeException.unsupported("a collation");
        }
        return call.get(0, TEXT);
    }

    private static Sql concatenate(Invocation call) {
        DataType type = isBinary(call) ? BINARY : TEXT;
        return Sql.of(type, "%s", joined(call.all(type), " || "));
    }

    /** DuckDB's own function passes over a null, where Snowflake returns it. */
    private static Sql concatenateWithSeparator(Invocation call) {
        List<Sql> parts = call.all(TEXT);
        return Sql.of(TEXT, "%s", joined(parts.subList(1, parts.size()), " || " + parts.get(0) + " || "));
    }

    /** A balanced tree, since a chain of some hundred parts is deeper than DuckDB allows. */
    private static String joined(List<Sql> parts, String operator) {
        int half = parts.size() / 2;
        return half == 0
                ? parts.get(0).text()
                : "(" + joined(parts.subList(0, half), operator) + operator
                        + joined(parts.subList(half, parts.size()), operator) + ")";
    }

    private static boolean isBinary(Invocation call) {
        return call.get(0).kind() == Kind.BINARY;
    }

    private static Sql content(Invocation call) {
        return call.get(0, isBinary(call) ? BINARY : TEXT);
    }
}
