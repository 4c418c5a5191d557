package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.model.Formats;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import dev.thaw.reconcile.Comparison;
import dev.thaw.reconcile.Reconciler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the warehouses at one offset, and ships only what differs, under a checkpoint number of its own. */
record Repairer(ControlLog controlLog, BacklogWriter backlog, Reconciler reconciler, TargetRows target, Pacer pacer) {
    private static final Logger LOG = LoggerFactory.getLogger(Repairer.class);
    private static final int COMMIT_ROWS = 20_000;
    private static final int COMMIT_CHARACTERS = 16 << 20;

    /** At the last checkpoint's offset, as the control log asks. */
    void onRequest(TableControl control) {
        backlog.forgetUnfit();
        Checkpoint checkpoint =
                backlog.issue(requireNonNull(backlog.progress().checkpoint()).offset());
        if (ship(control, checkpoint, reconciler.holds(), "Repairing, as requested.")
                .isPresent()) {
            backlog.complete(checkpoint, Minutes.ALL, ForeignWrites.NONE, control.repairRequested());
        }
    }

    /**
     * At a new offset, where Snowflake cannot say what has changed.
     *
     * @param control read after the offset, and with Snowflake as the authority
     */
    void catchUp(TableControl control, SourceOffset offset, String reason) {
        boolean watchedBefore = backlog.progress().checkpoint() != null;
        Checkpoint checkpoint = backlog.issue(offset);
        ship(control, checkpoint, Holds.NONE, reason + " Catching up by comparing every row.")
                .map(rows -> watchedBefore && rows > 0
                        ? new ForeignWrites(rows, checkpoint.time(), null)
                        : ForeignWrites.NONE)
                .ifPresent(foreign -> backlog.complete(checkpoint, Minutes.ALL, foreign, control.repairRequested()));
    }

    /**
     * ClickHouse may have got a record before Snowflake refused it: the constraint is new, or the cutover was rolled
     * back. This asks for a repair, which takes it out again. Returns false if the lease ended first.
     */
    boolean undoRefused(List<Write> refused, Checkpoint checkpoint) {
        if (refused.isEmpty()) {
            return true;
        } else if (backlog.awaitClickHouse(checkpoint).isEmpty()) {
            return false;
        }
        Map<Identity, Write> stored = target.findLatest(refused);
        if (refused.stream().anyMatch(write -> !write.isNewerThan(stored.get(write.identity())))) {
            controlLog.requestOwnRepair(backlog.table().target());
        }
        return true;
    }

    /**
     * Ships a window from before the cutover by comparing the minutes that it touches. The window stays in the progress
     * meanwhile, so that a successor ends at the same offset, and finds what was shipped for it.
     *
     * @return the checkpoint that the window is to end with, or nothing if the lease ended first
     */
    Optional<Checkpoint> ship(Window window, Minutes touched) {
        Checkpoint checkpoint = backlog.issue(window.target().offset());
        return ship(
                        new Buffer(checkpoint, window, null),
                        Holds.NONE,
                        (comparison, settled) -> comparison.minutes(touched))
                .map(rows -> checkpoint);
    }

    /** Returns how many rows were shipped, or nothing if the lease ended first. */
    private Optional<Long> ship(TableControl control, Checkpoint checkpoint, Holds holds, String notice) {
        LOG.info("{}: {}", backlog.table(), notice);
        Optional<Long> shipped = ship(
                new Buffer(checkpoint, null, notice),
                holds,
                (comparison, settled) ->
                        comparison.everything(control.authority().comparedTo(checkpoint, settled)));
        shipped.ifPresent(rows -> LOG.info("{}: the repair shipped {}", backlog.table(), Formats.count(rows, "row")));
        return shipped;
    }

    /** @param compare is also told how far ClickHouse has the live log */
    private Optional<Long> ship(Buffer buffer, Holds holds, BiConsumer<Comparison, Positions> compare) {
        buffer.flush();
        // A row that is still on its way would otherwise be shipped a second time.
        return backlog.awaitClickHouse(buffer.checkpoint).map(settled -> {
            compare.accept(reconciler.at(buffer.checkpoint, holds).repairWith(buffer::add), settled.live());
            buffer.flush();
            return buffer.shipped;
        });
    }

    /** Rows wait here, so that no Kafka transaction is open during a slow query. */
    private final class Buffer {
        private final Checkpoint checkpoint;
        private final @Nullable Window window;
        private final @Nullable String notice;
        private final List<Write> writes = new ArrayList<>();
        private long characters;
        private long shipped;

        Buffer(Checkpoint checkpoint, @Nullable Window window, @Nullable String notice) {
            this.window = window;
            this.checkpoint = checkpoint;
            this.notice = notice;
        }

        void add(Write write) {
            writes.add(write);
            Row row = write.row() == null ? write.ended() : write.row();
            characters += row == null ? 0 : row.characters();
            if (writes.size() == COMMIT_ROWS || characters > COMMIT_CHARACTERS) {
                pacer.throttle(writes.size());
                flush();
            }
        }

        void flush() {
            writes.stream().filter(write -> !backlog.isKnownUnfit(write)).forEach(backlog::add);
            backlog.commit(checkpoint, window, notice);
            shipped += writes.size();
            writes.clear();
            characters = 0;
        }
    }
}
