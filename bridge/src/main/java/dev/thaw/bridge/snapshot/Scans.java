package dev.thaw.bridge.snapshot;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.model.table.Row;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.time.Instant;

/** A snapshot without a stage: the result of one query, whose parts are the splits. It is all that they ask of Snowflake. */
public interface Scans {

    /** The rows of one split, in the same order each time. */
    interface Rows extends AutoCloseable {
        /** Moves to the next row, and returns false at the end. */
        boolean next();

        /** The values of the columns that the scan has. */
        Row row();

        /**
         * The fast path: writes those values, but for a row id, as {@link RowBinaryWriter#value} would. It returns false if one may not
         * fit, and what it has written must then be taken back.
         */
        boolean copyTo(RowBinaryWriter out);

        @Override
        void close();
    }

    /** @param splitRows about how many make a split */
    SnapshotPlan.Scan run(Instant time, long splitRows, SnapshotPlan.Pass pass);

    /** False if the result is gone, or if this instance gets it in another order or cut. */
    boolean isReadable(SnapshotPlan.Scan scan);

    Rows read(SnapshotPlan.Scan scan, int split);

    /** Frees what this instance holds of a result. */
    void forget(SnapshotPlan.Scan scan);
}
