package dev.thaw.relay.format;

import java.math.BigInteger;

/**
 * A string of bits.
 *
 * @param length how many there are, with the zeros in front
 */
record Bits(BigInteger value, int length) {
    /** A bit string with no limit declares the greatest integer. */
    private static final int MAX_PADDED = 4_096;

    /** @param declared the type's length, or 0 if that is not known. PostgreSQL's connector drops the zero bytes in front */
    static Bits ofLittleEndian(byte[] bytes, int declared) {
        byte[] reversed = new byte[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            reversed[i] = bytes[bytes.length - 1 - i];
        }
        BigInteger value = new BigInteger(1, reversed);
        int length = declared > 0 && declared <= MAX_PADDED ? declared : bytes.length * Byte.SIZE;
        return new Bits(value, Math.max(length, value.bitLength()));
    }

    byte[] bigEndian() {
        byte[] signed = value.toByteArray();
        byte[] bytes = new byte[(length + Byte.SIZE - 1) / Byte.SIZE];
        int kept = Math.min(signed.length, bytes.length);
        System.arraycopy(signed, signed.length - kept, bytes, bytes.length - kept, kept);
        return bytes;
    }

    /** As PostgreSQL prints it. */
    @Override
    public String toString() {
        StringBuilder digits = new StringBuilder(length);
        for (int bit = length - 1; bit >= 0; bit--) {
            digits.append(value.testBit(bit) ? '1' : '0');
        }
        return digits.toString();
    }
}
