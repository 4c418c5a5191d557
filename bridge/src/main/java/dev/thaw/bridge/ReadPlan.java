package dev.thaw.bridge;

import dev.thaw.core.log.Moment;
import dev.thaw.core.table.Table;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where the connector starts. It comes from the progress that was committed with the last chunk.
 *
 * @param from the last checkpoint's moment, if there is one
 * @param to the end of a window that was begun
 * @param snapshot whether to start with a snapshot, and not with a comparison, if there is no checkpoint
 * @param snapshotDone the rows of a snapshot that are shipped already
 * @param snapshotRate the rows per second at which they will be taken, or 0
 */
record ReadPlan(
        String migration,
        Table table,
        Duration settle,
        @Nullable Moment from,
        @Nullable Moment to,
        boolean snapshot,
        long snapshotDone,
        int snapshotRate) {}
