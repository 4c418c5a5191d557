package dev.thaw.clickhouse;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.version.StaleRows;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads RowBinary into the Java form of each {@link ColumnType}. */
public final class RowBinaryReader {
    private final InputStream in;
    private ByteBuffer buffer =
            ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN).limit(0);

    public RowBinaryReader(InputStream in) {
        this.in = in;
    }

    public boolean isAtEnd() {
        return !fill(1);
    }

    /** Reads the table's columns, then {@code _version} and {@code _deleted}. */
    public Write write(Table table) {
        Row row = new Row(values(table.columns()));
        Version version = version();
        return take(1).get() == 0
                ? new Write(table.identityOf(row), row, version)
                : new Write(table.identityOf(row), null, version, table.hasKey() ? null : row);
    }

    /** Reads the columns of an identity, then {@code _version} and {@code _deleted}. */
    public StaleRows.Latest latest(Table table) {
        return new StaleRows.Latest(new Identity(values(table.identityColumns())), version(), take(1).get() != 0);
    }

    public List<@Nullable Object> values(List<Column> columns) {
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

    public long readLong() {
        return take(Long.BYTES).getLong();
    }

    private @Nullable Object value(Column column) {
        boolean isNull = column.targetType().nullable() && take(1).get() != 0;
        return isNull ? null : ClickHouseMapping.of(column).read(column, this);
    }

    /** The bytes of a number, with the highest first. */
    byte[] bigEndian(int width) {
        ByteBuffer little = take(width);
        byte[] bytes = new byte[width];
        for (int i = width - 1; i >= 0; i--) {
            bytes[i] = little.get();
        }
        return bytes;
    }

    int length() {
        int length = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = take(1).get();
            length |= (next & 0x7F) << shift;
            if (next >= 0) {
                return length;
            }
        }
    }

    byte[] string() {
        int length = length();
        byte[] bytes = new byte[length];
        take(length).get(bytes);
        return bytes;
    }

    /** The caller is to read exactly so many bytes from the result. */
    ByteBuffer take(int length) {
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
