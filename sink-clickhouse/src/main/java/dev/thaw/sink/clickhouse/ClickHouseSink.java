package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.insert.TargetInserts;
import dev.thaw.clickhouse.insert.TargetWriter;
import dev.thaw.clickhouse.parts.PartInventory;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.clickhouse.schema.TargetChangedException;
import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Pool;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ClickHouseProgress.Attempt;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RebuildPause;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.progress.TruncationGuard;
import dev.thaw.runtime.config.Config;
import dev.thaw.runtime.role.Role;
import dev.thaw.runtime.role.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Stores each write of the live log and the backlog in ClickHouse once. */
public final class ClickHouseSink implements Role {
    private final Migration migration;
    private final Pool<ClickHouse> servers;
    private final Settings settings;
    private final Map<TargetName, AtomicReference<@Nullable PartInventory>> unsavedParts = new ConcurrentHashMap<>();

    /**
     * All but the last are as in the config.
     *
     * @param maxLag within which a change to the target must close the gate
     * @param batchRows how many rows make a batch full
     */
    public record Settings(Duration maxLag, Duration insertInterval, int insertThreads, int lanes, int batchRows) {
        public static Settings of(Config config) {
            return new Settings(
                    config.gate().maxLag(),
                    config.insertInterval(),
                    config.insertsAtOnce(),
                    config.lanesPerRole(),
                    400_000);
        }
    }

    public ClickHouseSink(Migration migration, Environment environment, Settings settings) {
        this.migration = migration;
        this.servers = ClickHouse.pool(environment, migration.name() + ":sink-clickhouse");
        this.settings = settings;
    }

    /** @param inserter runs one task at a time, in order */
    public record Threads(Executor inserter, Executor sweeper) {}

    @Override
    public void run(Lease lease, TableControl control) {
        Table table = control.table();
        ExecutorService inserter = Executors.newSingleThreadExecutor();
        try (FencedWriter writer = migration.fence(table, RoleName.SINK_CLICKHOUSE)) {
            if (!control.authority().fillsClickHouse()) {
                keepDeadLetters(lease, control, writer);
                return;
            }
            Threads threads = new Threads(inserter, Waiting.daemon("sweeper of " + table.target()));
            servers.use(server -> run(
                    lease,
                    control,
                    writer,
                    new TargetTable(server, table),

                    // A mirror's readers would see one piece of a batch before the others.
                    new TargetWriter(server, table, control.authority().hasProducers() ? settings.insertThreads : 1),
                    threads));
        } catch (TargetChangedException e) {
            if (!control.isReleased()) {
                throw control.authority().underWay() ? e : e.afterTheEnd();
            } else if (lease.await(() -> hasRecordsToStore(lease, table))) {
                throw e.afterTheRelease();
            }
        } finally {
            inserter.shutdown();
        }
    }

    @Override
    public void close() {
        servers.close();
    }

    /** The same over connections that are open already. */
    public void run(
            Lease lease,
            TableControl control,
            FencedWriter writer,
            TargetRows rows,
            TargetInserts inserts,
            Threads threads) {
        Table table = control.table();
        ProgressStore store = migration.progress(table);
        RebuildPause unpaused = new RebuildPause(migration, control, RoleName.SINK_CLICKHOUSE, lease);
        // A rebuild waits for an unfinished batch, so that is finished first.
        if (store.getSettled(ProgressStore.CLICKHOUSE)
                        .map(ClickHouseProgress::attempt)
                        .isEmpty()
                && !unpaused.admits()) {
            return;
        }
        rows.requireAsDefined();
        Supplier<Optional<SourceOffset>> first =
                () -> store.get(ProgressStore.BRIDGE).map(BridgeProgress::first);
        // The snapshot is loaded first. The sweep then finds each key's row from it, and the watcher sees only this
        // sink's inserts.
        if (!lease.await(() -> first.get().isPresent() && !awaitsSnapshot(lease, store))) {
            return;
        }
        Positions snapshot = first.get().orElseThrow().positions();
        TruncationGuard guard = new TruncationGuard(migration.broker(), store, RoleName.SINK_CLICKHOUSE);
        var unsaved = unsavedParts.computeIfAbsent(table.target(), target -> new AtomicReference<>());
        TargetWatcher watcher = new TargetWatcher(store, writer, inserts, unsaved, settings.maxLag, migration.clock());
        BatchCommitter committer = new BatchCommitter(table, writer, store, guard, inserts, watcher, lease);
        WindowCommitter windows = new WindowCommitter(committer, store, writer, inserts, lease);
        windows.recover();
        RecordDecoder decoder = decoder(control, snapshot);
        // The runs that can be under way at a time share the memory for batches.
        int runs = Math.min(
                migration.controlLog().tables(Duration.ofMinutes(1)).size(),
                Scheduler.Lanes.withSpares(settings.lanes).most());
        try (SinkReader reader = reader(control, committer.progress().applied())) {
            Attempt attempt = committer.progress().attempt();
            if (attempt != null && !new BatchRecovery(committer, reader, decoder, rows).finish(lease, attempt)) {
                return;
            } else if (attempt != null && !unpaused.admits()) {
                return;
            }
            try (Sweeper sweeper = table.needsSweep()
                    ? sweeper(unpaused, control, committer, snapshot, rows).start(threads.sweeper)
                    : null) {
                new InsertLoop(
                                reader,
                                new BatchBuilder(decoder, settings.batchRows, runs),
                                windows,
                                committer,
                                sweeper,
                                rows,
                                threads.inserter)
                        .run(
                                unpaused,
                                new InsertPace(
                                        settings.insertInterval,
                                        () -> lease.isContended() || store.isHurried(),
                                        migration.clock()),
                                migration.clock());
            }
        }
    }

    /** A released target is the user's to change. That is a problem only if a producer still writes to Thaw. */
    private boolean hasRecordsToStore(Lease lease, Table table) {
        lease.worked();
        Positions end = migration.survey(Duration.ofSeconds(1)).logEnd(table);
        return migration
                .progress(table)
                .get(ProgressStore.CLICKHOUSE)
                .filter(sink -> sink.applied().live().reached(end))
                .isEmpty();
    }

    private static boolean awaitsSnapshot(Lease lease, ProgressStore store) {
        boolean loading = store.get(SnapshotPlan.ENTRY)
                .filter(SnapshotPlan::occupiesTarget)
                .isPresent();
        if (loading) {
            lease.worked();
        }
        return loading;
    }

    /** After an abort, ClickHouse gets nothing more. The Snowflake sink still skips bad records, and they must not vanish. */
    private void keepDeadLetters(Lease lease, TableControl control, FencedWriter writer) {
        ProgressStore store = migration.progress(control.table());
        ClickHouseProgress progress = store.getSettled(ProgressStore.CLICKHOUSE)
                .orElse(ClickHouseProgress.start(control.table().partitions()));
        List<ProducerRecord<byte[], byte[]>> letters = new ArrayList<>();
        SinkReader.Visitor visitor = decoder(control, progress.applied().live()).into(write -> {}, letters::add);
        try (SinkReader reader = reader(control, progress.applied())) {
            while (lease.isActive()) {
                reader.poll(visitor);
                SinkOffsets read = reader.offsets();
                if (!read.equals(progress.applied())) {
                    letters.forEach(writer::add);
                    progress = progress.after(read, read, 0, letters.size());
                    writer.commit(store.record(ProgressStore.CLICKHOUSE, progress));
                    letters.clear();
                }
                lease.worked();
            }
        }
    }

    private Sweeper sweeper(
            Lease lease, TableControl control, BatchCommitter committer, Positions snapshot, TargetRows rows) {
        SinkReader reader = reader(control, committer.progress().applied());
        ProgressStore store = migration.progress(control.table());
        return new Sweeper(
                lease, store, committer::progress, reader, decoder(control, snapshot), rows, migration.clock());
    }

    private RecordDecoder decoder(TableControl control, Positions snapshot) {
        return new RecordDecoder(migration.topics(control.table()), migration.validator(control), snapshot);
    }

    private SinkReader reader(TableControl control, SinkOffsets from) {
        Table table = control.table();
        BacklogReader backlog = new BacklogReader(
                migration.broker().reader(),
                control.authority().underWay() ? migration.topics(table).backlog() : null,
                table,
                migration.progress(table));
        SinkReader reader = new SinkReader(
                migration.liveLog(table, from.live()), backlog, migration.rulings(), () -> judgedBySnowflake(table));
        reader.seek(from);
        return reader;
    }

    /** While Snowflake's constraints can refuse a record, the live log is read only as far as Snowflake has taken it. */
    private Optional<Positions> judgedBySnowflake(Table table) {
        if (!migration.controlLog().recent(table.target()).authority().obeysSnowflakeConstraints()) {
            return Optional.empty();
        }
        Optional<SnowflakeProgress> sink = migration.progress(table).get(ProgressStore.SNOWFLAKE);
        return sink.filter(SnowflakeProgress::constrained).map(SnowflakeProgress::applied);
    }
}
