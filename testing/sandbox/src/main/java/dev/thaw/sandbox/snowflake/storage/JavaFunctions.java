package dev.thaw.sandbox.snowflake.storage;

import static org.duckdb.DuckDBColumnType.BIGINT;
import static org.duckdb.DuckDBColumnType.HUGEINT;
import static org.duckdb.DuckDBColumnType.VARCHAR;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.types.GeoValues;
import dev.thaw.sandbox.snowflake.types.JsonOutput;
import dev.thaw.sandbox.snowflake.types.JsonValues;
import dev.thaw.sandbox.snowflake.types.Kind;
import dev.thaw.sandbox.snowflake.types.StructuredValues;
import dev.thaw.sandbox.snowflake.types.TimeValues;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** The functions that translated statements call where DuckDB has nothing that behaves like Snowflake. */
final class JavaFunctions {
    private record Arguments(DuckDBDataChunkReader chunk, long row) {
        String text(int index) {
            return chunk.vector(index).getString(row);
        }

        BigInteger nanos(int index) {
            return chunk.vector(index).getHugeInt(row);
        }

        int integer(int index) {
            return Math.toIntExact(chunk.vector(index).getLong(row));
        }

        ZoneId zone(int index) {
            return TimeValues.zone(text(index));
        }

        boolean hasNull() {
            for (int i = 0; i < chunk.columnCount(); i++) {
                if (chunk.vector(i).isNull(row)) {
                    return true;
                }
            }
            return false;
        }
    }

    @FunctionalInterface
    private interface Body {
        @Nullable
        Object apply(Arguments arguments);
    }

    private record Definition(String name, DuckDBColumnType result, List<DuckDBColumnType> parameters, Body body) {}

    private static final List<Definition> DEFINITIONS = List.of(
            // DuckDB's own error() is volatile, which would stop it from folding and pushing down what surrounds it.
            new Definition("sf_fail", VARCHAR, List.of(VARCHAR, VARCHAR, VARCHAR), it -> {
                throw new SnowflakeException(it.text(0), it.text(1), it.text(2));
            }),
            new Definition(
                    "sf_structure",
                    VARCHAR,
                    List.of(VARCHAR, VARCHAR),
                    it -> StructuredValues.cast(it.text(0), Parser.type(it.text(1)))),
            new Definition(
                    "sf_parse_geo",
                    VARCHAR,
                    List.of(VARCHAR, VARCHAR, BIGINT),
                    it -> GeoValues.parse(it.text(0), Kind.valueOf(it.text(1)), it.integer(2) == 1)),
            new Definition("sf_wkb", VARCHAR, List.of(VARCHAR), it -> GeoValues.wkb(it.text(0))),
            new Definition("sf_geo_json", VARCHAR, List.of(VARCHAR), it -> GeoValues.geoJson(it.text(0))),
            new Definition("sf_parse_json", VARCHAR, List.of(VARCHAR), it -> JsonValues.parse(it.text(0))),
            new Definition(
                    "sf_print_json",
                    VARCHAR,
                    List.of(VARCHAR, VARCHAR),
                    it -> JsonValues.print(it.text(0), JsonOutput.valueOf(it.text(1)))),
            new Definition(
                    "sf_parse_time",
                    HUGEINT,
                    List.of(VARCHAR, VARCHAR, VARCHAR, VARCHAR),
                    it -> TimeValues.parse(it.text(0), it.text(1), it.zone(2), Kind.valueOf(it.text(3)))),
            new Definition(
                    "sf_print_time",
                    VARCHAR,
                    List.of(HUGEINT, BIGINT, VARCHAR),
                    it -> TimeValues.print(it.nanos(0), it.integer(1), it.text(2))),
            new Definition(
                    "sf_offset_seconds",
                    HUGEINT,
                    List.of(HUGEINT, VARCHAR),
                    it -> BigInteger.valueOf(TimeValues.offsetAtInstant(it.nanos(0), it.zone(1)))),
            new Definition(
                    "sf_instant",
                    HUGEINT,
                    List.of(HUGEINT, VARCHAR),
                    it -> TimeValues.instantOfWallClock(it.nanos(0), it.zone(1))));

    private JavaFunctions() {}

    static void register(Connection connection) throws SQLException {
        for (Definition definition : DEFINITIONS) {
            try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
                builder.withName(definition.name())
                        .withParameters(definition.parameters().toArray(DuckDBColumnType[]::new))
                        .withReturnType(definition.result())
                        .withVectorizedFunction((input, output) -> apply(definition.body(), input, output))
                        .register(connection);
            }
        }
    }

    private static void apply(Body body, DuckDBDataChunkReader input, DuckDBWritableVector output) {
        try {
            for (long row = 0; row < input.rowCount(); row++) {
                Arguments arguments = new Arguments(input, row);
                Object result = arguments.hasNull() ? null : body.apply(arguments);
                if (result == null) {
                    output.setNull(row);
                } else if (result instanceof BigInteger number) {
                    output.setHugeInt(row, number);
                } else {
                    output.setString(row, (String) result);
                }
            }
        } catch (SnowflakeException e) {
            throw EngineErrors.pack(e);
        }
    }
}
