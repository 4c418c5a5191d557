package dev.thaw.bridge.snapshot;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.insert.InsertJournal;
import dev.thaw.clickhouse.insert.InsertRecovery;
import dev.thaw.clickhouse.insert.TargetInserts;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Claims a split of a table's snapshot, fences it, and inserts what is left of it.
 *
 * @param fence gives the writer of a split, and so fences any earlier worker on it
 */
public record SplitLoader(
        Table table, Topics topics, SplitQueue queue, IntFunction<FencedWriter> fence, Warehouses warehouses) {

    /** What splits are read from and written to. */
    public record Warehouses(Scans scans, Files files, TargetRows rows, TargetInserts inserts) {}

    /** The files of a stage, which ClickHouse reads by itself. */
    public interface Files {
        InsertRecovery.Rows file(SnapshotPlan plan, int split);

        /** See {@link TargetInserts#isOver}. */
        boolean isOver(InsertAttempt attempt);
    }

    /** Whether the insert of one of the plan's splits can no longer add a row. */
    public boolean isOver(SnapshotPlan plan, InsertAttempt attempt) {
        return plan.unload() != null
                ? warehouses.files.isOver(attempt)
                : warehouses.inserts.isOver(attempt.token(), attempt.deadline());
    }

    /**
     * Returns at once if no split is free. An instance that cannot read the result leaves the splits to those that can.
     *
     * @param unfit is told of each row that gets a dead letter
     */
    public void loadOne(Lease lease, Consumer<Row> unfit) {
        SnapshotPlan plan = queue.store().get(SnapshotPlan.ENTRY).orElse(null);
        if (plan == null || !plan.isOpen() || (plan.scan() != null && !warehouses.scans.isReadable(plan.scan()))) {
            return;
        }
        SplitQueue.Claimed claimed = queue.claim(plan).orElse(null);
        if (claimed == null) {
            return;
        }
        String problem = null;
        try (FencedWriter writer = fence.apply(claimed.split)) {
            // In this order, since the plan of a repeated scan comes with new progress for its splits.
            Split split = new Split(plan, claimed.split, queue.store(), writer, lease);
            if (queue.store()
                    .getSettled(SnapshotPlan.ENTRY)
                    .filter(plan::equals)
                    .isPresent()) {
                load(split, unfit);
            }
        } catch (RuntimeException e) {
            ThawException cause = Failures.explainInRole(e);
            problem = "Split " + (claimed.split + 1) + " of " + plan.splits() + " has failed, and is tried again. "
                    + cause.getMessage();
            if (claimed.release(problem)) {
                throw new ThawException(cause.kind(), problem, e);
            }
        } finally {
            if (problem == null) {
                claimed.release(null);
            }
        }
    }

    private void load(Split split, Consumer<Row> unfit) {
        if (split.progress().finished()) {
            return;
        }
        warehouses.rows.requireAsDefined();
        if (split.plan.scan() != null) {
            new PartLoad(this, split, unfit).run();
        } else {
            loadFile(split);
        }
    }

    /** ClickHouse leaves out the rows that do not fit, and the bridge has a repair find them. */
    private void loadFile(Split split) {
        long rows = requireNonNull(split.plan.unload()).files().get(split.index).rows();
        InsertRecovery.Rows file = warehouses.files.file(split.plan, split.index);
        InsertJournal journal =
                new InsertJournal(warehouses.inserts, attempt -> split.attempt(attempt.unrepeatable(), rows));
        List<ProducerRecord<byte[], byte[]>> letters = new ArrayList<>();
        if (split.progress().attempt() != null) {
            if (recover(split, journal, file, letters).isEmpty()) {
                return;
            }
        } else if (warehouses.rows.feedsViews()) {
            throw ThawException.refused(
                    table.target()
                            + " has got a materialized view, which the loading of files could leave wrong. Drop the view until the backfill has ended, or remove `stage` and restart.");
        } else {
            journal.send(journal.begin(0), file.all());
        }
        split.commit(rows, rows, 0, letters);
    }

    /** Finishes the split's attempt, and adds a dead letter if a view is left in doubt. Returns nothing if the lease ended first. */
    Optional<InsertRecovery.Recovered> recover(
            Split split,
            InsertJournal journal,
            InsertRecovery.Rows rows,
            List<ProducerRecord<byte[], byte[]>> letters) {
        InsertAttempt attempt = requireNonNull(split.progress().attempt());
        Optional<InsertRecovery.Recovered> recovered =
                new InsertRecovery(table, journal).finish(split.lease, attempt, rows);
        recovered
                .flatMap(InsertRecovery.Recovered::viewDoubt)
                .ifPresent(doubt -> letters.add(DeadLetter.ofView(topics, attempt, doubt)));
        return recovered;
    }
}
