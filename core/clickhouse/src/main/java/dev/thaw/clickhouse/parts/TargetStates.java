package dev.thaw.clickhouse.parts;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Asks about many targets with one query to each server. */
public final class TargetStates {
    private static final String STATES = """
        SELECT database, name, toString(sum(state)) FROM (
            SELECT database, name, cityHash64(toString(uuid), create_table_query) AS state FROM system.tables WHERE database IN (%1$s) AND name IN (%2$s)
            UNION ALL
            SELECT database, table, cityHash64(name, rows) FROM system.parts WHERE active AND database IN (%1$s) AND table IN (%2$s))
        GROUP BY database, name""";

    private static final String READ_BY_VIEWS =
            "SELECT database, name, '' FROM system.tables WHERE notEmpty(dependencies_table) AND database IN (%s) AND name IN (%s)";

    private TargetStates() {}

    /** For each table, a text that differs after any change to its definition or its parts. */
    public static Map<TargetName, String> of(ClickHouse server, List<Table> tables) {
        return ask(server, tables, STATES, "-");
    }

    /** Those that a materialized view may read. */
    public static Set<TargetName> withDependents(ClickHouse server, List<Table> tables) {
        Map<TargetName, String> found = ask(server, tables, READ_BY_VIEWS, "");
        found.values().removeIf(String::isEmpty);
        return found.keySet();
    }

    private static Map<TargetName, String> ask(ClickHouse server, List<Table> tables, String query, String ifAbsent) {
        String databases = tables.stream()
                .map(table -> ClickHouseSql.literal(table.target().database()))
                .distinct()
                .collect(joining(", "));
        String names = tables.stream()
                .flatMap(table -> Stream.of(table.target(), table.local().target()))
                .map(name -> ClickHouseSql.literal(name.table()))
                .distinct()
                .collect(joining(", "));
        Map<ClickHouse, Map<TargetName, String>> byNode = new HashMap<>();
        Map<TargetName, String> answers = new HashMap<>();
        for (Table table : tables) {
            StringBuilder answer = new StringBuilder();
            for (ClickHouse node : Cluster.nodes(server, table)) {
                Map<TargetName, String> rows = byNode.computeIfAbsent(
                        node,
                        key -> node.rows(query.formatted(databases, names)).stream()
                                .collect(toMap(
                                        row -> new TargetName(
                                                row.get(0).asText(), row.get(1).asText()),
                                        row -> "+" + row.get(2).asText())));
                Stream.of(table.target(), table.local().target())
                        .distinct()
                        .forEach(name -> answer.append(rows.getOrDefault(name, ifAbsent)));
            }
            answers.put(table.target(), answer.toString());
        }
        return answers;
    }
}
