package dev.thaw.model.type;

import dev.thaw.model.version.Version;
import org.jspecify.annotations.Nullable;

/**
 * The hidden id that tells equal rows apart in a table with no key. It says where a row entered Thaw, so each attempt to
 * store that row gives it the same one. A value is a {@link Long}, and null in a row that was read from Snowflake.
 *
 * <p>The lowest 8 bits are the partition in which the row's versions are counted. Rows that users insert get a random
 * negative id from ClickHouse.
 */
public record RowIdType() implements ColumnType {
    static final String KIND = "ROW_ID";
    private static final int PARTITION_BITS = 8;
    private static final int SPLIT_BITS = 40;
    private static final long BRIDGED = 1L << 62;

    public static long ofLiveRecord(Version version) {
        return version.position() << PARTITION_BITS | version.partition();
    }

    /** @param shippedBefore how many rows the bridge has shipped before this one */
    public static long ofBridgedRow(long shippedBefore) {
        return BRIDGED | shippedBefore << PARTITION_BITS;
    }

    /** Each split of a snapshot counts its rows in a range of its own, above any count of the bridge's. */
    public static long ofSplitRow(int split, long shippedBefore) {
        return ofBridgedRow(((split + 1L) << SPLIT_BITS) + shippedBefore);
    }

    public static int partitionOf(@Nullable Object id) {
        return id instanceof Long value && value > 0 ? (int) (value & ((1 << PARTITION_BITS) - 1)) : 0;
    }

    @Override
    public @Nullable Object coerce(Object given) {
        return given instanceof Long ? given : null;
    }

    @Override
    public Object fromText(String text) {
        return Long.valueOf(text);
    }

    @Override
    public String defaultTarget() {
        return "Int64";
    }

    @Override
    public boolean isDerived() {
        return true;
    }

    @Override
    public String toString() {
        return KIND;
    }
}
