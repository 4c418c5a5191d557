package dev.thaw.clickhouse.schema;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The view that shows a target's rows as they are now, with the user's columns alone. */
public record CurrentView(TargetDdl ddl) {
    private static final String COMMENT = "The current rows, kept by Thaw";

    private TargetName name() {
        return ddl.table().target().currentView();
    }

    public boolean exists() {
        return TableMetadata.read(ddl.server(), name()).isPresent();
    }

    /** Whether something that is not Thaw's has its name. */
    public boolean isNameTaken() {
        return ddl
                .server()
                .rows("SELECT comment FROM system.tables WHERE " + ClickHouseSql.isTable("name", name()))
                .stream()
                .anyMatch(row -> !row.get(0).asText().equals(COMMENT));
    }

    /** Empty if the view is as it should be. A view keeps the types that it was made with, so those count too. */
    public Optional<String> statement() {
        Table table = ddl.table();
        Map<String, ColumnMetadata> shown = ColumnMetadata.read(ddl.server(), name());
        Map<String, String> wanted = new LinkedHashMap<>();
        table.valueColumns()
                .forEach(column ->
                        wanted.put(column.targetName(), column.targetType().name()));
        ddl.design().extracts().forEach(extract -> wanted.put(extract.name(), ddl.typeOf(extract)));
        // Columns that were extracted earlier stay for as long as the table has them.
        ColumnMetadata.read(ddl.server(), table.target()).values().stream()
                .filter(column ->
                        shown.containsKey(column.name()) && column.defaultKind().equals("MATERIALIZED"))
                .forEach(column -> wanted.putIfAbsent(column.name(), column.type()));
        if (shown.values().stream()
                .map(column -> Map.entry(column.name(), column.type()))
                .toList()
                .equals(List.copyOf(wanted.entrySet()))) {
            return Optional.empty();
        }
        // A view that the user may not see looks like none, and must not be replaced.
        return Optional.of("%s %s AS (SELECT %s FROM %s FINAL)%s"
                .formatted(
                        exists() ? "CREATE OR REPLACE VIEW" : "CREATE VIEW IF NOT EXISTS",
                        ClickHouseSql.name(name()),
                        wanted.keySet().stream().map(ClickHouseSql::quote).collect(joining(", ")),
                        ClickHouseSql.name(table.target()),
                        ColumnDdl.comment(COMMENT)));
    }
}
