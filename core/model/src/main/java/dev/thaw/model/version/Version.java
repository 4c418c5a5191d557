package dev.thaw.model.version;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/**
 * The order of the writes to one identity, stored in ClickHouse as a UInt128. No clock takes part.
 *
 * <p>Versions sort by position in the key's partition, then by checkpoint number, with the live record last at its
 * position. So a bridged row sorts after the live records that Snowflake had applied, and before all others. The lowest
 * bits hold the partition, which says where to find a row's record and never changes the order.
 *
 * @param position the upper 64 bits
 * @param rank the lower 64 bits
 */
public record Version(long position, long rank) implements Comparable<Version> {
    public static final int PARTITION_BITS = 16;
    /** Above the partition, a rank has a checkpoint's number or 0, plus this for the sweep or {@link #LIVE} for a live record. */
    public static final long SWEPT = 1L << 45;

    public static final long LIVE = 1L << 46;

    public static Version live(int partition, long position) {
        return of(position, LIVE, partition);
    }

    static Version of(long position, long sequence, int partition) {
        return new Version(position, sequence << PARTITION_BITS | partition);
    }

    /** For the tombstone that ends an older row of this live write's key: after all that came before the write. */
    public Version swept() {
        return of(position, SWEPT, partition());
    }

    /** For a live write or its sweep, shipped again by a repair: after the original, and before what followed that. */
    public Version repairedAt(Checkpoint checkpoint) {
        return of(position, (isLive() ? LIVE : SWEPT) + checkpoint.number(), partition());
    }

    public int partition() {
        return (int) (rank & ((1 << PARTITION_BITS) - 1));
    }

    /** Whether the live record at this very position says what the row holds. */
    public boolean isLive() {
        return rank >>> PARTITION_BITS >= LIVE;
    }

    /** Whether the live record at this very position gave the key another identity, or deleted it. */
    public boolean isSwept() {
        return !isLive() && rank >>> PARTITION_BITS >= SWEPT;
    }

    /** Whether a live record is behind it, and not a row of Snowflake's. */
    public boolean isFromLog() {
        return isLive() || isSwept();
    }

    /** A row that the user loaded has version 0, whatever its key's partition. */
    public Version inPartition(int partition) {
        return of(position, rank >>> PARTITION_BITS, partition);
    }

    /** The version as it was first issued, before any repair. */
    public Version original() {
        return isLive() ? live(partition(), position) : isSwept() ? swept() : this;
    }

    public boolean isAfter(Version other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(Version other) {
        int byPosition = Long.compareUnsigned(position, other.position);
        return byPosition != 0 ? byPosition : Long.compareUnsigned(rank, other.rank);
    }

    /** The number that ClickHouse shows. */
    @Override
    public String toString() {
        byte[] bytes = ByteBuffer.allocate(16).putLong(position).putLong(rank).array();
        return new BigInteger(1, bytes).toString();
    }
}
