package dev.thaw.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.Waiting;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.DeadLetter;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.Write;
import dev.thaw.core.parity.ParityEvent;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.state.BridgeProgress.Sightings;
import dev.thaw.core.state.BridgeProgress.Window;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.UnfitException;
import dev.thaw.core.wire.Chunk;
import java.time.Instant;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** The bridge's output: chunks, dead letters and progress, committed together. */
final class Shipment {
    private final Assignment assignment;
    private final FencedWriter writer;
    private final Chunk chunk;
    private BridgeProgress committed;
    private @Nullable Future<RecordMetadata> lastChunk;
    private @Nullable Future<RecordMetadata> hold;
    private long rows;
    private long deadLetters;

    Shipment(Assignment assignment, FencedWriter writer) {
        this.assignment = assignment;
        this.writer = writer;
        this.committed = assignment.board().getSettled(Board.BRIDGE).orElse(BridgeProgress.NONE);
        this.chunk = new Chunk(assignment.encoder(), this::send);
    }

    private void send(byte[] full) {
        lastChunk = writer.send(new ProducerRecord<>(assignment.topics().backlog(), 0, null, full));
    }

    BridgeProgress progress() {
        return committed;
    }

    /** A row that ClickHouse cannot hold exactly is dead-lettered. */
    void add(Write write) {
        Row row = write.row();
        try {
            if (row != null) {
                assignment.table().check(row);
            } else if (!assignment.table().fits(write.identity())) {
                return;
            }
            chunk.add(write);
            rows++;
        } catch (UnfitException e) {
            writer.add(DeadLetter.of(assignment.topics(), assignment.table(), write, e.getMessage()));
            deadLetters++;
        }
    }

    /** At most once for a checkpoint, just before it is complete. */
    void hold(HoldBuilder.Built held) {
        hold = writer.send(DeadLetter.of(assignment.topics(), held.hold(), held.origin(), held.rows()));
        deadLetters++;
    }

    /** Takes a checkpoint number that no row has carried. It is committed before any row does. */
    Checkpoint issue(Moment moment) {
        return new Checkpoint(committed.issued() + 1, moment, committed.backlogEnd());
    }

    /** Commits what was added, as part of a checkpoint that is not whole yet. */
    void commit(Checkpoint target, @Nullable Window window, @Nullable String notice) {
        BridgeProgress old = committed;
        commit(new BridgeProgress(
                requireNonNullElse(old.first(), target.moment()),
                old.checkpoint(),
                window,
                target.number(),
                backlogEnd(),
                old.backfillEnd(),
                old.shippedRows() + rows,
                old.deadLetters() + deadLetters,
                old.repaired(),
                old.foreignWrites(),
                old.held(),
                notice));
    }

    /** Commits what was added, and announces the checkpoint to the monitor. */
    void complete(Checkpoint target, Minutes touched, Sightings foreign, long repaired) {
        BridgeProgress old = committed;
        Checkpoint checkpoint = target.endingAt(backlogEnd());
        Instant since = requireNonNullElse(old.checkpoint(), checkpoint).time();
        writer.add(assignment
                .migration()
                .parityRecord(assignment.table(), new ParityEvent.Touched(checkpoint, touched, since)));
        commit(new BridgeProgress(
                requireNonNullElse(old.first(), target.moment()),
                checkpoint,
                null,
                target.number(),
                checkpoint.backlogEnd(),
                requireNonNullElse(old.backfillEnd(), checkpoint.backlogEnd()),
                old.shippedRows() + rows,
                old.deadLetters() + deadLetters,
                repaired,
                old.foreignWrites().plus(foreign),
                heldOffsets(),
                null));
    }

    private BridgeProgress.@Nullable Offsets heldOffsets() {
        BridgeProgress.Offsets before = committed.held();
        if (hold == null) {
            return before;
        }
        long offset = Waiting.result(hold).offset();
        return new BridgeProgress.Offsets(before == null ? offset : before.first(), offset + 1);
    }

    private long backlogEnd() {
        chunk.flush();
        return lastChunk == null
                ? committed.backlogEnd()
                : Waiting.result(lastChunk).offset() + 1;
    }

    private void commit(BridgeProgress progress) {
        writer.commit(assignment.board().record(Board.BRIDGE, progress));
        committed = progress;
        hold = null;
        rows = 0;
        deadLetters = 0;
        assignment.worked();
    }
}
