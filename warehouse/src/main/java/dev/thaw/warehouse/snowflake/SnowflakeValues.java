package dev.thaw.warehouse.snowflake;

import dev.thaw.core.table.Binary;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.JsonText;
import dev.thaw.core.table.SourceType;
import dev.thaw.core.table.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads what {@link SnowflakeSql#read} selected. */
final class SnowflakeValues {
    private static final BigInteger NANOS_PER_SECOND = BigInteger.valueOf(1_000_000_000);

    private SnowflakeValues() {}

    /** Reads these columns from the start of the result's row. */
    static List<@Nullable Object> read(List<Column> columns, ResultSet row) throws SQLException {
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = read(columns.get(i).sourceType(), row, i + 1);
        }
        return Arrays.asList(values);
    }

    static @Nullable Object read(SourceType type, ResultSet row, int index) throws SQLException {
        Object value = switch (type.kind()) {
            case NUMBER -> {
                BigDecimal number = row.getBigDecimal(index);
                yield number == null ? null : Values.rescale(number, type.scale());
            }
            case FLOAT -> row.getDouble(index);
            case BOOLEAN -> row.getBoolean(index);
            case BINARY ->
                Optional.ofNullable(row.getBytes(index)).map(Binary::of).orElse(null);
            case DATE -> LocalDate.ofEpochDay(row.getLong(index));
            case TIME ->
                Optional.ofNullable(row.getString(index)).map(LocalTime::parse).orElse(null);
            case TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> instant(row.getBigDecimal(index));
            case VARCHAR -> row.getString(index);
            // The manual does not promise that TO_JSON obeys STRICT_JSON_OUTPUT.
            case VARIANT, OBJECT, ARRAY ->
                Optional.ofNullable(row.getString(index)).map(JsonText::strict).orElse(null);
        };
        return row.wasNull() ? null : value;
    }

    private static @Nullable Instant instant(@Nullable BigDecimal epochNanos) {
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
}
