package dev.thaw.bridge;

import dev.thaw.bridge.snapshot.SnowflakeScans;
import dev.thaw.bridge.snapshot.SplitLoader;
import dev.thaw.bridge.snapshot.SplitQueue;
import dev.thaw.bridge.snapshot.StagedFiles;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.insert.TargetWriter;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Pool;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.runtime.role.Role;
import dev.thaw.snowflake.Snowflake;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;

/** Loads one free split of a table's snapshot. Each instance of the bridge runs several workers, whichever has the table. */
public final class SplitWorker implements Role {

    private static final long HEAP_PER_SPLIT = 400L << 20;

    private final Migration migration;
    private final Environment environment;
    private final Function<Table, Bridge.Settings> settingsOf;
    private final Pool<Snowflake> sessions;
    private final Pool<ClickHouse> servers;
    private final SnowflakeScans.Results results;

    /** A split holds large chunks of a result in memory, so a process loads only a few at a time. */
    private final Semaphore memory = new Semaphore(fitInMemory());

    /** The pools are the bridge's own. */
    SplitWorker(
            Migration migration,
            Environment environment,
            Function<Table, Bridge.Settings> settingsOf,
            Pool<Snowflake> sessions,
            Pool<ClickHouse> servers) {
        this.migration = migration;
        this.environment = environment;
        this.settingsOf = settingsOf;
        this.sessions = sessions;
        this.servers = servers;
        this.results = new SnowflakeScans.Results(migration.clock());
    }

    public static int perInstance() {
        return Math.min(fitInMemory(), Math.max(2, Runtime.getRuntime().availableProcessors()));
    }

    private static int fitInMemory() {
        return (int) Math.max(2, Runtime.getRuntime().maxMemory() / HEAP_PER_SPLIT);
    }

    /** Returns at once if no split is free. */
    @Override
    public void run(Lease lease, TableControl control) {
        Table table = control.table();
        SplitQueue queue = queue(table);
        if (!queue.store()
                .get(SnapshotPlan.ENTRY)
                .map(queue::free)
                .orElse(List.of())
                .isEmpty()) {
            sessions.use(snowflake ->
                    servers.use(clickhouse -> loadOne(loader(table, snowflake, clickhouse), lease, row -> {})));
        }
        lease.worked();
    }

    /** The same with a loader that is there already. */
    void loadOne(SplitLoader loader, Lease lease, Consumer<Row> unfit) {
        if (memory.tryAcquire()) {
            try {
                loader.loadOne(lease, unfit);
            } finally {
                memory.release();
            }
        }
    }

    SplitLoader loader(Table table, Snowflake snowflake, ClickHouse clickhouse) {
        return new SplitLoader(
                table,
                migration.topics(table),
                queue(table),
                split -> migration.fenceSplit(table, split),
                new SplitLoader.Warehouses(
                        new SnowflakeScans(snowflake, table, results),
                        new StagedFiles(clickhouse, table, environment),
                        new TargetTable(clickhouse, table),
                        new TargetWriter(clickhouse, table)));
    }

    private SplitQueue queue(Table table) {
        return new SplitQueue(
                migration.progress(table),
                settingsOf.apply(table).backfillRate(),
                migration.clock(),
                Waiting.daemon("claim on a split of " + table.target()),
                () -> UUID.randomUUID().toString());
    }
}
