package dev.thaw.model.table;

import java.util.List;

/**
 * The ClickHouse cluster over which a target is spread.
 *
 * @param weights those of its shards, in order. They say which shard has a key
 */
public record Sharding(String cluster, List<Integer> weights) {}
