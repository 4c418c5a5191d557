package dev.thaw.snowflake;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.type.Binary;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.BooleanType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.type.JsonText;
import dev.thaw.model.type.JsonType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.type.StructuredType;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.type.UuidType;
import dev.thaw.model.type.Values;
import dev.thaw.model.type.VarcharType;
import dev.thaw.model.type.VectorType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the values of one column type are written, read and hashed in Snowflake. Arguments named for values are SQL. */
interface SnowflakeMapping {
    String TIME_FORMAT = "HH24:MI:SS.FF9";
    String TIMESTAMP_FORMAT = "YYYY-MM-DD " + TIME_FORMAT;

    static SnowflakeMapping of(ColumnType type) {
        return requireNonNull(Registry.BY_COLUMN_TYPE.get(type.getClass()));
    }

    /** Selects a value in a form that no time zone, calendar or display format can change. */
    default String select(ColumnType type, String value) {
        return value;
    }

    /** Selects a value for a Parquet file, in the form that ClickHouse's mapping expects there. */
    default String unload(Column column, String value) {
        return column.sourceType().isCalendar() && column.targetType().isString()
                ? hashText(column, value)
                : select(column.sourceType(), value);
    }

    /** Reads what {@link #select} gave. The result counts only if the driver does not then report a NULL. */
    default @Nullable Object read(ColumnType type, ResultSet row, int index) throws SQLException {
        String text = row.getString(index);
        return text == null ? null : type.fromText(text);
    }

    /** Makes a value from its {@link SnowflakeSql#text}. */
    default String fromText(ColumnType type, String text) {
        return text + "::" + type;
    }

    /** The value's text in a {@link Fingerprint}. ClickHouse's mapping must give the same. */
    default String hashText(Column column, String value) {
        return "TO_VARCHAR(" + select(column.sourceType(), value) + ")";
    }

    /** Whether a value's text may be any text at all. */
    default boolean isFreeText() {
        return false;
    }

    /** A condition that holds for a value which has more in it than {@link #select} gives. */
    default String isInexact(ColumnType type, String value) {
        return "FALSE";
    }

    /** The length keeps ('a|', 'b') apart from ('a', '|b'). */
    private static String withLength(String text) {
        return "TO_VARCHAR(OCTET_LENGTH(" + text + ")) || ':' || " + text;
    }

    final class Registry {
        private static final Map<Class<? extends ColumnType>, SnowflakeMapping> BY_COLUMN_TYPE = Map.ofEntries(
                entry(NumberType.class, new NumberMapping()),
                entry(FloatType.class, new FloatMapping()),
                entry(VarcharType.class, new VarcharMapping()),
                entry(BinaryType.class, new BinaryMapping()),
                entry(BooleanType.class, new BooleanMapping()),
                entry(DateType.class, new DateMapping()),
                entry(TimeType.class, new TimeMapping()),
                entry(TimestampType.class, new TimestampMapping()),
                entry(JsonType.class, new JsonMapping()),
                entry(StructuredType.class, new StructuredMapping()),
                entry(UuidType.class, new UuidMapping()),
                entry(VectorType.class, new VectorMapping()),
                entry(GeospatialType.class, new GeospatialMapping()),
                entry(UtcOffsetType.class, new UtcOffsetMapping()),
                entry(RowIdType.class, new RowIdMapping()));

        private Registry() {}
    }

    final class NumberMapping implements SnowflakeMapping {
        @Override
        public @Nullable Object read(ColumnType type, ResultSet row, int index) throws SQLException {
            BigDecimal number = row.getBigDecimal(index);
            return number == null ? null : Values.rescale(number, type.scale());
        }
    }

    final class FloatMapping implements SnowflakeMapping {
        @Override
        public Object read(ColumnType type, ResultSet row, int index) throws SQLException {
            return row.getDouble(index);
        }

        /** Every bit of a double, as a whole mantissa and an exponent. Dividing by a power of two rounds nothing. */
        @Override
        public String hashText(Column column, String value) {
            return bits(value);
        }

        static String bits(String value) {
            String exponent = "LEAST(FLOOR(LOG(2, ABS(" + value + ")) + 0.5), 1023)";
            return """
                    CASE WHEN %1$s = 0 THEN '0' WHEN %1$s = 'NaN'::FLOAT THEN 'nan' \
                    WHEN %1$s = 'inf'::FLOAT THEN 'inf' WHEN %1$s = '-inf'::FLOAT THEN '-inf' \
                    ELSE TO_VARCHAR((%1$s / POW(2, %2$s) * 9007199254740992)::NUMBER(18,0)) \
                    || 'e' || TO_VARCHAR(%2$s::NUMBER(18,0)) END""".formatted(value, exponent);
        }
    }

    final class VarcharMapping implements SnowflakeMapping {
        @Override
        public String fromText(ColumnType type, String text) {
            return text;
        }

        @Override
        public String hashText(Column column, String value) {
            // Columns of two collations cannot be joined as they are.
            return withLength("COLLATE(" + value + ", '')");
        }

        @Override
        public boolean isFreeText() {
            return true;
        }
    }

    class BinaryMapping implements SnowflakeMapping {
        @Override
        public @Nullable Object read(ColumnType type, ResultSet row, int index) throws SQLException {
            byte[] bytes = row.getBytes(index);
            return bytes == null ? null : Binary.of(bytes);
        }

        @Override
        public String fromText(ColumnType type, String text) {
            return "TO_BINARY(" + text + ", 'HEX')";
        }

        @Override
        public String hashText(Column column, String value) {
            return "HEX_ENCODE(" + select(column.sourceType(), value) + ")";
        }
    }

    final class BooleanMapping implements SnowflakeMapping {
        @Override
        public Object read(ColumnType type, ResultSet row, int index) throws SQLException {
            return row.getBoolean(index);
        }

        @Override
        public String hashText(Column column, String value) {
            return "CASE WHEN " + value + " THEN 'true' WHEN NOT " + value + " THEN 'false' END";
        }
    }

    final class DateMapping implements SnowflakeMapping {
        @Override
        public String select(ColumnType type, String value) {
            return "DATEDIFF(DAY, " + fromText(type, "'1970-01-01'") + ", " + value + ")";
        }

        @Override
        public Object read(ColumnType type, ResultSet row, int index) throws SQLException {
            return LocalDate.ofEpochDay(row.getLong(index));
        }

        @Override
        public String fromText(ColumnType type, String text) {
            return "TO_DATE(" + text + ", 'YYYY-MM-DD')";
        }

        @Override
        public String hashText(Column column, String value) {
            return column.targetType().isString()
                    ? "TO_CHAR(" + value + ", 'YYYY-MM-DD')"
                    : SnowflakeMapping.super.hashText(column, value);
        }
    }

    final class TimeMapping implements SnowflakeMapping {
        @Override
        public String select(ColumnType type, String value) {
            return "TO_CHAR(" + value + ", '" + TIME_FORMAT + "')";
        }

        @Override
        public String fromText(ColumnType type, String text) {
            return "TO_TIME(" + text + ", '" + TIME_FORMAT + "')";
        }

        @Override
        public String hashText(Column column, String value) {
            return select(column.sourceType(), value);
        }
    }

    final class TimestampMapping implements SnowflakeMapping {
        private static final BigInteger NANOS_PER_SECOND = BigInteger.valueOf(1_000_000_000);

        @Override
        public String select(ColumnType type, String value) {
            return "DATE_PART(EPOCH_NANOSECOND, " + value + ")";
        }

        @Override
        public @Nullable Object read(ColumnType type, ResultSet row, int index) throws SQLException {
            BigDecimal epochNanos = row.getBigDecimal(index);
            if (epochNanos == null) {
                return null;
            }
            BigInteger nanos = epochNanos.toBigIntegerExact();
            if (nanos.bitLength() < Long.SIZE) {
                return Instant.ofEpochSecond(0, nanos.longValue());
            }
            BigInteger[] parts = nanos.divideAndRemainder(NANOS_PER_SECOND);
            return Instant.ofEpochSecond(parts[0].longValueExact(), parts[1].longValue());
        }

        @Override
        public String fromText(ColumnType type, String text) {
            return ((TimestampType) type).hasZone()
                    ? "TO_" + type.kind() + "(" + text + " || ' +00:00', '" + TIMESTAMP_FORMAT + " TZH:TZM')"
                    : "TO_TIMESTAMP_NTZ(" + text + ", '" + TIMESTAMP_FORMAT + "')";
        }

        @Override
        public String hashText(Column column, String value) {
            return column.targetType().isString()
                    ? "TO_CHAR(" + inUtc(column.sourceType(), value) + ", '" + TIMESTAMP_FORMAT + "')"
                    : SnowflakeMapping.super.hashText(column, value);
        }

        static String inUtc(ColumnType type, String value) {
            return ((TimestampType) type).hasZone() ? "CONVERT_TIMEZONE('UTC', " + value + ")" : value;
        }
    }

    class JsonMapping implements SnowflakeMapping {
        /** Matches a text that has one of these words outside its strings. */
        private static final String NOT_FINITE = "([^\"]|\"([^\"\\\\]|\\\\.)*\")*(NaN|Infinity).*";

        @Override
        public String isInexact(ColumnType type, String value) {
            return """
                    CASE WHEN NOT EQUAL_NULL(%s) THEN TRUE \
                    WHEN CONTAINS(%2$s, 'NaN') OR CONTAINS(%2$s, 'Infinity') THEN REGEXP_LIKE(%2$s, %3$s) END""".formatted(
                            beforeAndAfterJson(type, value), select(type, value), SnowflakeSql.literal(NOT_FINITE));
        }

        String beforeAndAfterJson(ColumnType type, String value) {
            return value + "::VARIANT, TRY_PARSE_JSON(" + select(type, value) + ")";
        }

        @Override
        public String select(ColumnType type, String value) {
            return "TO_JSON(" + value + ")";
        }

        @Override
        public @Nullable Object read(ColumnType type, ResultSet row, int index) throws SQLException {
            // A view is read with the user's STRICT_JSON_OUTPUT, and the manual does not promise that TO_JSON obeys it.
            String text = row.getString(index);
            return text == null ? null : JsonText.strict(text);
        }

        @Override
        public String fromText(ColumnType type, String text) {
            return "PARSE_JSON(" + text + ")" + (type.kind().equals("VARIANT") ? "" : "::" + type);
        }

        @Override
        public String hashText(Column column, String value) {
            return withLength(select(column.sourceType(), value));
        }

        @Override
        public boolean isFreeText() {
            return true;
        }
    }

    /** The type says what each element is, so a date or a binary comes back from JSON as what it was. */
    final class StructuredMapping extends JsonMapping {
        @Override
        public String select(ColumnType type, String value) {
            return "TO_JSON(" + value + "::VARIANT)";
        }

        @Override
        String beforeAndAfterJson(ColumnType type, String value) {
            return value + ", " + fromText(type, select(type, value));
        }
    }

    final class UuidMapping implements SnowflakeMapping {
        @Override
        public String select(ColumnType type, String value) {
            return "LOWER(" + value + "::VARCHAR)";
        }
    }

    /** JSON prints 16 digits of each element, and a 32-bit float needs 9. */
    final class VectorMapping implements SnowflakeMapping {
        @Override
        public String select(ColumnType type, String value) {
            return "TO_JSON(" + value + "::ARRAY)";
        }

        @Override
        public String fromText(ColumnType type, String text) {
            return "PARSE_JSON(" + text + ")::" + type;
        }

        @Override
        public String hashText(Column column, String value) {
            String element =
                    ((VectorType) column.sourceType()).floats() ? FloatMapping.bits("element::FLOAT") : "element";
            return "ARRAY_TO_STRING(TRANSFORM(" + value + "::ARRAY, element -> " + element + "), ',')";
        }
    }

    final class GeospatialMapping extends BinaryMapping {
        @Override
        public String select(ColumnType type, String value) {
            return (((GeospatialType) type).isGeography() ? "ST_ASWKB(" : "ST_ASEWKB(") + value + ")";
        }

        /** A shape that crosses itself is let in, since it would otherwise fail its whole batch. */
        @Override
        public String fromText(ColumnType type, String text) {
            return "TO_" + type + "(" + super.fromText(type, text) + ", TRUE)";
        }

        @Override
        public String isInexact(ColumnType type, String value) {
            return "STARTSWITH(GET(ST_ASGEOJSON(" + value + "), 'type')::VARCHAR, 'Feature')";
        }
    }

    /** It is read from its timestamp, and {@link SourceWriter} writes it as part of that. */
    final class UtcOffsetMapping implements SnowflakeMapping {
        @Override
        public String select(ColumnType type, String value) {
            return "DATEDIFF(MINUTE, CONVERT_TIMEZONE('UTC', %1$s)::TIMESTAMP_NTZ, %1$s::TIMESTAMP_NTZ)"
                    .formatted(Identifiers.quote(((UtcOffsetType) type).timestamp()));
        }
    }

    /** Only ClickHouse has it. */
    final class RowIdMapping implements SnowflakeMapping {
        @Override
        public String select(ColumnType type, String value) {
            return "NULL";
        }
    }
}
