package dev.thaw.clickhouse.schema;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetDesign;
import dev.thaw.model.table.TargetName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The view that shows a target's rows as they are now, with the user's columns alone. */
public record ReadersView(ClickHouse server, Table table) {
    private static final String COMMENT = "The current rows, kept by Thaw";

    /** What the view answers. */
    public enum State {
        /** An error, since a reader would take a part of the table for all of it. */
        CLOSED,
        OPEN;

        public static State in(Phase phase) {
            return phase == Phase.BACKFILL ? CLOSED : OPEN;
        }
    }

    private TargetName name() {
        return table.readersView();
    }

    /** Whether something that is not Thaw's has its name. */
    public boolean isNameTaken() {
        return TableMetadata.read(server, name())
                .filter(found -> !isThaws(found))
                .isPresent();
    }

    static boolean isThaws(TableMetadata found) {
        return found.engine().equals("View") && found.createQuery().contains(ColumnDdl.comment(COMMENT));
    }

    private boolean isClosed(ClickHouse node) {
        return TableMetadata.read(node, name())
                .filter(view -> isThaws(view) && view.keywords().contains("throwIf("))
                .isPresent();
    }

    /** Empty if the view is as it should be. A view keeps the types that it was made with, so those count too. */
    public Optional<String> statement(TargetDesign design, State state) {
        Map<String, ColumnMetadata> shown = ColumnMetadata.read(server, name());
        Map<String, String> wanted = new LinkedHashMap<>();
        table.valueColumns()
                .forEach(column ->
                        wanted.put(column.targetName(), column.targetType().name()));
        TargetDdl ddl = new TargetDdl(server, table, design);
        design.extracts().forEach(extract -> wanted.put(extract.name(), ddl.typeOf(extract)));
        // Columns that were extracted earlier stay for as long as the table has them.
        ColumnMetadata.read(server, table.target()).values().stream()
                .filter(column ->
                        shown.containsKey(column.name()) && column.defaultKind().equals("MATERIALIZED"))
                .forEach(column -> wanted.putIfAbsent(column.name(), column.type()));
        boolean hasThem = shown.values().stream()
                .map(column -> Map.entry(column.name(), column.type()))
                .toList()
                .equals(List.copyOf(wanted.entrySet()));
        // A view that is open stays so, since the backfill may just have ended.
        boolean closed = isClosed(server);
        State next = shown.isEmpty() || closed ? state : State.OPEN;
        if (hasThem && closed == (next == State.CLOSED)) {
            return Optional.empty();
        }
        // A view that the user may not see looks like none, and must not be replaced.
        return Optional.of(create(
                shown.isEmpty() ? "CREATE VIEW IF NOT EXISTS" : "CREATE OR REPLACE VIEW", wanted.keySet(), next));
    }

    /** The statement for its database, if that is neither there nor the target's. */
    public Optional<String> databaseStatement() {
        String database = name().database();
        return database.equals(table.target().database())
                        || !Cluster.databaseEngine(server, database).isEmpty()
                ? Optional.empty()
                : Optional.of("CREATE DATABASE IF NOT EXISTS " + ClickHouseSql.quote(database));
    }

    /** Lets readers in on each server. Call it once the target has all of its snapshot. */
    public void open() {
        for (ClickHouse node : Cluster.nodes(server, table)) {
            if (isClosed(node)) {
                node.executeOrAskOwner(create(
                        "CREATE OR REPLACE VIEW",
                        ColumnMetadata.read(node, name()).keySet(),
                        State.OPEN));
            }
        }
    }

    /** The check is a subquery, which runs even if the table has no row. */
    private String create(String verb, Set<String> columns, State state) {
        String loading = name() + " is not ready, since Thaw has not loaded all of its rows. See `thaw status`.";
        return "%s %s AS (SELECT %s FROM %s FINAL%s)%s"
                .formatted(
                        verb,
                        ClickHouseSql.name(name()),
                        columns.stream().map(ClickHouseSql::quote).collect(joining(", ")),
                        ClickHouseSql.name(table.target()),
                        state == State.OPEN
                                ? ""
                                : " WHERE (SELECT throwIf(1, " + ClickHouseSql.literal(loading) + ")) = 0",
                        ColumnDdl.comment(COMMENT));
    }

    /** A view that is not Thaw's is left alone. */
    void release() {
        if (TableMetadata.read(server, name()).filter(ReadersView::isThaws).isPresent()) {
            server.executeOrAskOwner(releasedStatement());
        }
    }

    /**
     * For a released table, which may get other columns or another engine. {@code FINAL} would fail on a plain MergeTree, and the
     * setting does not.
     */
    String releasedStatement() {
        return "CREATE OR REPLACE VIEW %s AS SELECT * EXCEPT (_version, _deleted%s) FROM %s SETTINGS final = 1, asterisk_include_materialized_columns = 1"
                .formatted(
                        ClickHouseSql.name(name()), table.hasKey() ? "" : ", _row", ClickHouseSql.name(table.target()));
    }
}
