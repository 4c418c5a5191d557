package dev.thaw.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.table.UnfitException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Avro's binary encoding over an array. Unlike the library's decoder it checks each length before it allocates, and
 * refuses malformed UTF-8, so that a stray record can neither exhaust memory nor be stored altered.
 */
public final class AvroInput {
    private static final VarHandle DOUBLE =
            MethodHandles.byteArrayViewVarHandle(double[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] bytes;
    private int at;

    public AvroInput(byte[] bytes, int from) {
        this.bytes = bytes;
        this.at = from;
    }

    public byte[] array() {
        return bytes;
    }

    public int position() {
        return at;
    }

    public void seek(int position) {
        at = position;
    }

    public boolean isAtEnd() {
        return at == bytes.length;
    }

    public long readLong() {
        long zigzag = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = bytes[take(1)];
            zigzag |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw malformed();
    }

    /** Reads the branch of a union or the symbol of an enum. */
    public int readIndex(int choices) {
        long index = readLong();
        if (index < 0 || index >= choices) {
            throw malformed();
        }
        return (int) index;
    }

    public boolean readBoolean() {
        return bytes[take(1)] != 0;
    }

    public double readDouble() {
        return (double) DOUBLE.get(bytes, take(Double.BYTES));
    }

    public float readFloat() {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getFloat(take(Float.BYTES));
    }

    public byte[] readBytes(long length) {
        int from = take(length);
        return Arrays.copyOfRange(bytes, from, at);
    }

    public String readString() {
        int from = take(readLong());
        String text = new String(bytes, from, at - from, UTF_8);
        if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(text.getBytes(UTF_8), Arrays.copyOfRange(bytes, from, at))) {
            throw new UnfitException("a string is not UTF-8");
        }
        return text;
    }

    /** Steps over so many bytes, and returns where they start. */
    public int take(long length) {
        if (length < 0 || length > bytes.length - at) {
            throw malformed();
        }
        int from = at;
        at += (int) length;
        return from;
    }

    public static UnfitException malformed() {
        return new UnfitException("the value is not Avro of the schema that it names");
    }
}
