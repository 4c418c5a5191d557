package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.util.List;

/** Functions that make and print {@code GEOGRAPHY} and {@code GEOMETRY} values. */
final class GeoFunctions {
    private GeoFunctions() {}

    static void defineIn(Functions functions) {
        for (DataType type : List.of(DataType.GEOGRAPHY, DataType.GEOMETRY)) {
            ConversionFunctions.withTry(
                    functions, "TO_" + type, 2, call -> call.casts().toShape(call.get(0), type, allowsInvalid(call)));
        }
        functions.template(
                "ST_MAKEPOINT, ST_POINT",
                DataType.GEOGRAPHY,
                "sf_parse_geo('POINT(' || %s || ' ' || %s || ')', 'GEOGRAPHY', 0)",
                DataType.FLOAT,
                DataType.FLOAT);
        functions.define(
                "ST_ASWKB, ST_ASBINARY", 1, 1, call -> Sql.of(DataType.BINARY, "unhex(sf_wkb(%s))", shape(call)));
        functions.define(
                "ST_ASEWKB", 1, 1, call -> Sql.of(DataType.BINARY, "unhex(split_part(%s, ' ', 1))", shape(call)));
        functions.define("ST_ASGEOJSON", 1, 1, call -> Sql.of(DataType.OBJECT, "sf_geo_json(%s)", shape(call)));
    }

    private static Sql allowsInvalid(Invocation call) {
        if (call.count() == 2 && !(call.get(1).constant() instanceof Boolean)) {
            throw SnowflakeException.unsupported("an SRID as an argument");
        }
        return call.count() == 2 ? call.get(1) : Sql.literal(false);
    }

    private static Sql shape(Invocation call) {
        if (!call.get(0).kind().isGeospatial()) {
            throw SnowflakeException.invalidArguments("Invalid argument types for function '" + call.function() + "': ("
                    + call.get(0).type() + ")");
        }
        return call.get(0);
    }
}
