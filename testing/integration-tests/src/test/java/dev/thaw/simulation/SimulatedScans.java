package dev.thaw.simulation;

import dev.thaw.bridge.snapshot.Scans;
import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.simulated.World;
import dev.thaw.snowflake.SourceRows;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The results that Snowflake keeps. Their rows are in no order, and now and then one is lost. */
final class SimulatedScans {

    private final World world;
    private final Map<String, List<Row>> results = new HashMap<>();

    SimulatedScans(World world) {
        this.world = world;
    }

    Scans of(SourceRows source, Table table) {
        return new Scans() {
            @Override
            public SnapshotPlan.Scan run(Instant time, long splitRows) {
                List<Row> rows = source.rows(time, Slice.of(Minutes.ALL)).toList();
                Collections.shuffle(rows, world.random);
                String id = "query " + world.random.nextLong();
                results.put(id, rows);
                List<Long> sizes = LongStream.iterate(rows.size(), left -> left > 0, left -> left - splitRows)
                        .mapToObj(left -> Math.min(left, splitRows))
                        .toList();
                return new SnapshotPlan.Scan(id, table.columns().size(), splitRows, sizes, "");
            }

            @Override
            public boolean isReadable(SnapshotPlan.Scan scan) {
                if (world.fails(60)) {
                    forget(scan);
                }
                return results.containsKey(scan.queryId());
            }

            @Override
            public Rows read(SnapshotPlan.Scan scan, int split) {
                List<Row> rows = results.get(scan.queryId());
                if (rows == null) {
                    throw ThawException.unavailable("The result is gone.");
                }
                return Rows.of(World.cursor(
                        rows.stream().skip(split * scan.splitRows()).limit(scan.splitRows())));
            }

            @Override
            public void forget(SnapshotPlan.Scan scan) {
                results.remove(scan.queryId());
            }
        };
    }
}
