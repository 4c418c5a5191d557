package dev.thaw.clickhouse.schema;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.clickhouse.ServerErrors;
import dev.thaw.clickhouse.ServerVersion;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The least that Thaw's user needs in ClickHouse, once the tables exist. */
public final class ClickHouseGrants {
    /** The table functions input() and format() count as those. */
    private static final String TEMPORARY_TABLES = "CREATE TEMPORARY TABLE ON *.*";

    /** What it takes to create a table or a view, to exchange it with another, and to drop it. */
    private static final String OWN_TABLE = "SELECT, INSERT, CREATE TABLE, DROP TABLE";

    /** Everyone may read those that describe databases, tables and columns. */
    private static final List<String> SYSTEM_TABLES =
            List.of("parts", "processes", "merge_tree_settings", "replicated_merge_tree_settings");

    private ClickHouseGrants() {}

    public static List<String> statements(Environment environment, ServerVersion version, List<Table> tables) {
        List<String> rights = new ArrayList<>();
        tables.stream().flatMap(ClickHouseGrants::onRows).forEach(rights::add);
        SYSTEM_TABLES.forEach(system -> rights.add(onSystem(system)));
        rights.add(TEMPORARY_TABLES);
        tables.stream().flatMap(table -> onShape(table, version)).forEach(rights::add);
        tables.stream().flatMap(table -> onOwnTables(table, version)).forEach(rights::add);
        return grants(environment, rights.stream());
    }

    /** A rebuild makes a table of its own, exchanges it with the target, and keeps the old one under another name. */
    public static List<String> forRebuild(Environment environment, ServerVersion version, List<Table> tables) {
        Stream<String> onTables = tables.stream()
                .filter(table -> table.sharding() == null)
                .map(Table::target)
                .flatMap(target -> Stream.of(
                        "CREATE TABLE, DROP TABLE ON " + ClickHouseSql.name(target),
                        OWN_TABLE + ", ALTER TABLE, SYSTEM SYNC REPLICA ON "
                                + beginningWith(target.sibling(target.table() + ShadowTable.INFIX), version),
                        "INSERT, CREATE TABLE ON "
                                + beginningWith(target.sibling(target.table() + ShadowTable.KEPT), version)));
        Stream<String> common = Stream.of(
                onSystem("data_skipping_indices"),
                onSystem("query_log"),
                "TABLE ENGINE ON ReplacingMergeTree",
                "TABLE ENGINE ON ReplicatedReplacingMergeTree");
        return grants(environment, Stream.concat(common, onTables));
    }

    public static String forStage(Environment environment) {
        return grant(environment, "S3 ON *.*");
    }

    /**
     * The statements for the rights that the user does not have. Each is tried with no rows, since 24.8 has no {@code CHECK GRANT}.
     * Those on a target show only once that exists.
     */
    public static List<String> missing(ClickHouse server, Environment environment, Table table) {
        Map<String, String> trials = new LinkedHashMap<>();
        for (TargetName target : new LinkedHashSet<>(List.of(table.local().target(), table.target()))) {
            String name = ClickHouseSql.name(target);
            trials.put("SELECT ON " + name, "SELECT * FROM " + name + " LIMIT 0");
            trials.put("INSERT ON " + name, "INSERT INTO " + name + " SELECT * FROM " + name + " LIMIT 0");
        }
        Stream.concat(SYSTEM_TABLES.stream(), Stream.ofNullable(table.sharding() == null ? null : "clusters"))
                .forEach(system -> trials.put(onSystem(system), "SELECT * FROM system." + system + " LIMIT 0"));
        trials.put(TEMPORARY_TABLES, "SELECT * FROM format(RowBinary, 'n UInt8', 'x')");
        if (new Replicas(server, table.target()).isReplicated()) {
            trials.put(syncRight(table), "SYSTEM SYNC REPLICA " + ClickHouseSql.name(table.target()) + " LIGHTWEIGHT");
        }
        return trials.entrySet().stream()
                .filter(trial -> isDenied(server, trial.getValue()))
                .map(trial -> grant(environment, trial.getKey()))
                .toList();
    }

    private static boolean isDenied(ClickHouse server, String sql) {
        try {
            server.execute(sql);
            return false;
        } catch (ThawException e) {
            e.rethrowIfUnavailable();
            return ServerErrors.isDenied(e);
        }
    }

    /** {@code ALTER DELETE} drops a part that an insert has repeated. ClickHouse replaces a view by way of a temporary one. */
    private static Stream<String> onShape(Table table, ServerVersion version) {
        return Stream.of(
                syncRight(table),
                "ALTER ADD COLUMN, ALTER MODIFY COLUMN, ALTER COMMENT COLUMN, ALTER RENAME COLUMN, ALTER CONSTRAINT, ALTER DELETE, ALTER SETTINGS, OPTIMIZE ON "
                        + ClickHouseSql.name(table.local().target()),
                OWN_TABLE + " ON " + ClickHouseSql.name(table.readersView()),
                OWN_TABLE + " ON " + beginningWith(table.readersView().sibling("_tmp_replace_"), version));
    }

    /** A mirror's large window gathers in a scratch table, and a table with no key is copied at its end. */
    private static Stream<String> onOwnTables(Table table, ServerVersion version) {
        String rights = OWN_TABLE + ", ALTER TABLE, SYSTEM SYNC REPLICA ON ";
        TargetName target = table.target();
        List<String> all = new ArrayList<>();
        if (table.writers() == Writers.SNOWFLAKE) {
            all.add(rights + beginningWith(target.sibling(target.table() + TargetDdl.WINDOW_INFIX), version));
            all.add("TABLE ENGINE ON ReplacingMergeTree");
        }
        if (!table.hasKey()) {
            all.add(rights + ClickHouseSql.name(PlainCopy.nameFor(table)));
            all.add("CREATE TABLE, DROP TABLE ON " + ClickHouseSql.name(target));
            all.addAll(List.of("TABLE ENGINE ON MergeTree", onSystem("row_policies"), "SHOW ROW POLICIES ON *.*"));
        }
        return all.stream();
    }

    private static String beginningWith(TargetName prefix, ServerVersion version) {
        return version.hasWildcardGrants()
                ? ClickHouseSql.name(prefix) + "*"
                : ClickHouseSql.quote(prefix.database()) + ".*";
    }

    private static String onSystem(String table) {
        return "SELECT ON system." + table;
    }

    private static Stream<String> onRows(Table table) {
        String own = "SELECT, INSERT ON " + ClickHouseSql.name(table.local().target());
        return table.sharding() == null
                ? Stream.of(own)
                : Stream.of(
                        own,
                        "SELECT, INSERT, CREATE TABLE, DROP TABLE ON " + ClickHouseSql.name(table.target()),
                        onSystem("clusters"),
                        "REMOTE ON *.*");
    }

    /** Only a replicated table needs it. */
    private static String syncRight(Table table) {
        return "SYSTEM SYNC REPLICA ON " + ClickHouseSql.name(table.target());
    }

    private static List<String> grants(Environment environment, Stream<String> rights) {
        return rights.distinct().map(right -> grant(environment, right)).toList();
    }

    private static String grant(Environment environment, String right) {
        return "GRANT " + right + " TO "
                + ClickHouseSql.quote(environment.find("CLICKHOUSE_USER").orElse("default"));
    }
}
