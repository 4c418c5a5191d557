package dev.thaw.clickhouse.schema;

import static dev.thaw.clickhouse.ClickHouseSql.literal;
import static dev.thaw.clickhouse.ClickHouseSql.name;
import static dev.thaw.clickhouse.ClickHouseSql.names;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetDesign;
import dev.thaw.model.table.TargetDesign.Extract;
import dev.thaw.model.table.TargetName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The statements that create a target table, empty or from a table of the user's. It runs none of them. */
public record TargetDdl(ClickHouse server, Table table, TargetDesign design) {
    /** In the names of the scratch tables in which large windows gather. */
    public static final String WINDOW_INFIX = "_thaw_window_";

    static final String DEDUPLICATION = "non_replicated_deduplication_window";
    static final String SETTINGS = DEDUPLICATION + " = 1000, fsync_after_insert = 1, fsync_part_directory = 1";

    public List<String> create() {
        String database = table.target().database();
        return databaseEngine().isEmpty()
                ? List.of("CREATE DATABASE IF NOT EXISTS " + ClickHouseSql.quote(database), create(table.target()))
                : List.of(create(table.target()));
    }

    private String create(TargetName name) {
        return create(name, ColumnDdl.VERSIONS, SETTINGS);
    }

    /** @param more the declarations after those of the definition's columns, with Thaw's own two among them */
    String create(TargetName name, List<String> more, String settings) {
        ColumnDdl columns = new ColumnDdl(table, design);
        List<String> parts = new ArrayList<>(
                table.valueColumns().stream().map(columns::declare).toList());
        design.extracts().forEach(extract -> parts.add(ColumnDdl.declare(extract, typeOf(extract))));
        if (!table.hasKey()) {
            parts.add(columns.declare(table.keyColumns().get(0)));
        }
        parts.addAll(more);
        table.timeColumn()
                .filter(time -> !time.equals(table.identityColumns().get(0)))
                .ifPresent(time -> parts.add("INDEX thaw_time " + name(time) + " TYPE minmax GRANULARITY 1"));
        if (table.hasUnsortedTime()) {
            parts.add("INDEX thaw_version _version TYPE minmax GRANULARITY 1");
        }
        if (table.identity().size() > table.key().size()) {
            parts.add("INDEX thaw_key (" + names(table.keyColumns()) + ") TYPE "
                    + (table.hasKey() ? "bloom_filter(0.001)" : "minmax") + " GRANULARITY 1");
        }
        boolean nullableKey = table.identityColumns().stream()
                .anyMatch(column -> column.targetType().nullable());
        // In a replicated database, a plain table would keep its rows where they were inserted.
        return """
                CREATE TABLE IF NOT EXISTS %s (
                    %s
                )
                ENGINE = %sReplacingMergeTree(_version, _deleted)%s
                ORDER BY (%s)
                SETTINGS %s%s%s""".formatted(
                        name(name),
                        String.join(",\n    ", parts),
                        databaseEngine().equals("Replicated") ? "Replicated" : "",
                        table.partitionBy() == null ? "" : "\nPARTITION BY (" + table.partitionBy() + ")",
                        names(table.identityColumns()),
                        settings,
                        nullableKey && !settings.contains("allow_nullable_key") ? ", allow_nullable_key = 1" : "",
                        ColumnDdl.comment(design.comment()));
    }

    private String databaseEngine() {
        return Cluster.databaseEngine(server, table.target().database());
    }

    /** It holds NULL, unless the target has the column already with just the config's type. Readers may depend on that. */
    String typeOf(Extract extract) {
        String written = spell(extract, extract.type());
        ColumnMetadata found =
                ColumnMetadata.read(server, table.local().target()).get(extract.name());
        return found != null && found.type().equals(written) ? written : spell(extract, holdingNull(written));
    }

    /** Without that, {@code JSONExtract} gives a zero for a value that is missing. An array, a map or a tuple has no NULL. */
    private static String holdingNull(String type) {
        String value = type.replaceFirst("^LowCardinality\\((.*)\\)$", "$1");
        return value.matches("(?s)(Nullable|Array|Map|Tuple|Variant|Dynamic|JSON).*")
                ? type
                : type.replace(value, "Nullable(" + value + ")");
    }

    /** In the server's own spelling, which also keeps the user's text out of the statement. */
    private String spell(Extract extract, String type) {
        try {
            return server.one("SELECT toTypeName(JSONExtract('', " + literal(type)
                            + ")) SETTINGS print_pretty_type_names = 0")
                    .asText();
        } catch (ThawException e) {
            e.rethrowUnless(ThawException.Kind.REFUSED);
            throw ThawException.misconfigured(table + ": `extract` gives " + extract.name()
                    + " a type that ClickHouse cannot take from JSON. " + e.getMessage());
        }
    }

    /** The name under which {@link #adopt} keeps the user's table. */
    public TargetName keptName() {
        return TableMetadata.freeName(server, table.target(), "_before_thaw");
    }

    /** Copies the user's table into one of the right shape, and swaps the two. The copy's rows have version 0, and new row ids. */
    public List<String> adopt() {
        TargetName copy = table.target().sibling(table.target().table() + "_thaw_unfinished_copy");
        Map<String, ColumnMetadata> old = ColumnMetadata.read(server, table.target());
        List<Column> shared = table.valueColumns().stream()
                .filter(column -> old.containsKey(column.targetName()))
                .toList();
        List<Column> needed = table.identityColumns().stream()
                .filter(table.valueColumns()::contains)
                .toList();
        if (shared.isEmpty() || !shared.containsAll(needed)) {
            throw ThawException.misconfigured(table.target() + " cannot be adopted, since it lacks one of the columns "
                    + names(needed.isEmpty() ? table.valueColumns() : needed)
                    + ". Give their names in it under `columns`.");
        }
        String values = shared.stream()
                .map(column -> converted(
                        column, requireNonNull(old.get(column.targetName())).type()))
                .collect(joining(", "));
        String from = name(table.target());
        boolean replacing = TableMetadata.read(server, table.target())
                .orElseThrow()
                .engine()
                .contains("Replacing");
        TargetName kept = keptName();
        // Cloud renames one table to a statement. In this order, the user's rows are never under the name that is
        // dropped.
        return List.of(
                "DROP TABLE IF EXISTS " + name(copy),
                create(copy),
                "INSERT INTO %s (%s)\nSELECT %s\nFROM %s%s\nSETTINGS precise_float_parsing = 1, max_partitions_per_insert_block = 0"
                        .formatted(name(copy), names(shared), values, from, replacing ? " FINAL" : ""),
                "RENAME TABLE " + name(copy) + " TO " + name(kept),
                "EXCHANGE TABLES " + from + " AND " + name(kept));
    }

    /** A Float32 goes through its shortest text, so that 11.8 becomes 11.8 again and not 11.800000190734863. */
    private static String converted(Column column, String oldType) {
        return oldType.contains("Float32") && !oldType.startsWith("Array")
                ? "toFloat64(toString(" + name(column) + "))"
                : name(column);
    }
}
