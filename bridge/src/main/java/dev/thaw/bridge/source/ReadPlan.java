package dev.thaw.bridge.source;

import dev.thaw.model.table.Table;
import dev.thaw.model.version.SourceOffset;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link SourceReader} reads, and where it starts.
 *
 * @param settle how far an offset stays behind Snowflake's clock
 * @param from the offset up to which everything has been read, if there is one
 * @param to the end of a window that was begun
 * @param snapshot how to begin if there is no {@code from}. Without it, the first event is a gap
 * @param skipConfirmed the time up to which the operator has vouched for any DDL on a table with skipped columns
 */
public record ReadPlan(
        Table table,
        Duration settle,
        @Nullable SourceOffset from,
        @Nullable SourceOffset to,
        @Nullable Snapshot snapshot,
        Instant skipConfirmed) {
    /**
     * @param done the rows that are shipped already
     * @param rate the rows per second at which they will be taken, or 0
     */
    public record Snapshot(long done, int rate) {}
}
