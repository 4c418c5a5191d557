package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.source.Batches;
import dev.thaw.clickhouse.Bucket;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.StagedLoad;
import dev.thaw.clickhouse.TargetInserts;
import dev.thaw.clickhouse.TargetTable;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.progress.BacklogOutput;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SplitProgress;
import dev.thaw.protocol.progress.SplitProgress.Load;
import dev.thaw.snowflake.SourceHistory;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One split of a snapshot, in the hands of the worker that has fenced it. */
public final class Split {
    private final Migration migration;
    private final TableControl control;
    private final Lease lease;
    private final FencedWriter writer;
    private final SnapshotPlan plan;
    private final int index;
    private SplitProgress progress;

    private Split(
            Migration migration, TableControl control, Lease lease, FencedWriter writer, SnapshotPlan plan, int index) {
        this.migration = migration;
        this.control = control;
        this.lease = lease;
        this.writer = writer;
        this.plan = plan;
        this.index = index;
        this.progress = store().getSettled(SplitProgress.entry(index)).orElse(SplitProgress.NONE);
    }

    /** Fences the split that was claimed, and hands it to the work unless it is finished or its plan is closed. */
    public static void run(
            Migration migration, TableControl control, Lease lease, SplitClaim claim, Consumer<Split> work) {
        try (FencedWriter writer = migration.fenceSplit(control.table(), claim.split())) {
            migration
                    .progress(control.table())
                    .getSettled(SnapshotPlan.ENTRY)
                    .filter(plan -> plan.state() == SnapshotPlan.State.OPEN)
                    .map(plan -> new Split(migration, control, lease, writer, plan, claim.split()))
                    .filter(split -> !split.progress.finished())
                    .ifPresent(work);
        } catch (RuntimeException e) {
            if (claim.release(Failures.explainInRole(e).getMessage())) {
                throw e;
            }
            return;
        }
        claim.release(null);
    }

    SnapshotPlan.@Nullable Unload unload() {
        return plan.unload();
    }

    /** Sends a slice through the backlog. Its rows come in a fixed order, so a count says where to resume. */
    public void ship(SourceHistory history) {
        Table table = control.table();
        Checkpoint target = plan.target();
        ChunkWriter chunks = new ChunkWriter(
                migration.decoder(control),
                migration.topics(table),
                writer,
                rows -> RowIdType.ofSplitRow(index, progress.output().rows() + rows));
        history.requireAsDefined();
        history.identity().requireSameIfSkipping(target.offset());
        try (Cursor<Row> rows = history.snapshot(target.time(), plan.slices().get(index), progress.done())) {
            history.identity().requireSame(target.offset());
            while (!progress.finished() && lease.isActive()) {
                int size = Batches.visit(
                        table,
                        Batches.inserted(table, rows),
                        Integer.MAX_VALUE,
                        row -> chunks.add(new Write(
                                row.identity(), row.after(), target.version(table.partitionOf(row.identity())))));
                commit(new SplitProgress(
                        progress.done() + size, progress.output().plus(chunks.take()), null, size == 0));
            }
        }
    }

    /** Has ClickHouse read a file. After a doubt it lets the earlier statement end, and inserts only what is missing. */
    void load(ClickHouse server, Bucket bucket) {
        Table table = control.table();
        SnapshotPlan.Unload unload = requireNonNull(plan.unload());
        StagedFile file = unload.files().get(index);
        StagedLoad load = new StagedLoad(server, table, unload.columns(), bucket, file, index);
        Load earlier = progress.load();
        if (!lease.await(
                () -> earlier == null || StagedLoad.isOver(server, table, earlier.token(), earlier.deadline()))) {
            return;
        }
        TargetTable target = new TargetTable(server, table);
        target.requireAsDefined();
        if (earlier == null && target.feedsViews()) {
            throw ThawException.refused(
                    table.target()
                            + " has got a materialized view, which the loading of files could leave wrong. Drop the view until the backfill has ended, or remove `stage` and restart.");
        }

        long stored = earlier == null ? 0 : load.stored();
        Load next = new Load("thaw-" + UUID.randomUUID(), server.now().plus(TargetInserts.TO_ARRIVE));
        commit(new SplitProgress(0, BacklogOutput.NONE, next, false));
        if (stored == 0) {
            load.insertAll(plan.target().stagedVersion(), next.token(), next.deadline());
        } else {
            load.insertRest(plan.target().stagedVersion(), next.token(), next.deadline());
        }
        boolean doubt = stored > 0 && target.feedsViews();
        if (doubt) {
            writer.add(DeadLetter.ofView(
                    migration.topics(table),
                    "the file " + file.name(),
                    "A materialized view of " + table.target() + " may be off by up to "
                            + Formats.count(file.rows(), "row")
                            + ", since the loading of a file was cut short. Rebuild the views from the table."));
        }
        commit(new SplitProgress(file.rows(), new BacklogOutput(0, doubt ? 1 : 0, 0), null, true));
    }

    private void commit(SplitProgress next) {
        writer.commit(store().record(SplitProgress.entry(index), next));
        progress = next;
        lease.worked();
    }

    private ProgressStore store() {
        return migration.progress(control.table());
    }
}
