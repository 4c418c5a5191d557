package dev.thaw.core.state;

import dev.thaw.core.Stored;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the bridge has shipped, committed in the same transaction as the chunks.
 *
 * @param first the first moment: the ClickHouse sink starts the live log at its positions
 * @param checkpoint the latest that is shipped whole
 * @param window the one being shipped
 * @param issued the highest checkpoint number that any row may carry
 * @param backlogEnd the offset after the last chunk
 * @param backfillEnd the offset after the last chunk of the backfill, once that is shipped
 * @param repaired the offset in the control log of the last repair request that was met
 * @param held where the held changes are in the dead-letter topic
 * @param notice something unusual that the bridge is coping with
 */
@Stored.Format(2)
public record BridgeProgress(
        @Nullable Moment first,
        @Nullable Checkpoint checkpoint,
        @Nullable Window window,
        long issued,
        long backlogEnd,
        @Nullable Long backfillEnd,
        long shippedRows,
        long deadLetters,
        long repaired,
        Sightings foreignWrites,
        @Nullable Offsets held,
        @Nullable String notice) {

    public static final BridgeProgress NONE =
            new BridgeProgress(null, null, null, 0, 0, null, 0, 0, -1, Sightings.NONE, null, null);

    /**
     * The rows between two checkpoints, or the snapshot. They come in a fixed order, so a count says where to resume.
     *
     * @param total about how many rows a snapshot has
     * @param afterCutover whether foreign writes in it are held
     */
    public record Window(Checkpoint target, long done, long total, boolean afterCutover, Instant startedAt) {
        public Window doneTo(long count) {
            return new Window(target, count, total, afterCutover, startedAt);
        }
    }

    /** From one offset up to, and without, another. */
    public record Offsets(long first, long end) {}

    /** How often something was seen, and when and on which key it last was. */
    public record Sightings(
            long count, @Nullable Instant last, @Nullable String key) {
        public static final Sightings NONE = new Sightings(0, null, null);

        public Sightings plus(Sightings later) {
            return later.last == null ? this : new Sightings(count + later.count, later.last, later.key);
        }
    }
}
