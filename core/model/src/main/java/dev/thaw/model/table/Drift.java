package dev.thaw.model.table;

import dev.thaw.model.type.ColumnType;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** How Snowflake's columns differ from a table's definition today. Their order does not count, nor do skipped ones. */
public record Drift(Table table, List<CatalogColumn> catalog) {
    /** The first difference, as a clause. */
    public Optional<String> change() {
        return obstacleToWrites()
                .or(() -> added().stream().findFirst().map(column -> "column " + column.name() + " is new"))
                .or(() -> table.sourceColumns().stream()
                        .flatMap(column ->
                                change(
                                        column,
                                        merge(column, found(column).orElseThrow())
                                                .orElseThrow())
                                        .stream())
                        .findFirst());
    }

    /** The first difference under which a row that fits the definition may not fit the table. */
    public Optional<String> obstacleToWrites() {
        return table.sourceColumns().stream()
                .flatMap(column -> found(column)
                        .map(found ->
                                merge(column, found).isPresent() ? Optional.<String>empty() : change(column, found))
                        .orElse(Optional.of("column " + column.sourceName() + " was dropped or renamed"))
                        .stream())
                .findFirst();
    }

    List<CatalogColumn> added() {
        Set<String> known = new HashSet<>(table.skipped());
        table.sourceColumns().forEach(column -> known.add(column.sourceName()));
        return catalog.stream().filter(column -> !known.contains(column.name())).toList();
    }

    Optional<CatalogColumn> found(Column column) {
        return catalog.stream()
                .filter(found -> found.name().equals(column.sourceName()))
                .findAny();
    }

    /**
     * The column as the next definition is to have it, unless stored values may not fit that. Nobody writes a mirrored table through
     * Thaw, so there a column that became narrower stays as it was.
     */
    Optional<CatalogColumn> merge(Column defined, CatalogColumn found) {
        boolean mirrored = table.writers() == Writers.SNOWFLAKE;
        ColumnType old = defined.sourceType();
        return ColumnType.parse(found.type())
                .filter(type -> mirrored
                        ? type.covers(old) || old.covers(type)
                        : type.covers(old) && (found.nullable() || !defined.nullable()))
                .map(type -> new CatalogColumn(
                        found.name(),
                        type.covers(old) ? found.type() : old.toString(),
                        found.nullable() || defined.nullable(),
                        found.primaryKey(),
                        found.byDefault(),
                        found.comment()));
    }

    static Optional<String> change(Column defined, CatalogColumn found) {
        if (!ColumnType.parse(found.type()).equals(Optional.of(defined.sourceType()))) {
            return Optional.of("column " + found.name() + " went from " + defined.sourceType() + " to " + found.type());
        }
        return found.nullable() == defined.nullable()
                ? Optional.empty()
                : Optional.of("column " + found.name() + (found.nullable() ? " lost" : " gained") + " NOT NULL");
    }
}
