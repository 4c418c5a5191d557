package dev.thaw.warehouse.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.log.StaleRows;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.table.Binary;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.SourceType;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.TargetType;
import dev.thaw.core.table.Values;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads RowBinary into the forms of {@link Values}. */
final class RowBinaryReader {
    private final InputStream in;
    private ByteBuffer buffer =
            ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN).limit(0);

    RowBinaryReader(InputStream in) {
        this.in = in;
    }

    boolean isAtEnd() {
        return !fill(1);
    }

    /** Reads the table's columns, then {@code _version} and {@code _deleted}. */
    Write write(Table table) {
        Row row = new Row(values(table.columns()));
        Version version = version();
        return new Write(table.identityOf(row), need(1).get() == 0 ? row : null, version);
    }

    /** Reads the columns of an identity, then {@code _version} and {@code _deleted}. */
    StaleRows.Latest latest(Table table) {
        return new StaleRows.Latest(new Identity(values(table.identityColumns())), version(), need(1).get() != 0);
    }

    private List<@Nullable Object> values(List<Column> columns) {
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = value(columns.get(i));
        }
        return Arrays.asList(values);
    }

    private Version version() {
        long rank = readLong();
        return new Version(readLong(), rank);
    }

    long readLong() {
        return need(Long.BYTES).getLong();
    }

    private @Nullable Object value(Column column) {
        TargetType type = column.targetType();
        if (type.nullable() && need(1).get() != 0) {
            return null;
        }
        SourceType source = column.sourceType();
        return switch (type.kind()) {
            case INT, UINT, DECIMAL -> number(type, source.scale());
            case FLOAT ->
                type.bytes() == Double.BYTES
                        ? need(Double.BYTES).getDouble()
                        : need(Float.BYTES).getFloat();
            case BOOL -> need(1).get() != 0;
            case DATE ->
                LocalDate.ofEpochDay(Short.toUnsignedInt(need(Short.BYTES).getShort()));
            case DATE32 -> LocalDate.ofEpochDay(need(Integer.BYTES).getInt());
            case DATETIME ->
                Instant.ofEpochSecond(Integer.toUnsignedLong(need(Integer.BYTES).getInt()));
            case DATETIME64 -> dateOrTime(source, Values.fromTicks(readLong(), type.scale()));
            case STRING -> fromString(source, bytes(length()));
        };
    }

    private Object number(TargetType type, int scale) {
        byte[] bytes = bytes(type.bytes());
        for (int low = 0, high = bytes.length - 1; low < high; low++, high--) {
            byte swapped = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = swapped;
        }
        BigInteger unscaled = type.kind() == TargetType.Kind.UINT ? new BigInteger(1, bytes) : new BigInteger(bytes);
        return Values.rescale(new BigDecimal(unscaled, type.scale()), scale);
    }

    private static Object dateOrTime(SourceType source, Instant instant) {
        boolean isDate = source.kind() == SourceType.Kind.DATE && instant.equals(instant.truncatedTo(ChronoUnit.DAYS));
        return isDate ? LocalDate.ofInstant(instant, ZoneOffset.UTC) : instant;
    }

    /** Text that is no time, as in a tombstone or a damaged row, stays text and so equals no time. */
    private static Object fromString(SourceType source, byte[] bytes) {
        if (source.kind() == SourceType.Kind.BINARY) {
            return Binary.of(bytes);
        }
        String text = new String(bytes, UTF_8);
        try {
            return source.isCalendar() || source.kind() == SourceType.Kind.TIME ? Values.parse(source, text) : text;
        } catch (DateTimeException e) {
            return text;
        }
    }

    private int length() {
        int length = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = need(1).get();
            length |= (next & 0x7F) << shift;
            if (next >= 0) {
                return length;
            }
        }
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        need(length).get(bytes);
        return bytes;
    }

    private ByteBuffer need(int length) {
        if (!fill(length)) {
            throw new UncheckedIOException(new EOFException("the answer ends in the middle of a row"));
        }
        return buffer;
    }

    private boolean fill(int length) {
        if (buffer.remaining() < length) {
            buffer = length > buffer.capacity()
                    ? ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN).put(buffer)
                    : buffer.compact();
            try {
                buffer.put(in.readNBytes(buffer.remaining())).flip();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return buffer.remaining() >= length;
    }
}
