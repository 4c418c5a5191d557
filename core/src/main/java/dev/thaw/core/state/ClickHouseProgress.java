package dev.thaw.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.Stored;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Positions;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the ClickHouse sink has applied, and the batch that it may have.
 *
 * @param swept up to where each key that was written has one row. Format 1 has none, and its tables were never swept
 * @param attempt recorded before an insert, so that whoever comes next knows what to look for
 */
@Stored.Format(2)
public record ClickHouseProgress(
        Place applied, @Nullable Place swept, @Nullable Attempt attempt, long rows, long deadLetters) {

    public static ClickHouseProgress start(int partitions) {
        Place start = Place.start(partitions);
        return new ClickHouseProgress(start, start, null, 0, 0);
    }

    /** Up to where the table is as the sink will leave it, and so can be compared. */
    public Place settled() {
        return requireNonNullElse(swept, Place.start(applied.live.values().size()));
    }

    /** A place in both of the sink's sources. */
    public record Place(Positions live, long backlog) {

        static Place start(int partitions) {
            return new Place(Positions.start(partitions), 0);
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
     * @param deadline on ClickHouse's clock. The server refuses the insert if it arrives later
     * @param wholeSince when the token was first used, if it stands for the whole batch and not for a remainder
     * @param blocksBefore how many blocks the table had had by then, or fewer
     * @param tombstones those of the sweep, which are in no topic, as a backlog chunk in Base64
     */
    public record Attempt(
            Place upTo,
            String token,
            Instant deadline,
            @Nullable Instant wholeSince,
            long blocksBefore,
            @Nullable String tombstones) {

        public Attempt until(Instant later) {
            return new Attempt(upTo, token, later, wholeSince, blocksBefore, tombstones);
        }

        /** For the rows of the batch that did not land. */
        public Attempt forRemainder() {
            return new Attempt(upTo, token, deadline, null, blocksBefore, tombstones);
        }
    }
}
