package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.insert.TargetInserts;
import dev.thaw.clickhouse.insert.WindowTable;
import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.ProgressStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stores a mirror's window that fills several batches. They gather in a {@link WindowTable}, and move to the target in one step.
 *
 * <p>Only the move is recorded. A successor finishes a move that it finds, and otherwise reads the window again from its start.
 */
final class WindowCommitter {
    private static final ProgressStore.Entry<Move> MOVE = new ProgressStore.Entry<>("sink-clickhouse.move", Move.class);

    private final BatchCommitter committer;
    private final ProgressStore store;
    private final FencedWriter writer;
    private final TargetInserts target;
    private final Lease lease;
    private final List<LastRecord> read = new ArrayList<>();
    private @Nullable WindowTable gathering;
    private long rows;

    /** It is over once the sink's progress has reached its end. */
    record Move(String table, SinkOffsets upTo, long rows) {}

    WindowCommitter(
            BatchCommitter committer, ProgressStore store, FencedWriter writer, TargetInserts target, Lease lease) {
        this.committer = committer;
        this.store = store;
        this.writer = writer;
        this.target = target;
        this.lease = lease;
    }

    /** Call it after the committer has read its progress, and before anything is inserted. */
    void recover() {
        store.getSettled(MOVE)
                .filter(move ->
                        move.upTo.backlog() > committer.progress().applied().backlog())
                .ifPresent(move -> target.findWindowTable(move.table).ifPresent(table -> move(table, move)));
    }

    /** Takes a batch that ends within a window. A target that cannot take a move gets it at once. */
    void add(Batch batch, SinkOffsets upTo, List<LastRecord> lastRecords) {
        if (gathering == null && batch.rows().rows() > 0) {
            gathering = target.createWindowTable().orElse(null);
        }
        if (gathering == null) {
            committer.deliver(batch, upTo, lastRecords, null);
        } else {
            gather(gathering, batch, lastRecords);
        }
    }

    /** Takes a batch that ends where a window does. */
    void finish(Batch batch, SinkOffsets upTo, List<LastRecord> lastRecords, Sweeper.@Nullable Step sweep) {
        WindowTable table = gathering;
        if (table == null) {
            committer.deliver(batch, upTo, lastRecords, sweep);
            return;
        }
        gather(table, batch, lastRecords);
        if (table.rows() != rows) {
            throw ThawException.unavailable(
                    "The scratch table of a large change has lost rows, so it is filled again.");
        }
        Move move = new Move(table.id(), upTo, rows);
        committer.advanceGuard(read);
        writer.commit(store.record(MOVE, move));
        move(table, move);
        gathering = null;
        rows = 0;
        read.clear();
    }

    private void gather(WindowTable table, Batch batch, List<LastRecord> lastRecords) {
        if (batch.rows().rows() > 0) {
            table.insert(batch.rows());
        }
        rows += batch.rows().rows();
        read.addAll(lastRecords);
        lease.worked();
    }

    private void move(WindowTable table, Move move) {
        try {
            table.moveToTarget();
        } catch (ThawException e) {
            if (e.kind() == ThawException.Kind.REFUSED) {
                // The target may have been altered. A row that is stored again has the same version, and so replaces
                // itself.
                table.drop();
            }
            throw e;
        }
        committer.commit(List.of(), move.rows, move.upTo, committer.progress().swept());
        table.drop();
    }
}
