package dev.thaw.queries.advise;

import static dev.thaw.clickhouse.ClickHouseSql.literal;
import static java.util.stream.Collectors.joining;

import com.clickhouse.client.api.insert.InsertSettings;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.core.ThawException;
import dev.thaw.json.Json;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.type.Values;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** A sample in ClickHouse, and a copy of it that is sorted by one key at a time. Closing drops both. */
final class ScratchTables implements AutoCloseable {
    private static final int BATCH_BYTES = 16 << 20;

    private final ClickHouse server;
    private final List<Column> columns;
    private final int granularity;
    private final String sample;
    private final TargetName sortedName;
    private final String sorted;

    /** A granule's least and greatest value, as ranks among those of all granules. */
    record Range(int low, int high) {}

    /** @param granularity the rows in a granule */
    ScratchTables(ClickHouse server, String database, List<Column> columns, int granularity) {
        String prefix = "thaw_advise_" + UUID.randomUUID().toString().substring(0, 8);
        this.server = server;
        this.columns = columns;
        this.granularity = granularity;
        this.sample = ClickHouseSql.name(new TargetName(database, prefix + "_sample"));
        this.sortedName = new TargetName(database, prefix + "_sorted");
        this.sorted = ClickHouseSql.name(sortedName);
    }

    /** Returns the number of rows. */
    long load(Cursor<Row> rows) {
        create(sample, List.of());
        RowBinaryWriter batch = new RowBinaryWriter();
        rows.drain(row -> {
            for (int i = 0; i < columns.size(); i++) {
                batch.value(columns.get(i), row.get(i));
            }
            if (batch.size() > BATCH_BYTES) {
                insert(batch);
            }
        });
        insert(batch);
        return server.one("SELECT count() FROM " + sample).asLong();
    }

    private void insert(RowBinaryWriter batch) {
        stopIfInterrupted();
        server.insert(sample, new InsertSettings().serverSetting("async_insert", "0"), batch);
        batch.clear();
    }

    /** Makes the copy anew, in one part. The methods below measure it. */
    void sortBy(List<Column> key) {
        stopIfInterrupted();
        drop(sorted);
        create(sorted, key);
        server.execute("INSERT INTO " + sorted + " SELECT * FROM " + sample + " SETTINGS max_threads = 1");
        server.execute("OPTIMIZE TABLE " + sorted + " FINAL");
    }

    private void create(String name, List<Column> key) {
        server.execute("CREATE TABLE %s (%s) ENGINE = MergeTree ORDER BY tuple(%s) SETTINGS index_granularity = %s"
                .formatted(name, ClickHouseSql.structure(columns), ClickHouseSql.names(key), granularity));
    }

    long bytesOnDisk() {
        return server.one("SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND "
                        + ClickHouseSql.isTable("table", sortedName))
                .asLong();
    }

    /** How many granules the sorting key leaves to be read. With no condition, all. */
    long granules(List<Condition<Object>> filter) {
        return server.rows("EXPLAIN ESTIMATE SELECT * FROM " + sorted + where(filter)).stream()
                .mapToLong(estimate -> estimate.get(4).asLong())
                .sum();
    }

    /** Uncompressed, by a query that wants every column of the rows that it finds. */
    long bytesRead(List<Condition<Object>> filter) {
        String sql = "SELECT max(ignore(*)) FROM " + sorted + where(filter);
        try {
            List<String> answer = server.lines(sql + " SETTINGS use_query_cache = 0 FORMAT JSONCompact")
                    .toList();
            return Json.MAPPER
                    .readTree(String.join("\n", answer))
                    .requiredAt("/statistics/bytes_read")
                    .asLong();
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The last granule may take in the rows that are left over. */
    List<Range> ranges(Column column) {
        String sql = """
                SELECT min(place), max(place)
                FROM (
                    SELECT granule, dense_rank() OVER (ORDER BY bound) AS place
                    FROM (
                        SELECT (_part, least(intDiv(_part_offset, %1$s), %4$s)) AS granule, arrayJoin([min(%2$s), max(%2$s)]) AS bound
                        FROM %3$s GROUP BY granule))
                GROUP BY granule""".formatted(granularity, ClickHouseSql.name(column), sorted, granules(List.of()) - 1);
        return server.rows(sql).stream()
                .map(row -> new Range(row.get(0).asInt(), row.get(1).asInt()))
                .toList();
    }

    private static String where(List<Condition<Object>> filter) {
        return filter.isEmpty() ? "" : filter.stream().map(ScratchTables::sql).collect(joining(" AND ", " WHERE ", ""));
    }

    private static String sql(Condition<Object> condition) {
        String name = ClickHouseSql.name(condition.column());
        String subject = switch (condition.part()) {
            case VALUE -> name;
            case DAY -> "toDate32(" + name + ")";
            case MONTH -> "toStartOfMonth(" + name + ")";
            case QUARTER -> "toStartOfQuarter(" + name + ")";
            case YEAR -> "toStartOfYear(" + name + ")";
            case YEAR_NUMBER -> "toYear(" + name + ")";
        };
        List<String> constants =
                condition.constants().stream().map(ScratchTables::constant).toList();
        return subject
                + switch (condition.operator()) {
                    case IN -> " IN (" + String.join(", ", constants) + ")";
                    case BETWEEN -> " BETWEEN " + String.join(" AND ", constants);
                    case LESS -> " < " + constants.get(0);
                    case AT_MOST -> " <= " + constants.get(0);
                    case GREATER -> " > " + constants.get(0);
                    case AT_LEAST -> " >= " + constants.get(0);
                    case LIKE -> " LIKE " + constants.get(0);
                };
    }

    /** ClickHouse reads a string as the type of what it is compared with. Microseconds reach every year. */
    private static String constant(Object value) {
        if (value instanceof Instant instant) {
            return "fromUnixTimestamp64Micro(toInt64(" + Values.toTicks(instant, 6) + "), 'UTC')";
        }
        return value instanceof Long || value instanceof Boolean ? value.toString() : literal(Values.text(value));
    }

    /** Neither warehouse's client notices a Ctrl-C. */
    private static void stopIfInterrupted() {
        if (Thread.interrupted()) {
            throw ThawException.interrupted(new InterruptedException());
        }
    }

    private void drop(String name) {
        server.execute("DROP TABLE IF EXISTS " + name + " SYNC");
    }

    @Override
    public void close() {
        // A Ctrl-C interrupts the measuring, and must not cut this short too.
        Thread.interrupted();
        drop(sorted);
        drop(sample);
    }
}
