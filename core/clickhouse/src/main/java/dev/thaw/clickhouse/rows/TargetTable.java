package dev.thaw.clickhouse.rows;

import static dev.thaw.clickhouse.ClickHouseSql.coveredBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.clickhouse.schema.TargetChangedException;
import dev.thaw.clickhouse.schema.TargetSchema;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.StaleRows;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows in ClickHouse. */
public final class TargetTable implements TargetRows {
    private static final int MAX_LOOKUP_BYTES = 1 << 20;
    private static final int FEW_ROWS = 200_000;

    private final ClickHouse server;
    private final Replicas replicas;
    private final TargetSchema schema;
    private final Table table;
    private final String name;
    private final String columns;
    private final String select;

    public TargetTable(ClickHouse server, Table table) {
        this.server = server;
        this.replicas = new Replicas(server, table.target());
        this.schema = new TargetSchema(server, table);
        this.table = table;
        this.name = ClickHouseSql.name(table.target());
        this.columns = ClickHouseSql.names(table.columns()) + ", _version, _deleted";
        this.select = "SELECT " + columns + " FROM " + name;
    }

    @Override
    public Map<Long, Fingerprint> fingerprints(Checkpoint checkpoint, Slice slice, Grouping grouping) {
        return groups(
                grouping,
                "sum(" + ClickHouseSql.hash(table.comparedColumns()) + ")",
                slice,
                coveredBy(table, checkpoint));
    }

    @Override
    public Map<Long, Long> counts(Minutes minutes) {
        return groups(new Grouping.ByTime(1), "0", Slice.of(minutes), "TRUE").entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, group -> group.getValue().rows()));
    }

    @Override
    public SortedMap<Long, Long> estimate(Minutes minutes, Grouping.ByTime grouping) {
        String sql = "SELECT materialize(%s), count() FROM %s WHERE %s GROUP BY 1"
                .formatted(ClickHouseSql.group(table, grouping), name, ClickHouseSql.where(table, Slice.of(minutes)));
        SortedMap<Long, Long> groups = new TreeMap<>();
        replicas.binary(sql, row -> Map.entry(row.readLong(), row.readLong()))
                .drain(group -> groups.put(group.getKey(), group.getValue()));
        return groups;
    }

    private Map<Long, Fingerprint> groups(Grouping grouping, String hash, Slice slice, String condition) {
        String sql = "SELECT materialize(%s), count(), toUInt64(%s) FROM %s WHERE %s AND %s GROUP BY 1"
                .formatted(
                        ClickHouseSql.group(table, grouping),
                        hash,
                        current(slice.minutes()),
                        ClickHouseSql.where(table, slice),
                        condition);
        Map<Long, Fingerprint> groups = new HashMap<>();
        replicas.binary(sql, row -> Map.entry(row.readLong(), new Fingerprint(row.readLong(), row.readLong())))
                .drain(group -> groups.put(group.getKey(), group.getValue()));
        return groups;
    }

    @Override
    public Cursor<Write> rows(Checkpoint checkpoint, Slice slice) {
        return writes("SELECT %s FROM %s WHERE %s AND %s"
                .formatted(
                        columns,
                        current(slice.minutes()),
                        ClickHouseSql.where(table, slice),
                        coveredBy(table, checkpoint)));
    }

    /**
     * The current rows, or at least those in these minutes. If the table is sorted by a random key, {@code FINAL} reads all of it for a
     * few minutes. So a few rows are looked up by their keys, among the versions that are late enough to replace them.
     */
    private String current(Minutes minutes) {
        if (minutes.isAll() || !table.hasUnsortedTime() || table.sharding() != null) {
            return name + " FINAL";
        }
        String within = ClickHouseSql.where(table, Slice.of(minutes));
        JsonNode found = replicas.rows(
                        "SELECT count(), toString(min(_version)) FROM (SELECT _version FROM %s WHERE %s LIMIT %s)"
                                .formatted(name, within, FEW_ROWS))
                .get(0);
        if (found.get(0).asLong() == FEW_ROWS) {
            return name + " FINAL";
        }
        // Of equal versions the one that was inserted last counts, as under FINAL.
        return """
                (SELECT * FROM (
                    %1$s WHERE _version >= toUInt128('%2$s') AND (%3$s) IN (SELECT %3$s FROM %4$s WHERE %5$s)
                    ORDER BY _version DESC, _block_number DESC, _part_offset DESC LIMIT 1 BY %3$s)
                WHERE NOT _deleted)""".formatted(select, found.get(1).asText(), ClickHouseSql.names(table.identityColumns()), name, within);
    }

    @Override
    public Cursor<Write> writtenAfter(Checkpoint checkpoint) {
        return writes(
                select + " WHERE NOT (" + coveredBy(table, checkpoint) + ") ORDER BY toUInt16(_version), _version");
    }

    @Override
    public Map<Identity, Write> find(Collection<Identity> identities) {
        List<Column> lookup = ClickHouseSql.lookupColumns(table);
        Map<Identity, Write> found = new HashMap<>();
        RowBinaryWriter wanted = new RowBinaryWriter();
        Iterator<Identity> rest = identities.stream().filter(table::fits).iterator();
        while (rest.hasNext()) {
            Identity identity = table.hasKey() ? rest.next() : table.keyPartOf(rest.next());
            for (int i = 0; i < lookup.size(); i++) {
                wanted.value(lookup.get(i), identity.values().get(i));
            }
            if (!rest.hasNext() || wanted.size() > MAX_LOOKUP_BYTES) {
                collectLatest(lookup, wanted, found);
                wanted.clear();
            }
        }
        return found;
    }

    public long count() {
        return replicas.count(name + " FINAL");
    }

    /**
     * Whether a row has been replaced or deleted. A merge leaves no trace of an update but that there are fewer rows than were
     * inserted.
     *
     * @param inserted how many rows Thaw had inserted before this call, or fewer
     * @param live how far the live log had been read for those. Later records must not make up for the rows that are gone
     */
    public boolean hasSupersededRows(long inserted, Positions live) {
        String counted = IntStream.range(0, Math.max(1, table.partitions()))
                .mapToObj(partition -> "toUInt128('" + Version.live(partition, live.at(partition)) + "')")
                .collect(Collectors.joining(", ", "_version < [", "][toUInt16(_version) + 1]"));
        long stored = replicas.count(name);
        JsonNode current = replicas.rows(
                        "SELECT count(), countIf(_version != 0 AND (toUInt64(_version) < %s OR %s)) FROM %s FINAL"
                                .formatted(Version.live(0, 0).rank(), counted, name))
                .get(0);
        return current.get(0).asLong() < stored || current.get(1).asLong() < inserted;
    }

    @Override
    public boolean isEmpty() {
        return replicas.rows("SELECT 1 FROM " + name + " LIMIT 1").isEmpty();
    }

    @Override
    public boolean feedsViews() {
        return DependentViews.of(server, table).any();
    }

    @Override
    public Collection<Write> findKeysOf(Collection<Identity> identities) {
        RowBinaryWriter keys = new RowBinaryWriter();
        identities.forEach(identity -> keys.key(table, identity));
        Map<Identity, Write> found = new HashMap<>();
        collectLatest(table.keyColumns(), keys, found);
        return found.values();
    }

    private void collectLatest(List<Column> lookup, RowBinaryWriter wanted, Map<Identity, Write> found) {
        writes(select + " WHERE " + ClickHouseSql.isAmong(lookup, wanted))
                .drain(write ->
                        found.merge(write.identity(), write, (one, other) -> one.isNewerThan(other) ? one : other));
    }

    @Override
    public void movedKeys(@Nullable RowBinaryWriter among, Consumer<List<StaleRows.Latest>> visitor) {
        MovedKeys moved = new MovedKeys(replicas, table);
        if (among == null) {
            moved.all(visitor);
        } else {
            moved.among(among, visitor);
        }
    }

    @Override
    public void requireAsDefined() {
        Cluster.nodes(server, table)
                .forEach(node -> Cluster.requireOneCopy(node, table.local().target()));
        List<String> differences = schema.differences();
        if (!differences.isEmpty()) {
            throw new TargetChangedException(table, differences);
        }
    }

    private Cursor<Write> writes(String sql) {
        return replicas.binary(sql, row -> row.write(table));
    }
}
