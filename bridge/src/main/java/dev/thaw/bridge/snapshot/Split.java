package dev.thaw.bridge.snapshot;

import dev.thaw.liveness.Lease;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.progress.BacklogOutput;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SplitProgress;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** One split of a snapshot and its stored progress, in the hands of the worker that has fenced it. */
final class Split {

    final SnapshotPlan plan;
    final int index;
    final Lease lease;
    private final ProgressStore store;
    private final FencedWriter writer;
    private SplitProgress progress;

    Split(SnapshotPlan plan, int index, ProgressStore store, FencedWriter writer, Lease lease) {
        this.plan = plan;
        this.index = index;
        this.store = store;
        this.writer = writer;
        this.lease = lease;
        this.progress = store.getSettled(SplitProgress.entry(index)).orElse(SplitProgress.NONE);
    }

    SplitProgress progress() {
        return progress;
    }

    /** Stores an attempt at the rows up to {@code end}. */
    void attempt(InsertAttempt attempt, long end) {
        save(progress.attempting(attempt, end));
    }

    /**
     * Stores that the rows up to {@code end} are done, together with their dead letters.
     *
     * @param total how many rows the split has
     * @param carried how many more Thaw has inserted itself
     */
    void commit(long end, long total, long carried, List<ProducerRecord<byte[], byte[]>> letters) {
        letters.forEach(writer::add);
        save(progress.after(end, total, new BacklogOutput(carried, letters.size(), 0)));
        lease.worked();
    }

    private void save(SplitProgress next) {
        writer.commit(store.record(SplitProgress.entry(index), next));
        progress = next;
    }
}
