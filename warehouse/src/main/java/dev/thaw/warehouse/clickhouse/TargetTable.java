package dev.thaw.warehouse.clickhouse;

import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.Cursor;
import dev.thaw.warehouse.Fingerprint;
import dev.thaw.warehouse.Grouping;
import dev.thaw.warehouse.Slice;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads a table's rows in ClickHouse. */
public final class TargetTable {
    private static final int MAX_LOOKUP_BYTES = 1 << 20;

    private final Replicas replicas;
    private final Table table;
    private final String name;
    private final String select;

    public TargetTable(ClickHouse server, Table table) {
        this.replicas = new Replicas(server, table.target());
        this.table = table;
        this.name = ClickHouseSql.name(table.target());
        this.select = "SELECT " + ClickHouseSql.names(table.columns()) + ", _version, _deleted FROM " + name;
    }

    /** Leaves out rows that were written after the checkpoint. */
    public Map<Long, Fingerprint> fingerprints(Checkpoint checkpoint, Slice slice, Grouping grouping) {
        return groups(
                grouping,
                "sum(" + ClickHouseSql.hash(table.columns()) + ")",
                slice,
                ClickHouseSql.coveredBy(table, checkpoint));
    }

    /** The rows in each of these minutes, whenever they were written. */
    public Map<Long, Long> counts(Minutes minutes) {
        return groups(new Grouping.ByTime(1), "0", Slice.of(minutes), "TRUE").entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, group -> group.getValue().rows()));
    }

    private Map<Long, Fingerprint> groups(Grouping grouping, String hash, Slice slice, String condition) {
        String sql = "SELECT materialize(%s), count(), toUInt64(%s) FROM %s FINAL WHERE %s AND %s GROUP BY 1"
                .formatted(
                        ClickHouseSql.group(table, grouping), hash, name, ClickHouseSql.where(table, slice), condition);
        Map<Long, Fingerprint> groups = new HashMap<>();
        replicas.read(server -> server.binary(
                        sql, row -> Map.entry(row.readLong(), new Fingerprint(row.readLong(), row.readLong()))))
                .drain(group -> groups.put(group.getKey(), group.getValue()));
        return groups;
    }

    /** The same rows as {@link #fingerprints} sums up. */
    public Cursor<Write> rows(Checkpoint checkpoint, Slice slice) {
        return writes(select + " FINAL WHERE " + ClickHouseSql.where(table, slice) + " AND "
                + ClickHouseSql.coveredBy(table, checkpoint));
    }

    /** Every version, tombstones too, that was written after the checkpoint, by partition and then in order. */
    public Cursor<Write> writtenAfter(Checkpoint checkpoint) {
        return writes(select + " WHERE NOT (" + ClickHouseSql.coveredBy(table, checkpoint)
                + ") ORDER BY toUInt16(_version), _version");
    }

    /** The latest version of each of these identities, tombstones too. */
    public Map<Identity, Write> find(Collection<Identity> identities) {
        List<Column> columns = table.identityColumns();
        Map<Identity, Write> found = new HashMap<>();
        RowBinaryWriter wanted = new RowBinaryWriter();
        for (Iterator<Identity> rest =
                        identities.stream().filter(table::fits).toList().iterator();
                rest.hasNext(); ) {
            Identity identity = rest.next();
            for (int i = 0; i < columns.size(); i++) {
                wanted.value(columns.get(i), identity.values().get(i));
            }
            if (!rest.hasNext() || wanted.size() > MAX_LOOKUP_BYTES) {
                collectLatest(columns, wanted, found);
                wanted.clear();
            }
        }
        return found;
    }

    public long count() {
        return replicas.read(server -> server.one("SELECT count() FROM " + name + " FINAL"))
                .asLong();
    }

    public boolean isEmpty() {
        return replicas.read(server -> server.rows("SELECT 1 FROM " + name + " LIMIT 1"))
                .isEmpty();
    }

    /** The latest version of each identity that the keys of these have had, tombstones too. */
    public Collection<Write> findKeysOf(Collection<Identity> identities) {
        RowBinaryWriter keys = new RowBinaryWriter();
        identities.forEach(identity -> keys.key(table, identity));
        Map<Identity, Write> found = new HashMap<>();
        collectLatest(table.keyColumns(), keys, found);
        return found.values();
    }

    private void collectLatest(List<Column> columns, RowBinaryWriter wanted, Map<Identity, Write> found) {
        writes(select + " WHERE " + ClickHouseSql.isAmong(columns, wanted))
                .drain(write ->
                        found.merge(write.identity(), write, (one, other) -> one.isNewerThan(other) ? one : other));
    }

    public String deleteStatement(Version version) {
        return "ALTER TABLE " + name + " DELETE WHERE _version = toUInt128('" + version + "')";
    }

    private Cursor<Write> writes(String sql) {
        return replicas.read(server -> server.binary(sql, row -> row.write(table)));
    }
}
