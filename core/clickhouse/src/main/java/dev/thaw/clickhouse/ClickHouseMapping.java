package dev.thaw.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.Binary;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.BooleanType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.type.JsonType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.type.StructuredType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.TargetType.Kind;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.type.UuidType;
import dev.thaw.model.type.Values;
import dev.thaw.model.type.VarcharType;
import dev.thaw.model.type.VectorType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How the values of one column type are written, read and hashed in ClickHouse. By default they are stored as text. */
public interface ClickHouseMapping {
    static ClickHouseMapping of(Column column) {
        return requireNonNull(Registry.BY_COLUMN_TYPE.get(column.sourceType().getClass()));
    }

    /** The value is not NULL, and fits the target. */
    default void write(Object value, TargetType target, RowBinaryWriter out) {
        out.string(Values.text(value).getBytes(UTF_8));
    }

    /** Text that is no time, as in a tombstone or a damaged row, stays text and so equals no time. */
    default @Nullable Object read(Column column, RowBinaryReader in) {
        String text = new String(in.string(), UTF_8);
        try {
            return column.sourceType().fromText(text);
        } catch (DateTimeException e) {
            return text;
        }
    }

    /** SQL for the value's text in a {@link Fingerprint}. Snowflake's mapping must give the same. */
    String hashText(Column column, String value);

    /**
     * SQL that brings a value of any type, in a table that Thaw did not fill, into the column's own. It gives NULL where that is not exact.
     *
     * @param type the value's, as the server prints it
     */
    default String converted(Column column, String value, String type) {
        return "toString(" + value + ")";
    }

    /** How a value comes from a Parquet file, where Snowflake's mapping has put it. */
    default Staged staged(Column column, String value) {
        return Staged.asItIs("String", value);
    }

    /**
     * @param type as which the file's column is read
     * @param stored SQL that a cast to the target's type leaves exact, for a value that fits. For another it must not fail, since
     *     ClickHouse may work it out before it leaves the row out
     * @param fits the SQL form of {@link Column#fits}, for a value that is not NULL
     */
    record Staged(String type, String stored, String fits) {
        static Staged asItIs(String type, String value) {
            return new Staged(type, value, "TRUE");
        }
    }

    final class Registry {
        private static final Map<Class<? extends ColumnType>, ClickHouseMapping> BY_COLUMN_TYPE = Map.ofEntries(
                entry(NumberType.class, new NumberMapping()),
                entry(FloatType.class, new FloatMapping()),
                entry(VarcharType.class, new TextMapping()),
                entry(BinaryType.class, new BinaryMapping()),
                entry(BooleanType.class, new BooleanMapping()),
                entry(DateType.class, new DateMapping()),
                entry(TimeType.class, new TimeMapping()),
                entry(TimestampType.class, new TimestampMapping()),
                entry(JsonType.class, new TextMapping()),
                entry(StructuredType.class, new TextMapping()),
                entry(UuidType.class, new UuidMapping()),
                entry(VectorType.class, new VectorMapping()),
                entry(GeospatialType.class, new BinaryMapping()),
                entry(UtcOffsetType.class, new NumberMapping()),
                entry(RowIdType.class, new NumberMapping()));

        private Registry() {}
    }

    final class NumberMapping implements ClickHouseMapping {
        @Override
        public void write(Object value, TargetType target, RowBinaryWriter out) {
            if (value instanceof Long whole) {
                out.fixed(whole, target.bytes());
                return;
            }
            BigInteger unscaled = ((BigDecimal) value)
                    .setScale(target.scale(), RoundingMode.UNNECESSARY)
                    .unscaledValue();
            out.fixed(unscaled.longValue(), Math.min(target.bytes(), Long.BYTES));
            if (target.bytes() > Long.BYTES) {
                out.fixed(unscaled.shiftRight(Long.SIZE).longValue(), Long.BYTES);
            }
        }

        @Override
        public Object read(Column column, RowBinaryReader in) {
            TargetType target = column.targetType();
            byte[] bytes = in.bigEndian(target.bytes());
            BigInteger unscaled = target.kind() == Kind.UINT ? new BigInteger(1, bytes) : new BigInteger(bytes);
            return Values.rescale(
                    new BigDecimal(unscaled, target.scale()),
                    column.sourceType().scale());
        }

        @Override
        public String hashText(Column column, String value) {
            int scale = column.sourceType().scale();
            return scale == 0 ? "toString(" + value + ")" : "toDecimalString(" + value + ", " + scale + ")";
        }

        @Override
        public Staged staged(Column column, String value) {
            ColumnType source = column.sourceType();
            TargetType target = column.targetType();
            if (source.isDerived()) {
                return Staged.asItIs("Int64", value);
            }
            int digits = source.size() <= 18 ? 18 : 38;
            String type = "Decimal(" + digits + ", " + source.scale() + ")";
            BigDecimal end = switch (target.kind()) {
                case INT -> BigDecimal.valueOf(2).pow(target.bytes() * 8 - 1);
                case UINT -> BigDecimal.valueOf(2).pow(target.bytes() * 8);
                default -> BigDecimal.TEN.pow(target.precision() - target.scale());
            };
            StringJoiner fits = new StringJoiner(" AND ").setEmptyValue("TRUE");
            if (end.precision() <= digits - source.scale()) {
                String bound = "CAST('" + end.toPlainString() + "', '" + type + "')";
                fits.add(value + " < " + bound).add(value + (target.is(Kind.INT) ? " >= -" : " > -") + bound);
            }
            if (target.is(Kind.UINT)) {
                fits.add(value + " >= 0");
            }
            if (target.scale() < source.scale()) {
                fits.add("truncate(%1$s, %2$s) = %1$s".formatted(value, target.scale()));
            }
            return new Staged(type, "if(%s, %s, CAST(0, '%s'))".formatted(fits, value, type), fits.toString());
        }

        @Override
        public String converted(Column column, String value, String type) {
            return "if(%1$s = toDecimal256OrNull(toString(%2$s), 38), %1$s, NULL)"
                    .formatted(
                            "toDecimal128OrNull(toString(" + value + "), "
                                    + column.sourceType().scale() + ")",
                            value);
        }
    }

    final class FloatMapping implements ClickHouseMapping {
        @Override
        public void write(Object value, TargetType target, RowBinaryWriter out) {
            double number = (Double) value;
            boolean wide = target.bytes() == Double.BYTES;
            out.fixed(
                    wide ? Double.doubleToRawLongBits(number) : Float.floatToRawIntBits((float) number),
                    target.bytes());
        }

        @Override
        public Object read(Column column, RowBinaryReader in) {
            return column.targetType().bytes() == Double.BYTES
                    ? in.take(Double.BYTES).getDouble()
                    : in.take(Float.BYTES).getFloat();
        }

        /** The same mantissa and exponent as in Snowflake. */
        @Override
        public String hashText(Column column, String value) {
            return bits(value);
        }

        @Override
        public Staged staged(Column column, String value) {
            return column.targetType().bytes() == Double.BYTES
                    ? Staged.asItIs("Float64", value)
                    : new Staged(
                            "Float64", value, "(toFloat64(toFloat32(%1$s)) = %1$s OR isNaN(%1$s))".formatted(value));
        }

        static String bits(String value) {
            String wide = "toFloat64(" + value + ")";
            String plain = "if(isFinite(%1$s) AND %1$s != 0, %1$s, 1)".formatted(wide);
            String exponent = "least(floor(log2(abs(" + plain + ")) + 0.5), 1023)";
            return """
                    multiIf(isNull(%1$s), NULL, %1$s = 0, '0', NOT isFinite(%1$s), if(isNaN(%1$s), 'nan', if(%1$s > 0, 'inf', '-inf')), \
                    concat(toString(toInt64(%2$s / exp2(%3$s) * 9007199254740992)), 'e', toString(toInt16(%3$s))))""".formatted(wide, plain, exponent);
        }

        @Override
        public String converted(Column column, String value, String type) {
            return "toFloat64OrNull(toString(" + value + "))";
        }
    }

    final class TextMapping implements ClickHouseMapping {
        @Override
        public String hashText(Column column, String value) {
            return "concat(toString(length(" + value + ")), ':', " + value + ")";
        }

        /** An element that is {@code undefined} is no JSON, and only the bridge mends that. */
        @Override
        public Staged staged(Column column, String value) {
            return column.sourceType() instanceof VarcharType
                    ? Staged.asItIs("String", value)
                    : new Staged("String", value, "NOT multiSearchAny(" + value + ", ['[undefined', ',undefined'])");
        }

        @Override
        public String converted(Column column, String value, String type) {
            boolean isText = type.matches("(LowCardinality\\(|Nullable\\()*(Fixed)?String.*");
            return (column.sourceType().isJson() && !isText ? "toJSONString(" : "toString(") + value + ")";
        }
    }

    final class BinaryMapping implements ClickHouseMapping {
        @Override
        public void write(Object value, TargetType target, RowBinaryWriter out) {
            out.string(((Binary) value).bytes());
        }

        @Override
        public Object read(Column column, RowBinaryReader in) {
            return Binary.of(in.string());
        }

        @Override
        public String hashText(Column column, String value) {
            return "hex(" + value + ")";
        }
    }

    final class BooleanMapping implements ClickHouseMapping {
        @Override
        public void write(Object value, TargetType target, RowBinaryWriter out) {
            out.fixed((Boolean) value ? 1 : 0, 1);
        }

        @Override
        public Object read(Column column, RowBinaryReader in) {
            return in.take(1).get() != 0;
        }

        @Override
        public String hashText(Column column, String value) {
            return "['false', 'true'][toUInt8(" + value + ") + 1]";
        }

        @Override
        public Staged staged(Column column, String value) {
            return Staged.asItIs("Bool", value);
        }

        @Override
        public String converted(Column column, String value, String type) {
            return "multiIf(%1$s IN ('true', '1'), true, %1$s IN ('false', '0'), false, NULL)"
                    .formatted("lower(toString(" + value + "))");
        }
    }

    final class TimeMapping implements ClickHouseMapping {
        @Override
        public String hashText(Column column, String value) {
            return value;
        }

        @Override
        public String converted(Column column, String value, String type) {
            return TimeStrings.time(value);
        }
    }

    class TimestampMapping implements ClickHouseMapping {
        @Override
        public void write(Object value, TargetType target, RowBinaryWriter out) {
            switch (target.kind()) {
                case STRING -> ClickHouseMapping.super.write(value, target, out);
                case DATE, DATE32 -> out.fixed(((LocalDate) value).toEpochDay(), target.bytes());
                default -> out.fixed(Values.toTicks(Values.instant(value), target.scale()), target.bytes());
            }
        }

        @Override
        public @Nullable Object read(Column column, RowBinaryReader in) {
            TargetType target = column.targetType();
            return switch (target.kind()) {
                case DATE -> LocalDate.ofEpochDay(in.take(Short.BYTES).getChar());
                case DATE32 -> LocalDate.ofEpochDay(in.take(Integer.BYTES).getInt());
                case DATETIME -> Instant.ofEpochSecond(in.take(Integer.BYTES).getInt() & 0xFFFF_FFFFL);
                case DATETIME64 -> Values.fromTicks(in.readLong(), target.scale());
                default -> ClickHouseMapping.super.read(column, in);
            };
        }

        @Override
        public String hashText(Column column, String value) {
            TargetType target = column.targetType();
            return target.isString()
                    ? value
                    : "concat(toString(%1$s), if(%1$s = 0, '', '%2$s'))"
                            .formatted(ClickHouseSql.ticks(column), "0".repeat(9 - target.scale()));
        }

        /** The file has nanoseconds for a timestamp, and days for a date. */
        @Override
        public Staged staged(Column column, String value) {
            TargetType target = column.targetType();
            if (target.isString()) {
                return Staged.asItIs("String", value);
            }
            String nanos = "toInt128(" + value + ")" + (column.sourceType().isTimestamp() ? "" : " * 86400000000000");
            long tick = target.is(Kind.DATE, Kind.DATE32) ? 86_400_000_000_000L : Values.powerOfTen(9 - target.scale());
            TargetType.Seconds range = target.seconds(column.allYears());
            return new Staged(
                    "Decimal(38, 0)",
                    fromTicks(target, "intDiv(" + nanos + ", " + tick + ")"),
                    "%1$s >= toInt128(%2$s) * 1000000000 AND %1$s < toInt128(%3$s) * 1000000000 AND %1$s %% %4$s = 0"
                            .formatted(nanos, range.first(), range.end(), tick));
        }

        /** A cast would take large numbers for seconds, and {@code reinterpret} makes no Date32. */
        private static String fromTicks(TargetType target, String ticks) {
            return target.is(Kind.DATE32)
                    ? "addDays(toDate32('1970-01-01'), toInt32(" + ticks + "))"
                    : "reinterpret(toInt%s(%s), %s)"
                            .formatted(
                                    target.bytes() * 8,
                                    ticks,
                                    ClickHouseSql.literal(target.base().name()));
        }

        @Override
        public String converted(Column column, String value, String type) {
            return TimeStrings.timestamp(
                    type.contains("DateTime") && ((TimestampType) column.sourceType()).hasZone()
                            ? "toTimeZone(" + value + ", 'UTC')"
                            : value);
        }
    }

    /** A date may be stored as a DateTime64. A time of day there, which no date has, must show as a difference. */
    final class DateMapping extends TimestampMapping {
        @Override
        public @Nullable Object read(Column column, RowBinaryReader in) {
            Object value = super.read(column, in);
            return value instanceof Instant time && time.equals(time.truncatedTo(ChronoUnit.DAYS))
                    ? LocalDate.ofInstant(time, ZoneOffset.UTC)
                    : value;
        }

        @Override
        public String hashText(Column column, String value) {
            String ticks = ClickHouseSql.ticks(column);
            long perDay = 86_400 * Values.powerOfTen(column.targetType().scale());
            return switch (column.targetType().kind()) {
                case STRING -> value;
                case DATETIME64 ->
                    "concat(toString(intDiv(%1$s, %2$s)), if(%1$s %% %2$s = 0, '', '?'))".formatted(ticks, perDay);
                default -> "toString(" + ticks + ")";
            };
        }

        @Override
        public String converted(Column column, String value, String type) {
            return TimeStrings.date(value);
        }
    }

    final class UuidMapping implements ClickHouseMapping {
        @Override
        public void write(Object value, TargetType target, RowBinaryWriter out) {
            out.fixed(((UUID) value).getMostSignificantBits(), Long.BYTES);
            out.fixed(((UUID) value).getLeastSignificantBits(), Long.BYTES);
        }

        @Override
        public Object read(Column column, RowBinaryReader in) {
            return new UUID(in.readLong(), in.readLong());
        }

        @Override
        public String hashText(Column column, String value) {
            return "toString(" + value + ")";
        }

        @Override
        public Staged staged(Column column, String value) {
            return new Staged("String", "toUUIDOrZero(" + value + ")", "isNotNull(toUUIDOrNull(" + value + "))");
        }

        @Override
        public String converted(Column column, String value, String type) {
            return "toUUIDOrNull(toString(" + value + "))";
        }
    }

    final class VectorMapping implements ClickHouseMapping {
        @Override
        public void write(Object value, TargetType target, RowBinaryWriter out) {
            boolean floats = target.name().contains("Float");
            List<String> elements = VectorType.elements(value).toList();
            out.length(elements.size());
            elements.forEach(element -> out.fixed(
                    floats ? Float.floatToRawIntBits(Float.parseFloat(element)) : Integer.parseInt(element),
                    Integer.BYTES));
        }

        @Override
        public @Nullable Object read(Column column, RowBinaryReader in) {
            List<Number> elements = new ArrayList<>();
            for (int left = in.length(); left > 0; left--) {
                int bits = in.take(Integer.BYTES).getInt();
                elements.add(
                        ((VectorType) column.sourceType()).floats()
                                ? (Number) Float.intBitsToFloat(bits)
                                : (Number) bits);
            }
            return elements.isEmpty() ? null : VectorType.of(elements.stream());
        }

        @Override
        public String hashText(Column column, String value) {
            String element = ((VectorType) column.sourceType()).floats()
                    ? "assumeNotNull(" + FloatMapping.bits("element") + ")"
                    : "toString(element)";
            return "nullIf(arrayStringConcat(arrayMap(element -> " + element + ", " + value + "), ','), '')";
        }

        @Override
        public Staged staged(Column column, String value) {
            String elements = "JSONExtract(%s, 'Array(%s)')"
                    .formatted(value, ((VectorType) column.sourceType()).floats() ? "Float64" : "Int32");
            return new Staged("String", elements, "notEmpty(" + elements + ")");
        }

        @Override
        public String converted(Column column, String value, String type) {
            return "JSONExtract(ifNull(toString(%s), ''), '%s')"
                    .formatted(value, column.targetType().name());
        }
    }
}
