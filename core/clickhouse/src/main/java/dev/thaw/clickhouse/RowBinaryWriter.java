package dev.thaw.clickhouse;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds rows in ClickHouse's RowBinary format. Values must already fit their columns. */
public final class RowBinaryWriter {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int ROWS_PER_CUT = 1 << 13;

    private byte[] bytes = new byte[1 << 16];
    private int size;
    private int rows;

    /** Where a batch can be cut: the end of every so many rows. */
    private final List<Integer> cuts = new ArrayList<>();

    /** Adds the table's columns, then {@code _version} and {@code _deleted}. */
    public void add(Table table, Write write) {
        Row row = write.row() == null ? write.ended() : write.row();
        for (int i = 0; i < table.columns().size(); i++) {
            int slot = row == null ? table.identity().indexOf(i) : -1;
            Object ofTombstone = slot >= 0 ? write.identity().values().get(slot) : null;
            value(table.columns().get(i), row != null ? row.get(i) : ofTombstone);
        }
        endRow(write.version(), write.row() == null);
    }

    /** Adds a row that has only the columns of the key. */
    public void key(Table table, Identity identity) {
        for (int column : table.key()) {
            value(
                    table.columns().get(column),
                    identity.values().get(table.identity().indexOf(column)));
        }
        rows++;
    }

    public void endRow(Version version, boolean deleted) {
        fixed(version.rank(), Long.BYTES);
        fixed(version.position(), Long.BYTES);
        fixed(deleted ? 1 : 0, 1);
        if (++rows % ROWS_PER_CUT == 0) {
            cuts.add(size);
        }
    }

    /** A column that is not nullable gets zeros for no value, as in a tombstone. For an array, that is an empty one. */
    public void value(Column column, @Nullable Object value) {
        TargetType type = column.targetType();
        if (type.nullable()) {
            fixed(value == null ? 1 : 0, 1);
        }
        if (value != null) {
            ClickHouseMapping.of(column).write(value, type, this);
        } else if (!type.nullable()) {
            fixed(0, Math.max(1, type.bytes()));
        }
    }

    void string(byte[] text) {
        string(text, 0, text.length);
    }

    /** Writes an integer of up to 16 bytes, little-endian. */
    public void fixed(long value, int width) {
        reserve(2 * Long.BYTES);
        LONG.set(bytes, size, value);
        if (width > Long.BYTES) {
            LONG.set(bytes, size + Long.BYTES, value >> 63);
        }
        size += width;
    }

    public void string(byte[] source, int from, int length) {
        length(length);
        reserve(length);
        System.arraycopy(source, from, bytes, size, length);
        size += length;
    }

    /** Of a string or an array. */
    void length(int length) {
        reserve(5);
        int rest = length;
        for (; rest >= 0x80; rest >>>= 7) {
            bytes[size++] = (byte) (rest | 0x80);
        }
        bytes[size++] = (byte) rest;
    }

    /** Makes room for so many more bytes at once, which spares the copies of growing by steps. */
    public void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(bytes.length + bytes.length / 2, size + more));
        }
    }

    public int rows() {
        return rows;
    }

    public int size() {
        return size;
    }

    /** Takes back part of a row that has not been ended. */
    public void truncate(int earlierSize) {
        size = earlierSize;
    }

    /** Keeps the memory for the next batch. */
    public void clear() {
        size = 0;
        rows = 0;
        cuts.clear();
    }

    public void writeTo(OutputStream out) throws IOException {
        writeTo(out, 0, 1);
    }

    /** One of so many pieces, which have about as many whole rows each. */
    public void writeTo(OutputStream out, int piece, int pieces) throws IOException {
        out.write(bytes, cut(piece, pieces), cut(piece + 1, pieces) - cut(piece, pieces));
        out.close();
    }

    private int cut(int piece, int pieces) {
        int at = cuts.size() * piece / pieces;
        return piece == pieces ? size : at == 0 ? 0 : cuts.get(at - 1);
    }

    public String toHex() {
        return HexFormat.of().formatHex(bytes, 0, size);
    }
}
