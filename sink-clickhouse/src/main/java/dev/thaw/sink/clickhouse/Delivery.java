package dev.thaw.sink.clickhouse;

import dev.thaw.core.kafka.Anchor;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.state.Anchors;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.ClickHouseProgress.Attempt;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.RowBinaryWriter;
import dev.thaw.warehouse.clickhouse.TargetParts;
import dev.thaw.warehouse.clickhouse.TargetWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The protocol for one batch: record the attempt with a fenced write, insert, then commit. */
final class Delivery {
    /** How long an insert has to reach the server. A successor waits this long before it looks at what landed. */
    private static final Duration TO_ARRIVE = Duration.ofSeconds(5);

    private final Assignment assignment;
    private final FencedWriter writer;
    private final ClickHouse server;
    private final TargetWriter target;
    private final Anchors anchors;
    private final TargetWatcher watcher;
    private volatile ClickHouseProgress progress;

    Delivery(Assignment assignment, FencedWriter writer, ClickHouse server, Duration maxLag) {
        this.assignment = assignment;
        this.writer = writer;
        this.server = server;
        this.target = new TargetWriter(server, assignment.table());
        Optional<ClickHouseProgress> stored = assignment.board().getSettled(Board.CLICKHOUSE);
        this.progress =
                stored.orElse(ClickHouseProgress.start(assignment.table().partitions()));
        if (stored.isEmpty()) {
            store(progress);
        } else if (progress.swept() == null && progress.attempt() == null) {
            // A table that needs no sweep is swept as far as it is applied.
            commit(List.of(), 0, progress.applied(), null);
        }
        this.anchors = new Anchors(assignment.migration(), assignment.table(), RoleName.SINK_CLICKHOUSE);
        this.watcher =
                new TargetWatcher(assignment.board(), writer, new TargetParts(server, assignment.table()), maxLag);
    }

    ClickHouseProgress progress() {
        return progress;
    }

    TargetWriter target() {
        return target;
    }

    boolean isLookDue() {
        return watcher.isDue();
    }

    /** Call it only while no insert is under way or in doubt. */
    void lookForChanges() {
        watcher.look(progress.rows());
    }

    /** @param read the last records that the batch's reader took */
    void deliver(Batch batch, Place upTo, List<Anchor> read, Sweep.@Nullable Step sweep) {
        if (!read.isEmpty()) {
            writer.add(anchors.advance(read));
        }
        byte[] tombstones = sweep == null ? null : sweep.tombstones();
        insert(
                batch.rows(),
                attempt(
                        upTo,
                        watcher.blocks(),
                        tombstones == null ? null : Base64.getEncoder().encodeToString(tombstones)));
        Place swept = sweep == null || sweep.sweptTo() == null ? progress.swept() : sweep.sweptTo();
        commit(batch.deadLetters(), batch.rows().rows(), upTo, swept);
        if (sweep != null) {
            sweep.stored().complete(null);
        }
    }

    /** A first attempt at a batch, under a new token. */
    Attempt attempt(Place upTo, long blocksBefore, @Nullable String tombstones) {
        Instant now = server.now();
        return new Attempt(upTo, "thaw-" + UUID.randomUUID(), now.plus(TO_ARRIVE), now, blocksBefore, tombstones);
    }

    /** Another attempt under the same token. */
    Attempt again(Attempt earlier) {
        return earlier.until(server.now().plus(TO_ARRIVE));
    }

    void insert(RowBinaryWriter rows, Attempt attempt) {
        if (rows.rows() > 0) {
            store(new ClickHouseProgress(
                    progress.applied(), progress.swept(), attempt, progress.rows(), progress.deadLetters()));
            target.insert(rows, attempt.token(), attempt.deadline());
        }
    }

    void commit(List<ProducerRecord<byte[], byte[]>> deadLetters, long rows, Place upTo, @Nullable Place swept) {
        deadLetters.forEach(writer::add);
        store(new ClickHouseProgress(
                upTo,
                Sweep.isNeeded(assignment.table()) ? swept : upTo,
                null,
                progress.rows() + rows,
                progress.deadLetters() + deadLetters.size()));
        assignment.worked();
    }

    private void store(ClickHouseProgress next) {
        writer.commit(assignment.board().record(Board.CLICKHOUSE, next));
        progress = next;
    }
}
