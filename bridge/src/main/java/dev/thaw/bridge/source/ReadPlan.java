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
 * @param from the offset up to which everything has been read, if there is one. Without it, the first event is a gap
 * @param to the end of a window that was begun
 * @param skipConfirmed the time up to which the operator has vouched for any DDL on a table with skipped columns
 */
public record ReadPlan(
        Table table,
        Duration settle,
        @Nullable SourceOffset from,
        @Nullable SourceOffset to,
        Instant skipConfirmed) {}
