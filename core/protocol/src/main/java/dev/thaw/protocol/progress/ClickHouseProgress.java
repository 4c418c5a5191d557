package dev.thaw.protocol.progress;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.VersionedJson;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the ClickHouse sink has applied, and the batch that it may have.
 *
 * @param swept up to where each key that was written has one row. Format 1 has none, and its tables were never swept
 * @param attempt recorded before an insert, so that whoever comes next knows what to look for
 */
@VersionedJson.Format(2)
public record ClickHouseProgress(
        SinkOffsets applied,
        @Nullable SinkOffsets swept,
        @Nullable Attempt attempt,
        long rows,
        long deadLetters) {

    public static ClickHouseProgress start(int partitions) {
        SinkOffsets start = SinkOffsets.start(partitions);
        return new ClickHouseProgress(start, start, null, 0, 0);
    }

    public ClickHouseProgress attempting(Attempt next) {
        return new ClickHouseProgress(applied, swept, next, rows, deadLetters);
    }

    /** Once a batch with so many rows and dead letters is stored. */
    public ClickHouseProgress after(SinkOffsets upTo, @Nullable SinkOffsets sweptTo, long moreRows, long moreLetters) {
        return new ClickHouseProgress(upTo, sweptTo, null, rows + moreRows, deadLetters + moreLetters);
    }

    /** Up to where the table is as the sink will leave it, and so can be compared. */
    public SinkOffsets settled() {
        return requireNonNullElse(swept, SinkOffsets.start(applied.live.values().size()));
    }

    /** A place in both of the sink's sources. */
    public record SinkOffsets(Positions live, long backlog) {

        static SinkOffsets start(int partitions) {
            return new SinkOffsets(Positions.start(partitions), 0);
        }

        public boolean reached(Positions positions, long backlogEnd) {
            return live.reached(positions) && backlog >= backlogEnd;
        }

        public boolean reached(Checkpoint checkpoint) {
            return reached(checkpoint.positions(), checkpoint.backlogEnd());
        }
    }

    /**
     * @param token the insert's deduplication token and query id
     * @param deadline on ClickHouse's clock. The server refuses the insert if it arrives later. It is 1970 for an insert that
     *     is known to be over
     * @param wholeSince when the token was first used, if it stands for the whole batch and not for a remainder
     * @param blocksBefore how many blocks the table had had by then, or fewer
     * @param tombstones those of the sweep, which are in no topic, as a backlog chunk in Base64
     */
    public record Attempt(
            SinkOffsets upTo,
            String token,
            Instant deadline,
            @Nullable Instant wholeSince,
            long blocksBefore,
            @Nullable String tombstones) {

        public Attempt until(Instant later) {
            return new Attempt(upTo, token, later, wholeSince, blocksBefore, tombstones);
        }

        /** For a token that does not stand for the whole batch, as with the rows that did not land. */
        public Attempt forRemainder() {
            return new Attempt(upTo, token, deadline, null, blocksBefore, tombstones);
        }
    }
}
