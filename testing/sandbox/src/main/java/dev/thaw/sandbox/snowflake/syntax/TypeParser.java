package dev.thaw.sandbox.snowflake.syntax;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Token.Form;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.DataType.Member;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.List;

/** Reads the name of a type, under any of its aliases. */
final class TypeParser {
    private static final int MAX_TEXT = 134_217_728;

    private TypeParser() {}

    static DataType parse(Tokens tokens) {
        String name = tokens.take(Form.WORD);
        return switch (name) {
            case "NUMBER", "DECIMAL", "DEC", "NUMERIC" -> number(tokens);
            case "INT", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "BYTEINT" -> DataType.INTEGER;
            case "FLOAT", "FLOAT4", "FLOAT8", "REAL", "DOUBLE" -> {
                tokens.accept("PRECISION");
                yield DataType.FLOAT;
            }
            case "VARCHAR", "VARCHAR2", "NVARCHAR", "NVARCHAR2", "STRING", "TEXT" -> sized(tokens, DataType.TEXT);
            case "CHAR", "CHARACTER", "NCHAR" ->
                sized(tokens, tokens.accept("VARYING") ? DataType.TEXT : DataType.TEXT.withSize(1));
            case "BINARY", "VARBINARY" -> sized(tokens, DataType.BINARY);
            case "BOOLEAN" -> DataType.BOOLEAN;
            case "DATE" -> DataType.DATE;
            case "TIME" -> scaled(tokens, DataType.TIME);
            case "TIMESTAMP" -> timestamp(tokens);
            case "TIMESTAMP_NTZ", "TIMESTAMPNTZ", "DATETIME" -> scaled(tokens, DataType.NTZ);
            case "TIMESTAMP_LTZ", "TIMESTAMPLTZ" -> scaled(tokens, DataType.LTZ);
            case "TIMESTAMP_TZ", "TIMESTAMPTZ" -> scaled(tokens, DataType.TZ);
            case "VARIANT" -> DataType.VARIANT;
            case "OBJECT" -> tokens.at("(") ? object(tokens) : DataType.OBJECT;
            case "ARRAY" ->
                tokens.at("(")
                        ? new DataType(
                                Kind.STRUCTURED_ARRAY, 0, 0, List.of(tokens.inParentheses(() -> member(tokens, ""))))
                        : DataType.ARRAY;
            case "MAP" -> tokens.inParentheses(() -> map(tokens));
            case "VECTOR" -> tokens.inParentheses(() -> vector(tokens));
            case "UUID" -> DataType.UUID;
            case "GEOMETRY" -> DataType.GEOMETRY;
            case "GEOGRAPHY" -> DataType.GEOGRAPHY;
            default -> throw SnowflakeException.compilation("002040", "42601", "Unsupported data type '" + name + "'.");
        };
    }

    /** A key keeps its case even without quotes. */
    private static DataType object(Tokens tokens) {
        List<Member> fields = tokens.accept("(", ")")
                ? List.of()
                : tokens.listInParentheses(() -> {
                    Token key = tokens.next();
                    return member(tokens, key.form() == Form.WORD ? tokens.textFrom(key) : key.value());
                });
        return new DataType(Kind.STRUCTURED_OBJECT, 0, 0, fields);
    }

    private static DataType map(Tokens tokens) {
        DataType key = parse(tokens);
        if (key.kind() != Kind.TEXT && (key.kind() != Kind.NUMBER || key.scale() > 0)) {
            throw SnowflakeException.invalidArguments(
                    "The key of a MAP must be a VARCHAR or a NUMBER with the scale 0.");
        }
        tokens.expect(",");
        return new DataType(Kind.MAP, 0, 0, List.of(new Member("", key, true), member(tokens, "")));
    }

    private static DataType vector(Tokens tokens) {
        boolean floats = tokens.accept("FLOAT");
        tokens.expect(floats ? new String[] {","} : new String[] {"INT", ","});
        return new DataType(
                Kind.VECTOR,
                between(tokens, 1, 4_096),
                0,
                List.of(new Member("", floats ? DataType.FLOAT : DataType.INTEGER, false)));
    }

    private static Member member(Tokens tokens, String name) {
        DataType type = parse(tokens);
        Kind kind = type.kind();
        if (kind.isTimestamp() || kind.isGeospatial() || kind == Kind.TIME || kind == Kind.VECTOR) {
            throw SnowflakeException.unsupported(type + " in a structured type");
        }
        return new Member(name, type, !tokens.accept("NOT", "NULL"));
    }

    private static DataType number(Tokens tokens) {
        if (!tokens.accept("(")) {
            return DataType.INTEGER;
        }
        int digits = between(tokens, 1, DataType.MAX_DIGITS);
        int scale = tokens.accept(",") ? between(tokens, 0, Math.min(digits, DataType.MAX_DIGITS - 1)) : 0;
        tokens.expect(")");
        return DataType.number(digits, scale);
    }

    private static DataType timestamp(Tokens tokens) {
        int scale = scaled(tokens, DataType.NTZ).scale();
        if (tokens.accept("WITH", "LOCAL", "TIME", "ZONE")) {
            return DataType.LTZ.withScale(scale);
        }
        if (tokens.accept("WITH", "TIME", "ZONE")) {
            return DataType.TZ.withScale(scale);
        }
        tokens.accept("WITHOUT", "TIME", "ZONE");
        return DataType.NTZ.withScale(scale);
    }

    private static DataType sized(Tokens tokens, DataType type) {
        return tokens.at("(") ? type.withSize(tokens.inParentheses(() -> between(tokens, 1, MAX_TEXT))) : type;
    }

    private static DataType scaled(Tokens tokens, DataType type) {
        return tokens.at("(") ? type.withScale(tokens.inParentheses(() -> between(tokens, 0, 9))) : type;
    }

    private static int between(Tokens tokens, int least, int most) {
        int value = tokens.integer();
        if (value < least || value > most) {
            throw SnowflakeException.invalidArguments(
                    "Invalid precision or scale: " + value + ". Must be between " + least + " and " + most + ".");
        }
        return value;
    }
}
