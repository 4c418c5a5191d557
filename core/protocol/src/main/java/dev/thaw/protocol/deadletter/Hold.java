package dev.thaw.protocol.deadletter;

import dev.thaw.model.Formats;
import dev.thaw.model.table.Row;
import dev.thaw.model.version.Checkpoint;
import org.jspecify.annotations.Nullable;

/**
 * What was changed in Snowflake in one window after a cutover. It is one dead letter, however many rows it has.
 *
 * @param cutover the revision of that cutover
 * @param from the checkpoint before the changes
 * @param checkpoint the number of the checkpoint that first includes them
 * @param cause what happened in Snowflake, as a sentence
 * @param sourceState with {@link Extent#UNKNOWN}, a text that differs once the table has changed again
 */
public record Hold(
        long cutover,
        Checkpoint from,
        long checkpoint,
        Extent extent,
        Counts counts,
        String cause,
        String sourceState) {

    /** For the dead letter. */
    public String reason() {
        return cause + " ClickHouse is untouched."
                + (counts.total() == 0 ? "" : " A retry would " + counts + " there.");
    }

    public enum Extent {
        /** The dead letter has each row, before and after. */
        LISTED,
        /** There are too many rows to list. Time Travel has them as they were, for as long as it reaches back. */
        COUNTED,
        /** Snowflake cannot say what the rows were: the table was replaced or dropped, or its history is gone. */
        UNKNOWN
    }

    /** What applying the changes would do to ClickHouse. */
    public record Counts(long inserted, long updated, long deleted) {
        public static final Counts NONE = new Counts(0, 0, 0);

        public Counts plus(@Nullable Row before, @Nullable Row after) {
            return new Counts(
                    inserted + (before == null && after != null ? 1 : 0),
                    updated + (before != null && after != null ? 1 : 0),
                    deleted + (after == null ? 1 : 0));
        }

        public Counts plus(Counts other) {
            return new Counts(inserted + other.inserted, updated + other.updated, deleted + other.deleted);
        }

        public long total() {
            return inserted + updated + deleted;
        }

        @Override
        public String toString() {
            return "add %s, change %s and remove %s"
                    .formatted(Formats.number(inserted), Formats.number(updated), Formats.count(deleted, "row"));
        }
    }
}
