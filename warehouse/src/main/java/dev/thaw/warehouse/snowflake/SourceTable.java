package dev.thaw.warehouse.snowflake;

import static dev.thaw.warehouse.snowflake.SnowflakeSql.list;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.Words;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Values;
import dev.thaw.warehouse.Cursor;
import dev.thaw.warehouse.Fingerprint;
import dev.thaw.warehouse.Grouping;
import dev.thaw.warehouse.Slice;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows in Snowflake, always as of a commit time. */
public final class SourceTable {
    private static final int MAX_LOOKUP_ROWS = 1_000;
    private static final int MAX_LOOKUP_CHARACTERS = 200_000;

    private final Snowflake session;
    private final Table table;
    private final String select;

    /** One side of a net change: an update is a deletion and an insertion. */
    public record Delta(Row row, boolean deleted) {}

    /** A key that is NULL, or that several rows have. */
    public record BadKey(String key, long rows, boolean isNull) {
        public static String describe(List<BadKey> keys) {
            return keys.stream()
                    .map(bad -> Words.excerpt(bad.key, 80) + " is in " + Words.count(bad.rows, "row"))
                    .collect(joining(", "));
        }
    }

    public SourceTable(Snowflake session, Table table) {
        this.session = session;
        this.table = table;
        this.select = "SELECT " + list(table.columns(), SnowflakeSql::read);
    }

    /** All rows in the order of their identities, less the first ones. One scan, however often it is resumed. */
    public Cursor<Row> snapshot(Instant time, long skip) {
        return session.query(
                "%s FROM %s ORDER BY %s LIMIT NULL OFFSET %s".formatted(select, at(time), identity(), skip), this::row);
    }

    /** The net changes after one time and up to another, with those of one identity next to each other. */
    public Cursor<Delta> changes(Instant from, Instant to) {
        String sql = """
                %s, METADATA$ACTION
                FROM %s CHANGES(INFORMATION => DEFAULT) AT(%s) END(%s)
                ORDER BY %s, METADATA$ACTION""".formatted(
                        select,
                        SnowflakeSql.name(table.source()),
                        SnowflakeSql.timestamp(from),
                        SnowflakeSql.timestamp(to),
                        identity());
        return session.query(
                sql,
                row -> new Delta(
                        row(row), row.getString(table.columns().size() + 1).equals("DELETE")));
    }

    public Cursor<Row> rows(Instant time, Slice slice) {
        return session.query(
                "%s FROM %s WHERE %s".formatted(select, at(time), SnowflakeSql.where(table, slice)), this::row);
    }

    /** The rows that have these identities. */
    public Map<Identity, Row> find(Instant time, Collection<Identity> identities) {
        Map<Identity, Row> found = new HashMap<>();
        List<String> texts = new ArrayList<>();
        int characters = 0;
        for (Iterator<Identity> rest = identities.iterator(); rest.hasNext(); ) {
            for (Object value : rest.next().values()) {
                texts.add(Values.text(requireNonNull(value)));
                characters += texts.get(texts.size() - 1).length();
            }
            if (!rest.hasNext()
                    || characters > MAX_LOOKUP_CHARACTERS
                    || texts.size() >= MAX_LOOKUP_ROWS * table.identity().size()) {
                session.query(lookup(time, texts.size() / table.identity().size()), texts, this::row)
                        .drain(row -> found.put(table.identityOf(row), row));
                texts.clear();
                characters = 0;
            }
        }
        return found;
    }

    private String lookup(Instant time, int rows) {
        List<Column> columns = table.identityColumns();
        return "%s FROM %s WHERE (%s) IN (SELECT %s FROM VALUES %s)"
                .formatted(
                        select,
                        at(time),
                        identity(),
                        list(
                                columns,
                                column -> SnowflakeSql.fromText(
                                        column.sourceType(), "column" + (columns.indexOf(column) + 1))),
                        String.join(", ", Collections.nCopies(rows, "(" + list(columns, column -> "?") + ")")));
    }

    public Map<Long, Fingerprint> fingerprints(Instant time, Slice slice, Grouping grouping) {
        String sql = "SELECT %s, COUNT(*), SUM(%s) FROM %s WHERE %s GROUP BY 1"
                .formatted(
                        SnowflakeSql.group(table, grouping),
                        SnowflakeSql.hash(table.columns()),
                        at(time),
                        SnowflakeSql.where(table, slice));
        Map<Long, Fingerprint> groups = new HashMap<>();
        try {
            session.query(
                            sql,
                            row -> Map.entry(
                                    row.getLong(1),
                                    new Fingerprint(
                                            row.getLong(2), row.getBigDecimal(3).longValue())))
                    .drain(group -> groups.put(group.getKey(), group.getValue()));
        } catch (SnowflakeException e) {
            throw e.asInconclusive();
        }
        return groups;
    }

    /** Snowflake does not enforce keys. Without a time, the table is read as it is now. */
    public List<BadKey> badKeys(@Nullable Instant time, int limit) {
        List<Column> key = table.keyColumns();
        String sql = Uniqueness.badKeysQuery(
                        table, SnowflakeSql::read, time == null ? SnowflakeSql.name(table.source()) : at(time))
                + " LIMIT " + limit;
        return session.query(sql, row -> {
                    List<@Nullable Object> values = SnowflakeValues.read(key, row);
                    return new BadKey(Table.keyText(values), row.getLong(key.size() + 1), values.contains(null));
                })
                .toList();
    }

    private String at(Instant time) {
        return SnowflakeSql.at(table.source(), time);
    }

    private String identity() {
        return list(table.identityColumns(), SnowflakeSql::name);
    }

    private Row row(ResultSet row) throws SQLException {
        return new Row(SnowflakeValues.read(table.columns(), row));
    }
}
