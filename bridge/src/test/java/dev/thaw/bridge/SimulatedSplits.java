package dev.thaw.bridge;

import dev.thaw.bridge.snapshot.Scans;
import dev.thaw.bridge.snapshot.SplitLoader;
import dev.thaw.bridge.snapshot.SplitQueue;
import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.simulated.SimulatedClickHouse;
import dev.thaw.simulated.SimulatedSnowflake;
import dev.thaw.simulated.World;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The real loader of splits, with the results that Snowflake keeps in memory. Their rows are in no order, and a storm loses some. */
public final class SimulatedSplits {
    private final World world;
    private final SimulatedSnowflake snowflake;
    private final SimulatedClickHouse clickhouse;
    private final Map<String, List<Row>> results = new HashMap<>();
    private int scans;

    public SimulatedSplits(World world, SimulatedSnowflake snowflake, SimulatedClickHouse clickhouse) {
        this.world = world;
        this.snowflake = snowflake;
        this.clickhouse = clickhouse;
    }

    /** No claim is renewed, so a slow worker is taken over while it still works. */
    public SplitLoader loader(Migration migration, Table table, int rate) {
        return new SplitLoader(
                table,
                migration.topics(table),
                new SplitQueue(
                        migration.progress(table),
                        rate,
                        world,
                        renewal -> {},
                        () -> "worker " + world.random.nextInt()),
                split -> migration.fenceSplit(table, split),
                new SplitLoader.Warehouses(scansOf(table), null, clickhouse, clickhouse.insertsOf(table)));
    }

    /** How often the table was scanned. */
    int scans() {
        return scans;
    }

    void loseResults() {
        results.clear();
    }

    /** Like an instance, it can go on reading a result that it has opened. */
    private Scans scansOf(Table table) {
        Map<String, List<Row>> opened = new HashMap<>();
        return new Scans() {
            @Override
            public SnapshotPlan.Scan run(Instant time, long splitRows, SnapshotPlan.Pass pass) {
                List<Row> rows = snowflake
                        .session(table)
                        .rows(time, Slice.of(Minutes.ALL))
                        .toList();
                Collections.shuffle(rows, world.random);
                String id = "query " + ++scans;
                results.put(id, rows);
                List<Long> sizes = LongStream.iterate(rows.size(), left -> left > 0, left -> left - splitRows)
                        .mapToObj(left -> Math.min(left, splitRows))
                        .toList();
                return new SnapshotPlan.Scan(id, table.columns().size(), splitRows, sizes, "", pass);
            }

            @Override
            public boolean isReadable(SnapshotPlan.Scan scan) {
                if (world.fails(60)) {
                    results.remove(scan.queryId());
                    forget(scan);
                }
                return open(scan) != null;
            }

            @Override
            public Rows read(SnapshotPlan.Scan scan, int split) {
                List<Row> rows = open(scan);
                if (rows == null) {
                    throw ThawException.unavailable("The result is gone.");
                }
                return new Part(rows.stream()
                        .skip(split * scan.splitRows())
                        .limit(scan.splitRows())
                        .toList());
            }

            @Override
            public void forget(SnapshotPlan.Scan scan) {
                opened.remove(scan.queryId());
            }

            private List<Row> open(SnapshotPlan.Scan scan) {
                return opened.computeIfAbsent(scan.queryId(), results::get);
            }
        };
    }

    /** It has no fast path. */
    private static final class Part implements Scans.Rows {
        private final List<Row> rows;
        private int place = -1;

        Part(List<Row> rows) {
            this.rows = rows;
        }

        @Override
        public boolean next() {
            return ++place < rows.size();
        }

        @Override
        public Row row() {
            return rows.get(place);
        }

        @Override
        public boolean copyTo(RowBinaryWriter out) {
            return false;
        }

        @Override
        public void close() {}
    }
}
