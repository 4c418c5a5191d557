package dev.thaw.clickhouse.parts;

/**
 * A data part, as {@code system.parts} lists it. Each insert makes one part of one block in each partition. A merge
 * makes a part that spans the blocks of its sources, and those stay listed as inactive for a while: 8 minutes by
 * default, but the server's setting may be 0.
 *
 * @param dataVersion the first block, or the number of the last mutation if that is higher
 * @param expiring whether a TTL would remove rows or values from it in a merge
 */
public record Part(
        String name,
        String partition,
        long firstBlock,
        long lastBlock,
        long dataVersion,
        long rows,
        boolean active,
        boolean expiring) {

    boolean wasMutated() {
        return dataVersion > firstBlock;
    }

    /** Empty for a table that is not sharded. */
    String shard() {
        return partition.substring(0, partition.indexOf('/') + 1);
    }
}
