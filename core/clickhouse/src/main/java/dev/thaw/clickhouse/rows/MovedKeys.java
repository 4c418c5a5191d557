package dev.thaw.clickhouse.rows;

import static dev.thaw.clickhouse.ClickHouseSql.names;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.StaleRows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Finds the keys that have more than one identity in ClickHouse. */
final class MovedKeys {
    /** With more keys than this, a bloom filter passes nearly every granule, and reading it is wasted. */
    private static final int MAX_FILTERED_KEYS = 2_000;

    /** Bounds the server's memory when every key is grouped. */
    private static final long ROWS_PER_PASS = 5_000_000;

    private final Table table;
    private final Replicas replicas;
    private final String name;

    MovedKeys(Replicas replicas, Table table) {
        this.table = table;
        this.replicas = replicas;
        this.name = ClickHouseSql.name(table.target());
    }

    void among(RowBinaryWriter keys, Consumer<List<StaleRows.Latest>> visitor) {
        String moved = moved(
                names(table.keyColumns()), "tuple(" + sorting() + ")", ClickHouseSql.isAmong(table.keyColumns(), keys));
        visit(moved, keys.rows() <= MAX_FILTERED_KEYS ? 1 : 0, visitor);
    }

    /** The same for the whole table. It groups hashes, which costs far less, and the rows of the keys that it finds then decide. */
    void all(Consumer<List<StaleRows.Latest>> visitor) {
        long passes = replicas.count(name) / ROWS_PER_PASS + 1;
        String key = "cityHash64(" + names(table.keyColumns()) + ")";
        for (long pass = 0; pass < passes; pass++) {
            visit(moved(key, "cityHash64(" + sorting() + ")", key + " % " + passes + " = " + pass), 0, visitor);
        }
    }

    /** Whether a row's key, among those that meet the condition, has more than one set of sorting values. */
    private String moved(String key, String sorting, String condition) {
        return "(%1$s) IN (SELECT %1$s FROM %2$s WHERE %3$s GROUP BY %1$s HAVING min(%4$s) != max(%4$s))"
                .formatted(key, name, condition, sorting);
    }

    private String sorting() {
        return names(table.identityColumns().stream()
                .filter(column -> !table.keyColumns().contains(column))
                .toList());
    }

    private void visit(String condition, int useSkipIndexes, Consumer<List<StaleRows.Latest>> visitor) {
        String sql = """
                SELECT %1$s, _version, _deleted FROM %3$s
                WHERE %4$s
                ORDER BY %2$s, _version DESC
                LIMIT 1 BY %1$s
                SETTINGS use_skip_indexes = %5$s""".formatted(
                        names(table.identityColumns()), names(table.keyColumns()), name, condition, useSkipIndexes);
        List<StaleRows.Latest> ofKey = new ArrayList<>();
        replicas.binary(sql, row -> row.latest(table)).drain(latest -> {
            if (!ofKey.isEmpty() && !table.keyOf(ofKey.get(0).identity()).equals(table.keyOf(latest.identity()))) {
                visitor.accept(List.copyOf(ofKey));
                ofKey.clear();
            }
            ofKey.add(latest);
        });
        if (!ofKey.isEmpty()) {
            visitor.accept(ofKey);
        }
    }
}
