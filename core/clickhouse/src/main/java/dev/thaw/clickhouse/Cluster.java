package dev.thaw.clickhouse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Formats;
import dev.thaw.model.table.Sharding;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A sharded cluster, as the server at {@code CLICKHOUSE_URL} knows it. */
public record Cluster(ClickHouse server, String name) {
    private static final String URLS = "CLICKHOUSE_SHARD_URLS";

    /** The servers that store a table's rows: each shard in its order, or the one server. They are closed with it. */
    public static List<ClickHouse> nodes(ClickHouse server, Table table) {
        Sharding sharding = table.sharding();
        return sharding == null
                ? List.of(server)
                : server.shards(sharding, () -> new Cluster(server, sharding.cluster()).addresses(sharding));
    }

    /** Each shard of a Replicated database has a table of its own, and a load balancer would spread a key's rows over them. */
    public static void requireOneShard(ClickHouse server, String database) {
        String name = ClickHouseSql.literal(database);
        if (databaseEngine(server, database).equals("Replicated")
                && server.one("SELECT uniqExact(shard_num) FROM system.clusters WHERE cluster = " + name)
                                .asInt()
                        > 1) {
            throw ThawException.misconfigured(
                    "The database " + database
                            + " has several shards, and Thaw would write to one of them. Set `cluster`, or choose a `target` in a database with one shard.");
        }
    }

    /** A table that is not replicated, or would not be once it is created, has other rows on each server. */
    public static void requireOneCopy(ClickHouse server, TargetName table) {
        if (server.isBalanced()
                && !TableMetadata.read(server, table)
                        .map(TableMetadata::hasReplicas)
                        .orElseGet(
                                () -> databaseEngine(server, table.database()).matches("Replicated|Shared"))) {
            throw ThawException.misconfigured(server.endpoint() + " leads to several servers, and " + table
                    + " is not replicated between them, so writes and reads would reach different tables. Point"
                    + " CLICKHOUSE_URL at one server, or see docs/deployment.md to make the table replicated.");
        }
    }

    /** Whether a table that is made {@code AS} this one is on the same servers. Only a database gives each table a path in Keeper. */
    public static boolean canCopyStructure(ClickHouse server, TargetName table) {
        return !new Replicas(server, table).isReplicated()
                || databaseEngine(server, table.database()).equals("Replicated");
    }

    public static String databaseEngine(ClickHouse server, String database) {
        return server.one("SELECT any(engine) FROM system.databases WHERE name = " + ClickHouseSql.literal(database))
                .asText();
    }

    public List<ClickHouse> nodes() {
        Sharding sharding = sharding();
        return server.shards(sharding, () -> addresses(sharding));
    }

    private List<JsonNode> shards() {
        List<JsonNode> shards =
                server.rows("SELECT any(shard_weight), any(host_name), count() FROM system.clusters WHERE cluster = "
                        + ClickHouseSql.literal(name) + " GROUP BY shard_num ORDER BY shard_num");
        if (shards.isEmpty()) {
            throw ThawException.misconfigured("ClickHouse at " + server.endpoint() + " knows no cluster " + name
                    + ". Check `cluster` against: SHOW CLUSTERS");
        } else if (shards.stream().anyMatch(shard -> shard.get(2).asInt() > 1)) {
            throw ThawException.misconfigured(
                    "The cluster " + name
                            + " has replicas, and Thaw cannot tell whether a read through it reaches one that has caught up. Name a cluster with one server for each shard, or remove `cluster` and use a Replicated database.");
        }
        return shards;
    }

    public Sharding sharding() {
        return new Sharding(
                name, shards().stream().map(shard -> shard.get(0).asInt()).toList());
    }

    /** With other shards or weights, a key's next write would go to a shard that does not have its row. */
    public Optional<String> difference(Sharding defined) {
        List<Integer> weights = sharding().weights();
        return weights.equals(defined.weights())
                ? Optional.empty()
                : Optional.of("the shards of the cluster " + name + " have the weights " + weights + ", not "
                        + defined.weights());
    }

    /** The cluster lists only native ports, so each shard is taken to answer HTTP as the first server does. */
    private List<URI> addresses(Sharding defined) {
        URI first = server.endpoint();
        List<String> urls = server.environment()
                .find(URLS)
                .map(list -> List.of(list.split(",", -1)))
                .orElseGet(() -> shards().stream()
                        .map(shard -> first.getScheme() + "://" + shard.get(1).asText() + ":" + first.getPort())
                        .toList());
        if (urls.size() != defined.weights().size() || Set.copyOf(urls).size() < urls.size()) {
            throw ThawException.misconfigured("Thaw needs an address for each of "
                    + Formats.count(defined.weights().size(), "shard") + " of the cluster " + name + ". Set " + URLS
                    + " to them, with commas between.");
        }
        return urls.stream()
                .map(url -> new Environment(Map.of(URLS, url)).url(URLS).orElseThrow(() -> Environment.missing(URLS)))
                .toList();
    }
}
