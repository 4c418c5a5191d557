package dev.thaw.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.clickhouse.schema.TargetDdl;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetDesign;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** What ClickHouse reads of a table that is sorted by its key alone, if the keys grow with the time and if they are random. */
final class KeyOrderBenchmark {
    private static final long START = 1_700_000_040;
    private static final int NEW_ROWS = 60;

    private KeyOrderBenchmark() {}

    static Map<String, Object> run(Rig rig, long rows) {
        return new TreeMap<>(Map.of(
                "growingKeys", measure(rig, "growing", "number", rows),
                "randomKeys", measure(rig, "random", "toInt64(cityHash64(number))", rows)));
    }

    /** The table has a row for each second. */
    private static Map<String, Object> measure(Rig rig, String name, String key, long rows) {
        TableConfig config = TableConfig.of(
                        SourceName.parse("D.S.T"),
                        new TargetName("default", name),
                        Writers.SNOWFLAKE,
                        List.of("ID"),
                        Map.of())
                .sortedBy(List.of(), "SEEN");
        Table table = new Definition(
                        config,
                        List.of(
                                CatalogColumn.of("ID", "NUMBER(18,0)", false),
                                CatalogColumn.of("SEEN", "TIMESTAMP_NTZ(3)", true),
                                CatalogColumn.of("NOTE", "VARCHAR", true)))
                .draft();
        new TargetDdl(rig.clickhouse, table, TargetDesign.PLAIN).create().forEach(rig.clickhouse::execute);
        Checkpoint checkpoint = new Checkpoint(1, new SourceOffset(Instant.EPOCH, Positions.start(0), ""), 0);
        String insert = "INSERT INTO " + name + " (id, seen, note, _version) SELECT " + key + ", " + START
                + " + number, hex(sipHash128(number)), %s FROM numbers(%s, %s) SETTINGS insert_allow_materialized_columns = 1";
        rig.clickhouse.execute(insert.formatted(0, 0, rows));
        rig.clickhouse.execute("OPTIMIZE TABLE " + name + " FINAL");
        rig.clickhouse.execute(insert.formatted(checkpoint.version(0), rows, NEW_ROWS));

        long middle = START + rows / 2;
        Function<Long, Consumer<ClickHouse>> parityAt = second -> server -> Rig.require(
                !new TargetTable(server, table)
                        .fingerprints(
                                checkpoint, Slice.of(Minutes.around(List.of(second / 60))), new Grouping.ByTime(1))
                        .isEmpty(),
                "The minute has no row");
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("parityOfANewMinute", cost(rig, parityAt.apply(START + rows + NEW_ROWS - 1)));
        figures.put("parityOfAnOldMinute", cost(rig, parityAt.apply(middle)));
        figures.put(
                "filterOfOneDay",
                cost(
                        rig,
                        server -> server.execute("SELECT max(note) FROM %s FINAL WHERE seen >= %s AND seen < %s"
                                .formatted(name, middle, middle + 86_400))));
        return figures;
    }

    /** Of all the statements that the work sends. */
    private static Map<String, Long> cost(Rig rig, Consumer<ClickHouse> work) {
        String comment = UUID.randomUUID().toString();
        work.accept(rig.clickhouse.with(Map.of("log_comment", comment, "use_query_condition_cache", "0")));
        rig.clickhouse.execute("SYSTEM FLUSH LOGS");
        JsonNode cost = rig.clickhouse
                .rows("SELECT sum(read_bytes), sum(query_duration_ms) FROM system.query_log WHERE log_comment = '"
                        + comment + "'")
                .get(0);
        return new TreeMap<>(
                Map.of("bytesRead", cost.get(0).asLong(), "millis", cost.get(1).asLong()));
    }
}
