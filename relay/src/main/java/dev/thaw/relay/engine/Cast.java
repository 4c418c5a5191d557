package dev.thaw.relay.engine;

import static dev.thaw.clickhouse.ClickHouseSql.literal;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.BooleanType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.Encoding;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.UuidType;
import dev.thaw.model.type.VectorType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that turns a field's text into the value that the relay would store. ClickHouse's own casts cut, wrap and clamp in silence, so
 * each one here is checked. No part may fail, whatever the text.
 *
 * @param parsed what the other two go by, under the name {@link Names#parsed}
 * @param isExact false or NULL for a text that must fail the view
 */
record Cast(String parsed, String isExact, String value) {
    /** The lambdas that casts use. A Decimal256 has room for 38 digits on each side of the point. */
    static final List<String> FUNCTIONS = List.of(
            "(text -> toDecimal256OrNull(if(match(text, '^ *[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,2})? *$'), trimBoth(text),"
                    + " if(text = 'true', '1', if(text = 'false', '0', NULL))), 38)) AS thaw_as_decimal",
            // Unlike toFloat64, the JSON parser gives the nearest double.
            "(text -> multiIf(match(text, '^" + JsonFormat.NUMBER
                    + "$'), JSONExtract(concat(ifNull(text, ''), if(match(text, '[.eE]'), '', '.0')), 'Nullable(Float64)'),"
                    + " match(text, '^(?i)nan$'), nan, match(text, '^(?i)inf(inity)?$'), inf, match(text, '^(?i)-inf(inity)?$'), -inf, NULL)) AS thaw_as_float");

    private static final String HEX = "^([0-9A-Fa-f]{2})*$";
    private static final String BASE64 = "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$";

    /** The aliases of what has been worked out for a column. */
    record Names(String text, String isNumber, String parsed) {}

    static boolean canRead(ColumnType type, @Nullable Encoding encoding) {
        return encoding == null
                || switch (encoding.kind()) {
                    case HEX, BASE64 -> type instanceof BinaryType;
                    case JSON -> type.isJson();
                    case TEXT -> true;
                    case BITS, DECIMAL -> false;
                    default -> type.isCalendar() || type instanceof TimeType;
                }
                || (encoding.equals(Encoding.HEX) && type instanceof GeospatialType);
    }

    static Cast of(Table table, Column column, Names names, @Nullable Encoding encoding) {
        ColumnType type = column.sourceType();
        String text = names.text;
        String parsed = names.parsed;
        String target = literal(column.targetType().base().name());
        if (type instanceof NumberType) {
            String value = "accurateCastOrNull(toString(%s), %s)".formatted(parsed, target);
            // Rounding a key could make one row of two.
            return new Cast(
                    table.keyColumns().contains(column)
                            ? "thaw_as_decimal(" + text + ")"
                            : "round(thaw_as_decimal(%s), %s)".formatted(text, type.scale()),
                    "toDecimal256OrNull(toString(%s), 38) = %s".formatted(value, parsed)
                            + withinPrecision(column.targetType(), parsed),
                    value);
        } else if (type instanceof FloatType) {
            String value = "CAST(%s, %s)"
                    .formatted(
                            parsed, literal(column.targetType().base().orNull().name()));
            return new Cast(
                    "thaw_as_float(" + text + ")",
                    "(isNaN(%1$s) OR toFloat64(%2$s) = %1$s)".formatted(parsed, value),
                    value);
        } else if (type.isCalendar() || type instanceof TimeType) {
            return TimeCasts.of(column, names, encoding);
        } else if (type instanceof BooleanType) {
            return new Cast(
                    "lower(" + text + ")",
                    matches(parsed, "^(true|t|yes|y|on|1|false|f|no|n|off|0)$"),
                    "toBool(" + matches(parsed, "^(true|t|yes|y|on|1)$") + ")");
        } else if (type instanceof BinaryType && Encoding.BASE64.equals(encoding)) {
            return new Cast(text, matches(parsed, BASE64), "tryBase64Decode(" + parsed + ")");
        } else if (type instanceof BinaryType) {
            return new Cast(text, matches(parsed, HEX), "unhex(" + parsed + ")");
        } else if (type instanceof GeospatialType shape) {
            // Only little-endian WKB is stored as it comes, and a GEOMETRY must have its SRID.
            String start = shape.isGeography() ? "^010[1-7]0000[08]0" : "^010[1-7]0000[2Aa]0";
            return new Cast(text, matches(parsed, HEX) + " AND " + matches(parsed, start), "unhex(" + parsed + ")");
        } else if (type instanceof UuidType) {
            return new Cast(
                    text,
                    matches(parsed, "^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$"),
                    "toUUIDOrNull(" + parsed + ")");
        } else if (type instanceof VectorType vector) {
            return ofVector(vector, names, target);
        } else if (type.isJson()) {
            String start = type.kind().equals("VARIANT") ? "" : type.kind().contains("ARRAY") ? "^\\s*\\[" : "^\\s*\\{";
            return new Cast(text, JsonFormat.isJson(parsed) + " AND " + matches(parsed, start), parsed);
        }
        // The relay spells a number with an exponent otherwise.
        return new Cast(
                text,
                "isValidUTF8(%1$s) AND NOT (%2$s AND match(%1$s, '[eE]'))".formatted(parsed, names.isNumber),
                parsed);
    }

    /** A cast checks only that a decimal fits its bytes. */
    private static String withinPrecision(TargetType target, String number) {
        return target.is(TargetType.Kind.DECIMAL)
                ? " AND intDiv(toInt256(%s), toInt256('1%s')) = 0"
                        .formatted(number, "0".repeat(target.precision() - target.scale()))
                : "";
    }

    private static Cast ofVector(VectorType vector, Names names, String target) {
        String number = vector.floats() ? JsonFormat.NUMBER : "-?[0-9]+";
        return new Cast(
                "JSONExtract(ifNull(" + names.text + ", '[]'), 'Array(Float64)')",
                "%s AND length(%s) = %s AND arrayAll(element -> %s, %2$s)"
                        .formatted(
                                matches(names.text, "^\\[ *%1$s( *, *%1$s)* *\\]$".formatted(number)),
                                names.parsed,
                                vector.size(),
                                vector.floats()
                                        ? "isFinite(toFloat32(element))"
                                        : "element BETWEEN -2147483648 AND 2147483647"),
                "CAST(%s, %s)".formatted(names.parsed, target));
    }

    static String matches(String text, String pattern) {
        return "match(" + text + ", " + literal(pattern) + ")";
    }
}
