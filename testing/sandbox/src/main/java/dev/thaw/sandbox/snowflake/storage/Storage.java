package dev.thaw.sandbox.snowflake.storage;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Table;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The stores of all tables, and the log of commits from which their histories are rebuilt after a restart. */
public final class Storage {
    private record Commit(String tableId, long time, Visibility visibility) {}

    private final Engine engine;
    private final Map<String, TableStore> stores = new ConcurrentHashMap<>();

    public Storage(Engine engine, List<Table> tables) {
        this.engine = engine;
        tables.forEach(table -> stores.put(table.id(), new TableStore(table)));
        try (EngineConnection connection = engine.connect()) {
            connection.execute(
                    "CREATE TABLE IF NOT EXISTS commits (table_id VARCHAR, time BIGINT, newest BIGINT, hidden VARCHAR)");
            recover(connection);
        }
    }

    public TableStore of(Table table) {
        TableStore store = stores.get(table.id());
        if (store == null) {
            throw SnowflakeException.notFound("Object", table.name());
        }
        return store;
    }

    public void create(Table table) {
        TableStore store = new TableStore(table);
        try (EngineConnection connection = engine.connect()) {
            store.create(connection, table.columns());
        }
        stores.put(table.id(), store);
    }

    public void drop(Table table) {
        try (EngineConnection connection = engine.connect()) {
            of(table).drop(connection);
        }
        stores.remove(table.id());
    }

    /** The one durable step of a commit: all of its tables change, or none. */
    static void record(EngineConnection connection, long time, Map<TableStore, Visibility> tables) {
        String rows = tables.entrySet().stream()
                .filter(table -> !table.getKey().isTemporary())
                .map(table -> "('%s', %s, %s, '%s')"
                        .formatted(
                                table.getKey().id(),
                                time,
                                table.getValue().newest(),
                                table.getValue().hidden().stream()
                                        .map(String::valueOf)
                                        .collect(Collectors.joining(" "))))
                .collect(Collectors.joining(", "));
        if (!rows.isEmpty()) {
            connection.execute("INSERT INTO commits VALUES " + rows);
        }
    }

    long lastCommitTime() {
        return stores.values().stream()
                .mapToLong(TableStore::lastCommitTime)
                .max()
                .orElse(0);
    }

    private void recover(EngineConnection connection) {
        // A crash can fall between the catalogue's change and DuckDB's.
        String present = "SELECT table_name FROM duckdb_tables() WHERE table_name <> 'commits'";
        connection.query(present, row -> row.getString(1)).stream()
                .filter(id -> !stores.containsKey(id))
                .forEach(id -> connection.execute(TableStore.dropStatements(id)));
        connection.execute("DELETE FROM commits WHERE table_id NOT IN (" + present + ")");

        List<Commit> commits = connection.query(
                "SELECT * FROM commits",
                row -> new Commit(
                        row.getString(1), row.getLong(2), new Visibility(row.getLong(3), numbers(row.getString(4)))));
        for (Commit commit : commits) {
            TableStore store = stores.get(commit.tableId());
            if (store != null) {
                store.publish(commit.time(), commit.visibility());
            }
        }
        stores.values().forEach(store -> store.undoUncommitted(connection));
    }

    private static List<Long> numbers(String text) {
        return text.isEmpty()
                ? List.of()
                : Arrays.stream(text.split(" ")).map(Long::valueOf).toList();
    }
}
