package dev.thaw.bridge.snapshot;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.UnitCopier;
import dev.thaw.model.table.Column;
import dev.thaw.model.type.BooleanType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.JsonText;
import dev.thaw.model.type.JsonType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.VarcharType;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Copies one value, as {@link SnowflakeSql#read} selects it, without passing through text. It never refuses a value: for NULL and for
 * any doubt it returns false, and the general path decides.
 */
@FunctionalInterface
interface ValueCopier {

    ValueCopier NONE = (row, index, out) -> false;

    boolean copy(ResultSet row, int index, RowBinaryWriter out) throws SQLException;

    static ValueCopier of(Column column) {
        ColumnType type = column.sourceType();
        if (column.lineage().dropped()) {
            return NONE;
        } else if (type instanceof NumberType) {
            return Units.of(UnitCopier.ofNumber(column), type.scale());
        } else if (type instanceof TimestampType) {
            return Units.of(UnitCopier.ofTimestamp(column, 9), 0);
        } else if (type instanceof DateType) {
            return Units.of(UnitCopier.ofDate(column), 0);
        } else if (type instanceof FloatType && column.targetType().bytes() == Double.BYTES) {
            return ValueCopier::copyDouble;
        } else if (type instanceof BooleanType) {
            return ValueCopier::copyBoolean;
        } else if (type instanceof VarcharType) {
            // A text has no more characters than bytes.
            return bytes(text -> text.length <= type.size());
        }
        return type instanceof JsonType ? bytes(JsonText::isStrict) : NONE;
    }

    private static boolean copyDouble(ResultSet row, int index, RowBinaryWriter out) throws SQLException {
        out.fixed(Double.doubleToRawLongBits(row.getDouble(index)), Double.BYTES);
        return !row.wasNull();
    }

    private static boolean copyBoolean(ResultSet row, int index, RowBinaryWriter out) throws SQLException {
        out.fixed(row.getBoolean(index) ? 1 : 0, 1);
        return !row.wasNull();
    }

    private static ValueCopier bytes(Predicate<byte[]> fits) {
        return (row, index, out) -> {
            byte[] text = row.getBytes(index);
            if (text == null || !fits.test(text)) {
                return false;
            }
            out.string(text, 0, text.length);
            return true;
        };
    }

    /** For what Snowflake gives as a number. The driver has it as a {@code long} only if it is whole and fits in one. */
    final class Units implements ValueCopier {

        private final UnitCopier units;
        private final int scale;
        private final BigDecimal largest;
        private boolean asLong;

        private Units(UnitCopier units, int scale) {
            this.units = units;
            this.scale = scale;
            this.largest = BigDecimal.valueOf(Long.MAX_VALUE, scale);
            this.asLong = scale == 0;
        }

        static ValueCopier of(Optional<UnitCopier> units, int scale) {
            return units.<ValueCopier>map(copier -> new Units(copier, scale)).orElse(NONE);
        }

        @Override
        public boolean copy(ResultSet row, int index, RowBinaryWriter out) throws SQLException {
            if (asLong) {
                try {
                    return units.copy(row.getLong(index), out) && !row.wasNull();
                } catch (SQLException tooLarge) {
                    // More are likely to follow, and an exception for each would be slow.
                    asLong = false;
                }
            }
            BigDecimal number = row.getBigDecimal(index);
            return number != null
                    && number.scale() == scale
                    && number.abs().compareTo(largest) <= 0
                    && units.copy(number.scaleByPowerOfTen(scale).longValue(), out);
        }
    }
}
