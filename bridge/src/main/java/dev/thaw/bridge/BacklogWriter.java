package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.liveness.Lease;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.deadletter.HeldLog;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.progress.BacklogOutput;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SplitProgress;
import dev.thaw.protocol.wire.ChangeDecoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** The bridge's output: chunks, dead letters and progress, committed together. */
final class BacklogWriter {
    private static final int MAX_REMEMBERED = 100_000;

    private final Table table;
    private final Topics topics;
    private final ProgressStore store;
    private final HeldLog heldLog;
    private final Lease lease;
    private final FencedWriter writer;
    private final ChunkWriter chunks;
    private final Set<Object> unfit = new HashSet<>();
    private BridgeProgress committed;

    private @Nullable Future<RecordMetadata> hold;
    private BacklogOutput output;

    BacklogWriter(
            ChangeDecoder format,
            Topics topics,
            FencedWriter writer,
            ProgressStore store,
            HeldLog heldLog,
            Lease lease) {
        this.table = format.table();
        this.topics = topics;
        this.store = store;
        this.heldLog = heldLog;
        this.lease = lease;
        this.writer = writer;
        this.committed = store.getSettled(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
        this.output = committed.output();
        this.chunks = new ChunkWriter(format, topics, writer, rows -> RowIdType.ofBridgedRow(output.rows() + rows));
    }

    /** Waits until ClickHouse can be compared at the checkpoint. Returns how far it is, or nothing if the lease ended. */
    Optional<SinkOffsets> awaitClickHouse(Checkpoint checkpoint) {
        return store.awaitClickHouse(lease, checkpoint);
    }

    Table table() {
        return table;
    }

    BridgeProgress progress() {
        return committed;
    }

    /** What the bridge has held so far, and what the operator has done with it. */
    Holds holds(TableControl control) {
        return heldLog.holds(control, committed);
    }

    /** A row that ClickHouse cannot hold exactly is dead-lettered. */
    void add(Write write) {
        Row row = write.row();
        if (!chunks.add(write) && row != null) {
            rememberUnfit(row);
        }
    }

    void rememberUnfit(Row row) {
        if (unfit.size() < MAX_REMEMBERED) {
            unfit.add(RowDigest.digest(table, row));
        }
    }

    void doubtViews(InsertAttempt attempt, String reason) {
        writer.add(DeadLetter.ofView(topics, attempt, reason));
        output = output.plus(new BacklogOutput(0, 1, 0));
    }

    /** Moves the last checkpoint on to a time up to which nothing has changed. Time Travel may no longer reach its own. */
    void standUntil(Checkpoint later) {
        writer.add(new ParityEvent.Unchanged(later).toRecord(topics));
        commit(committed.at(later));
    }

    /**
     * Takes all that the splits of the snapshot have shipped so far as the bridge's own, from the next commit on.
     *
     * @return the snapshot's window, as far as they are
     */
    Window adopt(List<SplitProgress> splits) {
        output = splits.stream().map(SplitProgress::output).reduce(BacklogOutput.NONE, BacklogOutput::plus);
        return requireNonNull(committed.window())
                .doneTo(splits.stream().mapToLong(SplitProgress::done).sum());
    }

    /** Stores the plan with the next commit. */
    void add(SnapshotPlan plan) {
        writer.add(store.record(SnapshotPlan.ENTRY, plan));
    }

    /** Gives the splits of a repeated scan a new start with the next commit. They count the rows anew, and keep the count of dead letters. */
    void restart(SnapshotPlan plan) {
        for (int split = 0; split < plan.splits(); split++) {
            BacklogOutput kept = new BacklogOutput(0, split == 0 ? output.deadLetters() : 0, 0);
            writer.add(store.record(SplitProgress.entry(split), new SplitProgress(0, kept, null, 0, false)));
            writer.add(store.record(SplitProgress.holder(split), SplitProgress.Holder.NOBODY));
        }
    }

    /** Stores the plan at once, with how far it is. */
    void commit(SnapshotPlan plan, @Nullable Window window) {
        add(plan);
        commit(plan.target(), window, null);
    }

    /** Whether the row has had a dead letter lately. Each comparison finds it again. */
    boolean isKnownUnfit(Write write) {
        return write.row() != null && !unfit.isEmpty() && unfit.contains(RowDigest.digest(table, write.row()));
    }

    void forgetUnfit() {
        unfit.clear();
    }

    /** At most once for a checkpoint, just before it is complete. */
    void hold(HoldBuilder.Built held) {
        hold = writer.send(DeadLetter.of(topics, held.hold(), held.origin(), held.rows()));
        output = output.plus(new BacklogOutput(0, 1, 0));
    }

    /** Takes a checkpoint number that no row has carried. It is committed before any row does. */
    Checkpoint issue(SourceOffset offset) {
        return new Checkpoint(committed.issued() + 1, offset, committed.backlogEnd());
    }

    /** Commits what was added, as part of a checkpoint that is not whole yet. */
    void commit(Checkpoint target, @Nullable Window window, @Nullable String notice) {
        BridgeProgress old = committed;
        output = output.plus(chunks.take());
        commit(new BridgeProgress(
                requireNonNullElse(old.first(), target.offset()),
                old.checkpoint(),
                window,
                target.number(),
                output.end(),
                old.backfillEnd(),
                output.rows(),
                output.deadLetters(),
                old.repaired(),
                old.foreignWrites(),
                old.held(),
                abandonedBefore(target),
                notice));
    }

    /** Commits what was added, and announces the checkpoint to the monitor. */
    void complete(Checkpoint target, Minutes touched, ForeignWrites foreign) {
        complete(target, touched, foreign, committed.repaired());
    }

    /** @param repaired the last repair request that this checkpoint meets */
    void complete(Checkpoint target, Minutes touched, ForeignWrites foreign, long repaired) {
        BridgeProgress old = committed;
        if (old.backfillEnd() == null && table.needsSweep()) {
            // The sweep must not pass the backfill's last chunk before it can know that it was the last.
            chunks.sendChunk();
        }
        output = output.plus(chunks.take());
        Checkpoint checkpoint = target.endingAt(output.end());
        Instant since = requireNonNullElse(old.checkpoint(), checkpoint).time();
        writer.add(new ParityEvent.Touched(checkpoint, touched, since).toRecord(topics));
        commit(new BridgeProgress(
                requireNonNullElse(old.first(), target.offset()),
                checkpoint,
                null,
                target.number(),
                checkpoint.backlogEnd(),
                requireNonNullElse(old.backfillEnd(), checkpoint.backlogEnd()),
                output.rows(),
                output.deadLetters(),
                repaired,
                old.foreignWrites().plus(foreign),
                heldOffsets(),
                abandonedBefore(target),
                null));
    }

    /** A checkpoint with a new number is shipped from its start, so it builds on no chunk that waits. */
    private List<BridgeProgress.Offsets> abandonedBefore(Checkpoint target) {
        List<BridgeProgress.Offsets> abandoned = new ArrayList<>(committed.abandoned());
        if (target.number() != committed.issued() && hasWaitingChunks()) {
            abandoned.add(new BridgeProgress.Offsets(committed.storableEnd(table), committed.backlogEnd()));
        }
        if (!abandoned.isEmpty()) {
            store.get(ProgressStore.CLICKHOUSE)
                    .map(sink -> sink.applied().backlog())
                    .ifPresent(passed -> abandoned.removeIf(offsets -> offsets.end() <= passed));
        }
        return abandoned;
    }

    private boolean hasWaitingChunks() {
        return committed.storableEnd(table) < committed.backlogEnd();
    }

    /** Has a window whose chunks still wait shipped again from its start. */
    void restartWindow() {
        Window window = committed.window();
        if (window != null && hasWaitingChunks()) {
            Checkpoint again = issue(window.target().offset());
            commit(again, new Window(again, 0, window.total(), window.afterCutover(), window.startedAt()), null);
        }
    }

    private BridgeProgress.@Nullable Offsets heldOffsets() {
        BridgeProgress.Offsets before = committed.held();
        if (hold == null) {
            return before;
        }
        long offset = Waiting.result(hold).offset();
        return new BridgeProgress.Offsets(before == null ? offset : before.first(), offset + 1);
    }

    private void commit(BridgeProgress progress) {
        writer.commit(store.record(ProgressStore.BRIDGE, progress));
        committed = progress;
        hold = null;

        lease.worked();
    }
}
