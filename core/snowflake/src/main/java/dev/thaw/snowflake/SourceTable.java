package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.list;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.Formats;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.Values;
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
public record SourceTable(Snowflake session, Table table) implements SourceRows {
    private static final int MAX_LOOKUP_ROWS = 1_000;
    private static final int MAX_LOOKUP_CHARACTERS = 200_000;

    /** A key that is NULL, or that several rows have. */
    public record BadKey(String key, long rows, boolean isNull) {
        public static String describe(List<BadKey> keys) {
            return keys.stream()
                    .map(bad -> Formats.excerpt(bad.key, 80) + " is in " + Formats.count(bad.rows, "row"))
                    .collect(joining(", "));
        }
    }

    @Override
    public Cursor<Row> rows(Instant time, Slice slice) {
        return reader().query(
                        "%s FROM %s WHERE %s".formatted(select(), at(time), SnowflakeSql.where(table, slice)),
                        this::row);
    }

    @Override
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
                reader().query(lookup(time, texts.size() / table.identity().size()), texts, this::row)
                        .drain(row -> found.put(table.identityOf(row), row));
                texts.clear();
                characters = 0;
            }
        }
        return found;
    }

    @Override
    public Collection<Row> findKeysOf(Instant time, Collection<Identity> identities) {
        List<Identity> keys =
                identities.stream().map(table::keyPartOf).distinct().toList();
        return new SourceTable(session, table.byKeyAlone()).find(time, keys).values();
    }

    @Override
    public ColumnIdentity identity() {
        return new ColumnIdentity(new Catalog(session, table.source()), table);
    }

    private String lookup(Instant time, int rows) {
        List<Column> columns = table.identityColumns();
        String typed =
                list(columns, each -> SnowflakeSql.fromText(each.sourceType(), "column" + (columns.indexOf(each) + 1)));
        String binds = String.join(", ", Collections.nCopies(rows, "(" + list(columns, column -> "?") + ")"));
        return "%s FROM %s WHERE (%s) IN (SELECT %s FROM VALUES %s)"
                .formatted(select(), at(time), list(columns, SnowflakeSql::name), typed, binds);
    }

    @Override
    public Map<Long, Fingerprint> fingerprints(Instant time, Slice slice, Grouping grouping) {
        String sql = "SELECT %s, COUNT(*), SUM(%s) FROM %s WHERE %s GROUP BY 1"
                .formatted(
                        SnowflakeSql.group(table, grouping),
                        SnowflakeSql.hash(table.comparedColumns()),
                        at(time),
                        SnowflakeSql.where(table, slice));
        Map<Long, Fingerprint> groups = new HashMap<>();
        try {
            reader().query(sql, SourceTable::group).drain(group -> groups.put(group.getKey(), group.getValue()));
        } catch (SnowflakeException e) {
            throw e.asInconclusive();
        }
        return groups;
    }

    @Override
    public List<BadKey> badKeys(@Nullable Instant time, int limit) {
        if (!table.hasKey()) {
            return List.of();
        }
        List<Column> key = table.keyColumns();
        String sql = Uniqueness.badKeysQuery(
                        table, SnowflakeSql::read, time == null ? SnowflakeSql.name(table.source()) : at(time))
                + " LIMIT " + limit;
        return reader().list(sql, row -> {
            List<@Nullable Object> values = SnowflakeSql.values(key, row);
            return new BadKey(Table.keyText(values), row.getLong(key.size() + 1), values.contains(null));
        });
    }

    private Snowflake reader() {
        return SourceSession.toRead(session, table);
    }

    private String at(Instant time) {
        return SnowflakeSql.at(table.source(), time);
    }

    private String select() {
        return "SELECT " + list(table.columns(), SnowflakeSql::read);
    }

    private Row row(ResultSet row) throws SQLException {
        return new Row(SnowflakeSql.values(table.columns(), row));
    }

    private static Map.Entry<Long, Fingerprint> group(ResultSet row) throws SQLException {
        return Map.entry(
                row.getLong(1),
                new Fingerprint(row.getLong(2), row.getBigDecimal(3).longValue()));
    }
}
