package dev.thaw.clickhouse.schema;

import static dev.thaw.clickhouse.ClickHouseSql.isTable;
import static dev.thaw.clickhouse.ClickHouseSql.literal;
import static dev.thaw.clickhouse.ClickHouseSql.name;
import static dev.thaw.clickhouse.ClickHouseSql.names;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Sharding;
import dev.thaw.model.table.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Says how a target table differs from what Thaw needs. */
public record TargetSchema(ClickHouse server, Table table) {
    static final String MISSING = "it does not exist";

    /** Older servers show a DateTime64 outside 1900 to 2299 as the nearest year inside. */
    public static boolean showsAllYears(ClickHouse server) {
        return server.one("SELECT toString(fromUnixTimestamp64Milli(toInt64(253402214400000), 'UTC'))")
                .asText()
                .startsWith("9999");
    }

    public boolean exists() {
        return TableMetadata.read(server, table.target()).isPresent();
    }

    /** Versions of one identity in two partitions would never replace each other. */
    public void requirePartitionByIdentity() {
        if (table.partitionBy() == null) {
            return;
        }
        try {
            server.execute("DESCRIBE (SELECT (%s) FROM null(%s))"
                    .formatted(table.partitionBy(), literal(ClickHouseSql.structure(table.identityColumns()))));
        } catch (ThawException e) {
            e.rethrowUnless(ThawException.Kind.REFUSED);
            throw ThawException.misconfigured(table
                    + ": `partitionBy` must be a ClickHouse expression over the columns of `orderBy` and `key` ("
                    + table.identityColumns().stream().map(Column::targetName).collect(joining(", ")) + "). "
                    + e.getMessage());
        }
    }

    /** Empty if Thaw can write to the table as it is. Columns of the user's own do no harm. */
    public List<String> differences() {
        return differences(Set.of());
    }

    /** @param altered the names of the columns that are being altered, and so may be in either state */
    public List<String> differences(Set<String> altered) {
        Sharding sharding = table.sharding();
        if (sharding == null) {
            return differencesHere(altered);
        }
        List<String> differences = new ArrayList<>();
        new Cluster(server, sharding.cluster()).difference(sharding).ifPresent(differences::add);
        for (ClickHouse node : Cluster.nodes(server, table)) {
            new DistributedTable(node, table)
                    .difference()
                    .ifPresent(found -> differences.add("at " + node.endpoint() + ", " + found));
            new TargetSchema(node, table.local())
                    .differencesHere(altered)
                    .forEach(found -> differences.add(
                            "as for " + table.local().target() + " at " + node.endpoint() + ", " + found));
        }
        return differences;
    }

    private List<String> differencesHere(Set<String> altered) {
        List<JsonNode> found = server.rows(
                "SELECT engine, engine_full, sorting_key FROM system.tables WHERE " + isTable("name", table.target()));
        if (found.isEmpty()) {
            return List.of(MISSING);
        }
        List<String> differences = new ArrayList<>();
        String engine = found.get(0).get(1).asText();
        if (!engine.matches("(?s)(Replicated|Shared)?ReplacingMergeTree\\((.*, )?_version, _deleted\\).*")) {
            differences.add("its engine is " + engine.replaceFirst("(?s) (PARTITION|PRIMARY|ORDER) .*", "")
                    + ", not ReplacingMergeTree(_version, _deleted)");
        }
        Map<String, JsonNode> columns = columns();
        Map<String, String> wanted = new LinkedHashMap<>();
        table.columns()
                .forEach(column ->
                        wanted.put(column.targetName(), column.targetType().name()));
        wanted.keySet().removeAll(altered);
        wanted.put(Definition.VERSION, "UInt128");
        wanted.put(Definition.DELETED, "UInt8");
        wanted.forEach((name, type) -> {
            String actual = Optional.ofNullable(columns.get(name))
                    .map(row -> row.get(1).asText())
                    .orElse("");
            if (!actual.equals(type)) {
                differences.add(
                        "column " + name + (actual.isEmpty() ? " is missing" : " is " + actual + ", not " + type));
            }
        });
        Set<String> identity =
                table.identityColumns().stream().map(Column::targetName).collect(Collectors.toSet());
        String sortingKey = found.get(0).get(2).asText();
        boolean hasFunction = sortingKey.replaceAll("`(?:[^`\\\\]|\\\\.)*`", "").matches(".*\\w\\(.*");
        if (hasFunction || !flagged(columns, 2).equals(identity)) {
            differences.add("it is sorted by (" + sortingKey + "), not (" + names(table.identityColumns()) + ")");
        }
        if (!identity.containsAll(flagged(columns, 3))) {
            differences.add("it is partitioned by a column outside the sorting key");
        }
        return differences;
    }

    /** Such rows come from another migration, whose order means nothing in this one. */
    public boolean hasVersions() {
        return !server.rows("SELECT 1 FROM " + name(table.target()) + " WHERE _version != 0 LIMIT 1")
                .isEmpty();
    }

    private Map<String, JsonNode> columns() {
        return server
                .rows("SELECT name, type, is_in_sorting_key, is_in_partition_key FROM system.columns WHERE "
                        + isTable("table", table.target()))
                .stream()
                .collect(Collectors.toMap(column -> column.get(0).asText(), column -> column));
    }

    private static Set<String> flagged(Map<String, JsonNode> columns, int flag) {
        return columns.values().stream()
                .filter(column -> column.get(flag).asInt() == 1)
                .map(column -> column.get(0).asText())
                .collect(Collectors.toSet());
    }
}
