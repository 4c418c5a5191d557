package dev.thaw.protocol.progress;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.SourceOffset;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the bridge has shipped, committed in the same transaction as the chunks.
 *
 * @param first the first source offset: the ClickHouse sink starts the live log at its positions
 * @param checkpoint the latest that is shipped whole
 * @param window the one being shipped
 * @param issued the highest checkpoint number that any row may carry
 * @param backlogEnd the offset after the last chunk
 * @param backfillEnd the offset after the last chunk of the backfill, once that is shipped
 * @param repaired the offset in the control log of the last repair request that was met
 * @param held where the held changes are in the dead-letter topic
 * @param abandoned the chunks of a mirror that belong to no checkpoint, as long as the sink may have yet to pass them
 * @param notice something unusual that the bridge is coping with
 */
@VersionedJson.Format(3)
public record BridgeProgress(
        @Nullable SourceOffset first,
        @Nullable Checkpoint checkpoint,
        @Nullable Window window,
        long issued,
        long backlogEnd,
        @Nullable Long backfillEnd,
        long shippedRows,
        long deadLetters,
        long repaired,
        ForeignWrites foreignWrites,
        @Nullable Offsets held,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Offsets> abandoned,
        @Nullable String notice) {

    public static final BridgeProgress NONE =
            new BridgeProgress(null, null, null, 0, 0, null, 0, 0, -1, ForeignWrites.NONE, null, List.of(), null);

    @SuppressWarnings("ConstantValue") // It is left out where it is empty.
    public BridgeProgress {
        abandoned = requireNonNullElse(abandoned, List.of());
    }

    /**
     * The snapshot, or the rows between two checkpoints. Those come in a fixed order, so a count says where to resume.
     *
     * @param total about how many rows a snapshot has
     * @param afterCutover whether foreign writes in it are held
     */
    public record Window(Checkpoint target, long done, long total, boolean afterCutover, Instant startedAt) {
        public Window doneTo(long count) {
            return new Window(target, count, total, afterCutover, startedAt);
        }
    }

    public BridgeProgress at(Checkpoint later) {
        return new BridgeProgress(
                first,
                later,
                window,
                issued,
                backlogEnd,
                backfillEnd,
                shippedRows,
                deadLetters,
                repaired,
                foreignWrites,
                held,
                abandoned,
                notice);
    }

    /**
     * How far the ClickHouse sink may read the backlog. A mirror's readers are to see no part of a window, so its chunks wait until
     * their checkpoint is complete. During the backfill the readers' view is closed instead.
     */
    public long storableEnd(Table table) {
        if (checkpoint == null || table.writers() != Writers.SNOWFLAKE) {
            return backlogEnd;
        }
        return abandoned.stream().mapToLong(Offsets::end).reduce(checkpoint.backlogEnd(), Math::max);
    }

    /** Where the source was last read, if it ever was. */
    public @Nullable SourceOffset lastRead() {
        return window != null ? window.target().offset() : checkpoint != null ? checkpoint.offset() : null;
    }

    public BacklogOutput output() {
        return new BacklogOutput(shippedRows, deadLetters, backlogEnd);
    }

    /** From one offset up to, and without, another. */
    public record Offsets(long first, long end) {
        public boolean contains(long offset) {
            return offset >= first && offset < end;
        }
    }

    /** How often something was seen, and when and on which key it last was. */
    public record ForeignWrites(
            long count, @Nullable Instant last, @Nullable String key) {
        public static final ForeignWrites NONE = new ForeignWrites(0, null, null);

        public ForeignWrites plus(ForeignWrites later) {
            return later.last == null ? this : new ForeignWrites(count + later.count, later.last, later.key);
        }
    }
}
