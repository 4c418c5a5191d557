package dev.thaw.clickhouse.parts;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.model.table.Table;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Lists a table's data parts. It reads no row. */
public final class TargetParts {
    private final ClickHouse server;
    private final Table table;
    private final Replicas replicas;

    /**
     * @param table differs once another table has taken the name
     * @param parts with a part's sources before it
     * @param blocks grows by at least one for each part that is inserted
     */
    public record Listing(String table, List<Part> parts, long blocks, Numbering numbering) {}

    /** How the blocks of new parts are numbered. */
    public enum Numbering {
        /** Each shard counts its table's inserts and mutations, so a gap is a part that was there. */
        CONSECUTIVE,
        /** Replicas take their numbers from Keeper, where an insert that is repeated leaves a gap too. */
        WITH_GAPS
    }

    public TargetParts(ClickHouse server, Table table) {
        this.server = server;
        this.table = table;
        this.replicas = new Replicas(server, table.target());
    }

    /** On a cluster, the name and the partition of each part begin with its shard's place. */
    public Listing list() {
        if (table.sharding() == null) {
            return list("");
        }
        List<TargetParts> shards = shards();
        List<Listing> all = IntStream.range(0, shards.size())
                .mapToObj(shard -> shards.get(shard).list(shard + "/"))
                .toList();
        return new Listing(
                all.stream().map(Listing::table).collect(joining(" ")),
                all.stream().flatMap(shard -> shard.parts.stream()).toList(),
                all.stream().mapToLong(Listing::blocks).sum(),
                Collections.max(all.stream().map(Listing::numbering).toList()));
    }

    private List<TargetParts> shards() {
        return Cluster.nodes(server, table).stream()
                .map(node -> new TargetParts(node, table.local()))
                .toList();
    }

    private Listing list(String prefix) {
        JsonNode found = replicas.rows("""
                SELECT toString(any(uuid)), any(match(create_table_query, '(?s) TTL .*\\\\) ENGINE = '))
                FROM system.tables WHERE %s""".formatted(ClickHouseSql.isTable("name", table.target())))
                .get(0);
        boolean columnsExpire = found.get(1).asInt() == 1;
        String sql = """
                SELECT name, partition_id, min_block_number, max_block_number, data_version, rows, active,
                    arrayExists(
                        time -> toUInt32(time) BETWEEN 1 AND toUInt32(now()),
                        arrayConcat([delete_ttl_info_min], `rows_where_ttl_info.min`, `group_by_ttl_info.min`))
                FROM system.parts WHERE %s
                ORDER BY level, data_version""".formatted(ClickHouseSql.isTable("table", table.target()));
        List<Part> parts = replicas.rows(sql).stream()
                .map(row -> new Part(
                        prefix + row.get(0).asText(),
                        prefix + row.get(1).asText(),
                        row.get(2).asLong(),
                        row.get(3).asLong(),
                        row.get(4).asLong(),
                        row.get(5).asLong(),
                        row.get(6).asInt() == 1,
                        columnsExpire || row.get(7).asInt() == 1))
                .toList();
        return new Listing(
                found.get(0).asText(),
                parts,
                blocks(parts),
                replicas.exist() ? Numbering.WITH_GAPS : Numbering.CONSECUTIVE);
    }

    /** Drops those of these parts that repeat a version of a row which another part has. One that was merged is gone by itself. */
    public void dropRepeats(List<Part> parts) {
        List<TargetParts> shards = shards();
        for (int shard = 0; shard < shards.size(); shard++) {
            String prefix = table.sharding() == null ? "" : shard + "/";
            List<String> names = parts.stream()
                    .map(Part::name)
                    .filter(name -> name.startsWith(prefix))
                    .map(name -> name.substring(prefix.length()))
                    .toList();
            if (!names.isEmpty()) {
                shards.get(shard).drop(names);
            }
        }
    }

    private void drop(List<String> parts) {
        String name = ClickHouseSql.name(table.target());
        String sql = """
                SELECT DISTINCT _part FROM %1$s
                WHERE _part IN (%2$s) AND (%3$s, _version) IN (
                    SELECT %3$s, _version FROM %1$s
                    WHERE _part NOT IN (%2$s) AND (%3$s) IN (SELECT %3$s FROM %1$s WHERE _part IN (%2$s)))""".formatted(
                        name,
                        parts.stream().map(ClickHouseSql::literal).collect(joining(", ")),
                        ClickHouseSql.names(ClickHouseSql.lookupColumns(table)));
        for (JsonNode row : server.rows(sql)) {
            server.execute("ALTER TABLE " + name + " DROP PART "
                    + ClickHouseSql.literal(row.get(0).asText()));
        }
    }

    /** With replicas each partition numbers its own blocks. Without, the table does. */
    private long blocks(List<Part> parts) {
        LongStream highest =
                parts.stream().collect(Collectors.toMap(Part::partition, Part::lastBlock, Math::max)).values().stream()
                        .mapToLong(Long::longValue);
        return replicas.exist()
                ? highest.map(block -> block + 1).sum()
                : highest.max().orElse(0);
    }
}
