package dev.thaw.clickhouse.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.model.table.Sharding;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.util.List;
import java.util.Optional;

/** A sharded target on one node: the table that passes reads and writes on to the shards. It stores no row. */
public record DistributedTable(ClickHouse node, Table table) {
    /** Text keeps a key on its shard when its type is widened. */
    private String engine(Sharding sharding) {
        TargetName local = table.local().target();
        return "Distributed(%s, %s, %s, cityHash64(%s))"
                .formatted(
                        ClickHouseSql.literal(sharding.cluster()),
                        ClickHouseSql.literal(local.database()),
                        ClickHouseSql.literal(local.table()),
                        table.keyColumns().stream()
                                .map(column -> "toString(" + ClickHouseSql.name(column) + ")")
                                .collect(joining(", ")));
    }

    /** Why the target's name is not that of such a table, if it exists. */
    public Optional<String> difference() {
        Sharding sharding = requireNonNull(table.sharding());
        return TableMetadata.read(node, table.target())
                .map(TableMetadata::engineClause)
                .filter(found -> !unquoted(found).equals(unquoted(engine(sharding))))
                .map(found -> "its engine is " + found.replaceFirst("(?s) (PARTITION|PRIMARY|ORDER) .*", "") + ", not "
                        + engine(sharding));
    }

    /** The server quotes only the names that need it. */
    private static String unquoted(String sql) {
        return sql.replace("`", "");
    }

    /** Makes it anew with the columns and constraints of the local table, since it takes no {@code ALTER} of a constraint. */
    public String statement() {
        return "CREATE OR REPLACE TABLE %s AS %s ENGINE = %s"
                .formatted(
                        ClickHouseSql.name(table.target()),
                        ClickHouseSql.name(table.local().target()),
                        engine(requireNonNull(table.sharding())));
    }

    /** Also false if it does not exist. True for a target that is not sharded. */
    public boolean isUpToDate() {
        return table.sharding() == null
                || shape(table.target()).equals(shape(table.local().target()));
    }

    private List<Object> shape(TargetName name) {
        return List.of(
                ColumnMetadata.read(node, name).values().stream()
                        .map(column -> List.of(column.name(), column.type(), column.expression()))
                        .toList(),
                new DirectInserts(node, name).areRefused());
    }

    /** Call it after an {@code ALTER} of the local table. Something else of that name is left alone. */
    public void follow() {
        if (!isUpToDate() && difference().isEmpty()) {
            node.execute(statement());
        }
    }
}
