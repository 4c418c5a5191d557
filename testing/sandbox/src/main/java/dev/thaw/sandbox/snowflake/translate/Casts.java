package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.session.Parameters;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.JsonValues;
import dev.thaw.sandbox.snowflake.types.Kind;
import dev.thaw.sandbox.snowflake.types.TimeValues;
import java.math.BigDecimal;
import java.util.List;

/** Snowflake's conversions between types. */
final class Casts {
    private final Times times;
    private final Parameters parameters;

    Casts(Times times, Parameters parameters) {
        this.times = times;
        this.parameters = parameters;
    }

    Sql cast(Sql value, DataType to) {
        if (value.type().equals(to)) {
            return value;
        }
        if (value.kind() == Kind.NULL) {
            return Sql.converted(to, "NULL");
        }
        if (to.kind().hasMembers() || value.kind().hasMembers()) {
            return withMembers(value, to);
        }
        if (value.kind() == Kind.VARIANT && !to.kind().isJson()) {
            return cast(
                    Sql.of(
                            DataType.TEXT,
                            "replace(replace(json_extract_string(%s, '$'), '%s', '%s'), '%s', '')",
                            value,
                            JsonValues.UNDEFINED,
                            JsonValues.print(JsonValues.UNDEFINED, parameters.jsonOutput()),
                            JsonValues.MARK),
                    to);
        }
        return switch (to.kind()) {
            case NUMBER -> toNumber(value, to);
            case FLOAT -> Sql.converted(to, "%s", numeric(value, to));
            case TEXT -> limited(toText(value), to, "length", "String");
            case BINARY -> limited(toBinary(value, to), to, "octet_length", "Binary value");
            case BOOLEAN -> toBoolean(value);
            case DATE, TIME, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> toTime(value, to);
            case VARIANT -> toVariant(value);
            case OBJECT -> toObject(value);
            case ARRAY -> toArray(value);
            case GEOGRAPHY, GEOMETRY -> toShape(value, to, Sql.literal(false));
            case UUID -> toUuid(value);
            case NULL, VECTOR, STRUCTURED_ARRAY, STRUCTURED_OBJECT, MAP -> throw CommonType.mismatch(value.type(), to);
        };
    }

    Sql toShape(Sql value, DataType to, Sql allowInvalid) {
        return Sql.of(
                to,
                "sf_parse_geo(%s, '%s', CAST(%s AS BIGINT))",
                value.kind().isGeospatial() ? value : toText(value),
                to.kind(),
                allowInvalid);
    }

    /** A vector goes to and from arrays alone, though a VARIANT may hold the array that it comes from. */
    private static Sql withMembers(Sql value, DataType to) {
        boolean fromJson = value.kind().isJson() || value.kind().hasMembers();
        boolean toArray = to.kind() == Kind.ARRAY || to.kind() == Kind.STRUCTURED_ARRAY;
        if (!fromJson || !(to.kind().isJson() || to.kind().hasMembers()) || (value.kind() == Kind.VECTOR && !toArray)) {
            throw CommonType.mismatch(value.type(), to);
        }
        return to.kind().isJson() ? value.as(to) : Sql.of(to, "sf_structure(%s, %s)", value, Sql.quote(to.toString()));
    }

    private Sql toUuid(Sql value) {
        Sql text = toText(value);
        return Sql.of(
                DataType.UUID,
                "CASE WHEN regexp_full_match(%1$s, '(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}') THEN lower(%1$s) WHEN %1$s IS NOT NULL THEN %2$s END",
                text,
                Sql.failure(DataType.UUID, "100096", "22007", "'Invalid UUID: ' || " + text));
    }

    /** Nearly every value prints as it is held, which saves a call into Java for each row. */
    Sql printJson(Sql value) {
        return Sql.of(
                DataType.TEXT,
                "CASE WHEN regexp_matches(%1$s, '%2$s') THEN sf_print_json(%1$s, '%3$s') ELSE %1$s END",
                value,
                JsonValues.NEEDS_PRINTING,
                parameters.jsonOutput());
    }

    /** Brings the values to their common type. */
    List<Sql> unify(List<Sql> values) {
        DataType common = CommonType.of(values.stream().map(Sql::type).toList());
        return values.stream().map(value -> cast(value, common)).toList();
    }

    /** Like {@link #unify}, but so that DuckDB's comparison of the results is Snowflake's of the values. */
    List<Sql> comparable(List<Sql> values) {
        boolean numeric = values.stream().anyMatch(value -> value.kind() == Kind.NUMBER);
        return unify(numeric ? values.stream().map(Casts::numberIfLiteral).toList() : values).stream()
                .map(value -> value.kind() == Kind.TIMESTAMP_TZ ? times.instant(value) : value)
                .toList();
    }

    /** An operand of arithmetic: a {@code NUMBER} or a {@code FLOAT}. */
    Sql arithmetic(Sql value) {
        Sql operand = numberIfLiteral(value);
        return switch (operand.kind()) {
            case NUMBER, FLOAT -> operand;
            case NULL -> cast(operand, DataType.number(1, 0));
            case TEXT, VARIANT -> cast(operand, DataType.FLOAT);
            default -> throw CommonType.mismatch(value.type(), DataType.INTEGER);
        };
    }

    /** An operand of a date function: a date, a time or a timestamp. */
    Sql temporal(Sql value) {
        return value.kind().hasDate() || value.kind() == Kind.TIME ? value : cast(value, DataType.NTZ);
    }

    /** The time that is the given number of seconds after 1970, divided by ten to the scale. */
    Sql sinceEpoch(Sql number, int scale, DataType to) {
        Sql exact = number.kind() == Kind.NUMBER ? number : cast(number, DataType.number(DataType.MAX_DIGITS, 9));
        int exponent = 9 - scale - exact.type().scale();
        Sql nanos = Sql.of(
                to.kind().hasZone() ? DataType.LTZ : DataType.NTZ,
                "(%s %s %s)",
                Numbers.unscaled(exact),
                exponent < 0 ? "//" : "*",
                Numbers.powerOfTen(Math.abs(exponent)));
        return times.convert(nanos, to);
    }

    private static Sql numberIfLiteral(Sql value) {
        return value.constant() instanceof String text && text.matches("[-+]?\\d+(\\.\\d+)?")
                ? Sql.literal(new BigDecimal(text))
                : value;
    }

    private static Sql numeric(Sql value, DataType to) {
        return switch (value.kind()) {
            case NUMBER, FLOAT, TEXT, BOOLEAN -> value;
            default -> throw CommonType.mismatch(value.type(), to);
        };
    }

    private static Sql toNumber(Sql value, DataType to) {
        DataType from = value.type();
        if (from.kind() == Kind.NUMBER && from.scale() <= to.scale() && from.wholeDigits() <= to.wholeDigits()) {
            return from.storage().equals(to.storage()) ? value.as(to) : Sql.converted(to, "%s", value);
        }
        // Going through DECIMAL checks the number of digits.
        return Sql.converted(to, "CAST(%s AS DECIMAL(%s,%s))", numeric(value, to), to.size(), to.scale());
    }

    private Sql toText(Sql value) {
        DataType type = value.type();
        return switch (type.kind()) {
            case TEXT -> value;
            // Without room for a digit before the point, DuckDB prints -.19.
            case NUMBER ->
                Sql.converted(
                        DataType.TEXT,
                        "%s",
                        type.wholeDigits() > 0 ? value : toNumber(value, type.withSize(type.size() + 1)));
            case FLOAT ->
                Sql.of(DataType.TEXT, "replace(replace(printf('%%.10g', %s), '-nan', 'nan'), 'nan', 'NaN')", value);
            case BINARY -> Sql.of(DataType.TEXT, "hex(%s)", value);
            case DATE, TIME, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                times.print(value, Sql.literal(parameters.outputFormat(type.kind())));
            case VARIANT, OBJECT, ARRAY -> printJson(value);
            case GEOGRAPHY, GEOMETRY -> throw CommonType.mismatch(type, DataType.TEXT);
            default -> Sql.converted(DataType.TEXT, "%s", value);
        };
    }

    private static Sql limited(Sql value, DataType to, String length, String noun) {
        if (value.type().size() <= to.size()) {
            return value.as(to);
        }
        String shown = to.kind() == Kind.TEXT ? value.text() : "hex(" + value + ")";
        String message = "'%s ''' || %s || ''' is too long and would be truncated'".formatted(noun, shown);
        Sql tooLong = Sql.failure(to, "100078", "22000", message);
        return Sql.of(to, "CASE WHEN %s(%s) > %s THEN %s ELSE %2$s END", length, value, to.size(), tooLong);
    }

    private static Sql toBinary(Sql value, DataType to) {
        return switch (value.kind()) {
            case BINARY -> value;
            case TEXT -> Sql.of(DataType.BINARY, "unhex(%s)", value);
            default -> throw CommonType.mismatch(value.type(), to);
        };
    }

    private static Sql toBoolean(Sql value) {
        if (value.kind() != Kind.TEXT) {
            return Sql.of(DataType.BOOLEAN, "(%s <> 0)", numeric(value, DataType.BOOLEAN));
        }
        String message = "'Boolean value ''' || " + value + " || ''' is not recognized'";
        return Sql.of(DataType.BOOLEAN, """
                CASE WHEN lower(%1$s) IN ('true', 't', 'yes', 'y', 'on', '1') THEN true \
                WHEN lower(%1$s) IN ('false', 'f', 'no', 'n', 'off', '0') THEN false \
                WHEN %1$s IS NOT NULL THEN %2$s END""", value, Sql.failure(DataType.BOOLEAN, "100037", "22018", message));
    }

    private Sql toTime(Sql value, DataType to) {
        Kind from = value.kind();
        if (from == Kind.TEXT) {
            return times.parse(value, Sql.literal(TimeValues.AUTO), to);
        }
        if (from == Kind.NUMBER && to.kind().isTimestamp()) {
            return sinceEpoch(value, 0, to);
        }
        if (from.isTimestamp() || (from == Kind.DATE && to.kind().hasDate()) || from == to.kind()) {
            return times.convert(value, to);
        }
        throw CommonType.mismatch(value.type(), to);
    }

    private Sql toVariant(Sql value) {
        return switch (value.kind()) {
            case VARIANT, OBJECT, ARRAY -> value.as(DataType.VARIANT);
            case BOOLEAN -> toText(value).as(DataType.VARIANT);
            case NUMBER ->
                value.type().scale() == 0
                        ? toText(value).as(DataType.VARIANT)
                        : Sql.of(DataType.VARIANT, "rtrim(rtrim(%s, '0'), '.')", toText(value));
            case FLOAT -> Sql.of(DataType.VARIANT, """
                    sf_parse_json(replace(replace(replace(printf('%%.16e', %s), '-nan', 'nan'), 'nan', 'NaN'), 'inf', 'Infinity'))""", value);
            case TEXT -> Sql.converted(DataType.VARIANT, "to_json(%s)", value);
            default -> Sql.converted(DataType.VARIANT, "to_json('%s' || %s)", JsonValues.MARK, toText(value));
        };
    }

    private static Sql toObject(Sql value) {
        String message = "'Failed to cast variant value ' || " + json(value, DataType.OBJECT) + " || ' to OBJECT'";
        return Sql.of(
                DataType.OBJECT,
                "CASE WHEN starts_with(%1$s, '{') THEN %1$s WHEN %1$s <> 'null' THEN %2$s END",
                value,
                Sql.failure(DataType.OBJECT, "100071", "22000", message));
    }

    private static Sql toArray(Sql value) {
        return Sql.of(
                DataType.ARRAY,
                "CASE WHEN starts_with(%1$s, '[') THEN %1$s WHEN %1$s <> 'null' THEN '[' || %1$s || ']' END",
                json(value, DataType.ARRAY));
    }

    private static Sql json(Sql value, DataType to) {
        if (!value.kind().isJson()) {
            throw SnowflakeException.invalidArguments("Invalid argument type " + value.type() + " for TO_" + to);
        }
        return value;
    }
}
