package dev.thaw.sink.clickhouse;

import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.ClickHouseProgress.Attempt;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.RowBinaryWriter;
import dev.thaw.warehouse.clickhouse.TargetWriter;
import java.time.Duration;
import java.time.Instant;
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
    private volatile ClickHouseProgress progress;

    Delivery(Assignment assignment, FencedWriter writer, ClickHouse server) {
        this.assignment = assignment;
        this.writer = writer;
        this.server = server;
        this.target = new TargetWriter(server, assignment.table());

        Optional<ClickHouseProgress> stored = assignment.board().getSettled(Board.CLICKHOUSE);
        this.progress =
                stored.orElse(ClickHouseProgress.start(assignment.table().partitions()));
        if (stored.isEmpty()) {
            store(progress);
        }
    }

    ClickHouseProgress progress() {
        return progress;
    }

    TargetWriter target() {
        return target;
    }

    void deliver(Batch batch, Place upTo) {
        insert(batch.rows(), upTo, newToken(), Instant.now());
        commit(batch.deadLetters(), batch.rows().rows(), upTo);
    }

    static String newToken() {
        return "thaw-" + UUID.randomUUID();
    }

    void insert(RowBinaryWriter rows, Place upTo, String token, @Nullable Instant wholeSince) {
        if (rows.rows() > 0) {
            Attempt attempt = new Attempt(upTo, token, server.now().plus(TO_ARRIVE), wholeSince);
            store(new ClickHouseProgress(progress.applied(), attempt, progress.rows(), progress.deadLetters()));
            target.insert(rows, token, attempt.deadline());
        }
    }

    void commit(List<ProducerRecord<byte[], byte[]>> deadLetters, long rows, Place upTo) {
        deadLetters.forEach(writer::add);
        store(new ClickHouseProgress(upTo, null, progress.rows() + rows, progress.deadLetters() + deadLetters.size()));
        assignment.worked();
    }

    private void store(ClickHouseProgress next) {
        writer.commit(assignment.board().record(Board.CLICKHOUSE, next));
        progress = next;
    }
}
