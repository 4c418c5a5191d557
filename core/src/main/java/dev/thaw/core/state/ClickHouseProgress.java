package dev.thaw.core.state;

import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Positions;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the ClickHouse sink has applied, and the batch that it may have.
 *
 * @param attempt recorded before an insert, so that whoever comes next knows what to look for
 */
public record ClickHouseProgress(Place applied, @Nullable Attempt attempt, long rows, long deadLetters) {

    public static ClickHouseProgress start(int partitions) {
        return new ClickHouseProgress(new Place(Positions.start(partitions), 0), null, 0, 0);
    }

    /** A place in both of the sink's sources. */
    public record Place(Positions live, long backlog) {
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
     */
    public record Attempt(
            Place upTo,
            String token,
            Instant deadline,
            @Nullable Instant wholeSince) {}
}
