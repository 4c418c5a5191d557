package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.insert.InsertJournal;
import dev.thaw.clickhouse.insert.TargetInserts;
import dev.thaw.liveness.Lease;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ClickHouseProgress.Attempt;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TruncationGuard;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Stores one batch at a time: it records the attempt with a fenced write, inserts, and then commits the progress.
 *
 * <p>A successor that finds an attempt has {@link BatchRecovery} finish it before anything else is inserted.
 */
final class BatchCommitter {
    private final Table table;
    private final FencedWriter writer;
    private final ProgressStore store;
    private final TruncationGuard guard;
    private final TargetInserts target;
    private final Lease lease;
    private final TargetWatcher watcher;
    private volatile ClickHouseProgress progress;

    BatchCommitter(
            Table table,
            FencedWriter writer,
            ProgressStore store,
            TruncationGuard guard,
            TargetInserts target,
            TargetWatcher watcher,
            Lease lease) {
        this.table = table;
        this.writer = writer;
        this.store = store;
        this.guard = guard;
        this.target = target;
        this.watcher = watcher;
        this.lease = lease;
        Optional<ClickHouseProgress> stored = store.getSettled(ProgressStore.CLICKHOUSE);
        this.progress = stored.orElse(ClickHouseProgress.start(table.partitions()));
        if (stored.isEmpty()) {
            save(progress);
        } else if (progress.swept() == null && progress.attempt() == null) {
            // A table that needs no sweep is swept as far as it is applied.
            commit(List.of(), 0, progress.applied(), null);
        }
    }

    ClickHouseProgress progress() {
        return progress;
    }

    boolean isWatchDue() {
        return watcher.isDue();
    }

    /** Call it only while no insert is under way or in doubt. */
    void watchTarget() {
        watcher.look(progress.rows());
    }

    /** @param read the last records that the batch's reader took */
    void deliver(Batch batch, SinkOffsets upTo, List<LastRecord> read, Sweeper.@Nullable Step sweep) {
        advanceGuard(read);
        byte[] chunk = sweep == null ? null : sweep.tombstones();
        String tombstones = chunk == null ? null : Base64.getEncoder().encodeToString(chunk);
        if (batch.rows().rows() > 0) {
            InsertJournal journal = journal(upTo, tombstones);
            int pieces = target.piecesFor(batch.rows().rows());
            InsertAttempt attempt = journal.begin(watcher.blocks());
            journal.send(
                    pieces == 1 ? attempt : attempt.unrepeatable(),
                    (token, deadline) -> target.insert(batch.rows(), pieces, token, deadline));
        }
        SinkOffsets swept = sweep == null || sweep.sweptTo() == null ? progress.swept() : sweep.sweptTo();
        commit(batch.deadLetters(), batch.rows().rows(), upTo, swept);
        if (sweep != null) {
            sweep.stored().complete(null);
        }
        if (watcher.isDue()) {
            watchTarget();
        }
    }

    /** It counts with the next commit. */
    void advanceGuard(List<LastRecord> read) {
        if (!read.isEmpty()) {
            writer.add(guard.advance(read));
        }
    }

    /** For the inserts of the batch that ends at this place. */
    InsertJournal journal(SinkOffsets upTo, @Nullable String tombstones) {
        return new InsertJournal(target, insert -> save(progress.attempting(new Attempt(upTo, insert, tombstones))));
    }

    void commit(
            List<ProducerRecord<byte[], byte[]>> letters, long rows, SinkOffsets upTo, @Nullable SinkOffsets swept) {
        letters.forEach(writer::add);
        save(progress.after(upTo, table.needsSweep() ? swept : upTo, rows, letters.size()));
        lease.worked();
    }

    private void save(ClickHouseProgress next) {
        writer.commit(store.record(ProgressStore.CLICKHOUSE, next));
        progress = next;
    }
}
