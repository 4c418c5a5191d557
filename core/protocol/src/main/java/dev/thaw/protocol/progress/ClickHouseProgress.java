package dev.thaw.protocol.progress;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the ClickHouse sink has applied, and the batch that it may have.
 *
 * @param swept up to where each key that was written has one row. Format 1 has none, and its tables were never swept
 * @param attempt recorded before an insert, so that whoever comes next knows what to look for
 */
@VersionedJson.Format(3)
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

    /** @param tombstones those of the sweep, which are in no topic, as a backlog chunk in Base64 */
    public record Attempt(
            SinkOffsets upTo,
            InsertAttempt insert,
            @Nullable String tombstones) {

        /** Formats 1 and 2 have the insert's fields beside the others. */
        @JsonCreator
        static Attempt read(
                @JsonProperty("upTo") SinkOffsets upTo,
                @JsonProperty("insert") @Nullable InsertAttempt insert,
                @JsonProperty("tombstones") @Nullable String tombstones,
                @JsonProperty("token") String token,
                @JsonProperty("deadline") Instant deadline,
                @JsonProperty("wholeSince") @Nullable Instant wholeSince,
                @JsonProperty("blocksBefore") long blocksBefore) {
            return new Attempt(
                    upTo,
                    insert != null
                            ? insert
                            : new InsertAttempt(
                                    token, deadline, InsertAttempt.Outcome.UNKNOWN, wholeSince, blocksBefore),
                    tombstones);
        }
    }
}
