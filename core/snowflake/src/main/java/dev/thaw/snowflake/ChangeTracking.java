package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.list;
import static dev.thaw.snowflake.SnowflakeSql.name;
import static dev.thaw.snowflake.SnowflakeSql.timestamp;
import static dev.thaw.snowflake.SnowflakeSql.values;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.version.Positions;
import dev.thaw.snowflake.SourceHistory.Delta;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table's history through Time Travel and, where its types allow that, {@code CHANGES}. */
public final class ChangeTracking implements SourceHistory {
    /** Rows in the order of so many of their values compress better in ClickHouse than rows in no order. */
    private static final int ORDERED_VALUES = 4;

    private final Snowflake session;
    private final Table table;
    private final @Nullable SourceName positions;
    private final Catalog catalog;
    private boolean changesByItself;

    /** @param positions the table's {@link PositionTable}, unless it is only mirrored */
    public ChangeTracking(Snowflake session, Table table, @Nullable SourceName positions) {
        this.session = session;
        this.table = table;
        this.positions = positions;
        this.catalog = new Catalog(session, table.source());
    }

    @Override
    public Instant now() {
        return session.now();
    }

    @Override
    public SourceFacts facts() {
        SourceFacts facts = catalog.facts();
        changesByItself = !facts.hasChangeToken();
        return facts;
    }

    @Override
    public void requireAsDefined() {
        catalog.requireAsDefined(table);
    }

    @Override
    public ColumnIdentity identity() {
        return new ColumnIdentity(catalog, table);
    }

    @Override
    public String changeToken() {
        return changesByItself ? now().toString() : catalog.changeToken();
    }

    @Override
    public String positionsToken() {
        return positions == null ? "" : new Catalog(session, positions).changeToken();
    }

    @Override
    public Optional<Positions> positionsAt(Instant time) {
        return positions == null
                ? Optional.of(Positions.start(0))
                : PositionTable.read(session, SnowflakeSql.at(positions, time));
    }

    @Override
    public boolean reaches(Instant time) {
        try {
            session.list("SELECT 1 FROM " + SnowflakeSql.at(table.source(), time) + " LIMIT 0", row -> true);
            return true;
        } catch (SnowflakeException e) {
            if (e.isHistoryGone()) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public boolean listsChangesFrom(Instant time) {
        try {
            session.list(
                    "SELECT 1 FROM %1$s CHANGES(INFORMATION => DEFAULT) AT(%2$s) END(%2$s) LIMIT 0"
                            .formatted(name(table.source()), timestamp(time)),
                    row -> true);
            return true;
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            return false;
        }
    }

    @Override
    public Cursor<Delta> changes(Instant from, Instant to) {
        String sql = hasShapes() ? differences(from, to) : listedChanges(from, to);
        int action = table.columns().size() + 1;
        return reader().query(
                        sql,
                        row -> new Delta(
                                new Row(values(table.columns(), row)),
                                row.getString(action).equals("DELETE")));
    }

    /** Snowflake lists no changes of a table with a GEOGRAPHY or a GEOMETRY, and a skipped one may count too. */
    private boolean hasShapes() {
        Stream<ColumnType> types = table.skipped().isEmpty()
                ? table.sourceColumns().stream().map(Column::sourceType)
                : catalog.columns().stream().flatMap(column -> ColumnType.parse(column.type()).stream());
        return types.anyMatch(GeospatialType.class::isInstance);
    }

    private String listedChanges(Instant from, Instant to) {
        return """
                SELECT %s, METADATA$ACTION
                FROM %s CHANGES(INFORMATION => DEFAULT) AT(%s) END(%s)
                ORDER BY %s, METADATA$ACTION""".formatted(columns(), name(table.source()), timestamp(from), timestamp(to), order());
    }

    /**
     * The rows that the table has more or less often at one time than at the other. Each comes as often as it occurs at either
     * time, so equal ones have yet to cancel each other.
     */
    private String differences(Instant from, Instant to) {
        String both = "(SELECT %1$s, 'DELETE' AS THAW$ACTION FROM %2$s UNION ALL SELECT %1$s, 'INSERT' FROM %3$s)"
                .formatted(
                        list(table.sourceColumns(), SnowflakeSql::name),
                        SnowflakeSql.at(table.source(), from),
                        SnowflakeSql.at(table.source(), to));
        return """
                SELECT %1$s, THAW$ACTION FROM %2$s
                WHERE %3$s IN (SELECT %3$s FROM %2$s GROUP BY 1 HAVING SUM(IFF(THAW$ACTION = 'INSERT', 1, -1)) != 0)
                ORDER BY %4$s, THAW$ACTION""".formatted(columns(), both, SnowflakeSql.hash(table.comparedColumns()), order());
    }

    private Snowflake reader() {
        return SourceSession.toRead(session, table);
    }

    private String columns() {
        return list(table.columns(), SnowflakeSql::read);
    }

    /** Without a key the row's hash comes last, so that only equal rows tie. */
    private String order() {
        if (table.hasKey()) {
            return list(table.identityColumns(), SnowflakeSql::name);
        }
        Stream<Column> first = table.sourceColumns().stream()
                .filter(column -> column.sourceType().comparesAlike())
                .limit(ORDERED_VALUES);
        return Stream.concat(table.identityColumns().stream(), first)
                        .filter(column -> !column.sourceType().isDerived())
                        .distinct()
                        .map(column -> name(column) + ", ")
                        .collect(joining())
                + SnowflakeSql.hash(table.comparedColumns());
    }
}
