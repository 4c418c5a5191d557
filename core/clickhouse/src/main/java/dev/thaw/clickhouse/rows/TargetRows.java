package dev.thaw.clickhouse.rows;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.StaleRows;
import dev.thaw.model.version.Write;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A target table's rows. It is all that comparisons, recovery and the sweep read from ClickHouse. */
public interface TargetRows {
    /** Pauses a role while the table is not as it was defined. */
    void requireAsDefined();

    boolean isEmpty();

    /** Whether an insert feeds a materialized view. */
    default boolean feedsViews() {
        return false;
    }

    /** Leaves out rows that were written after the checkpoint. */
    Map<Long, Fingerprint> fingerprints(Checkpoint checkpoint, Slice slice, Grouping grouping);

    /** The same rows as {@link #fingerprints} sums up. */
    Cursor<Write> rows(Checkpoint checkpoint, Slice slice);

    /** The rows in each of these minutes, whenever they were written. */
    Map<Long, Long> counts(Minutes minutes);

    /** About how many rows each group has. It reads only the time column, and counts versions that have yet to be merged away. */
    SortedMap<Long, Long> estimate(Minutes minutes, Grouping.ByTime grouping);

    /** Every version, tombstones too, that was written after the checkpoint, by partition and then in order. */
    Cursor<Write> writtenAfter(Checkpoint checkpoint);

    /** The latest version of each of these identities, tombstones too. */
    Map<Identity, Write> find(Collection<Identity> identities);

    /** The latest version of each identity that the keys of these have had, tombstones too. */
    Collection<Write> findKeysOf(Collection<Identity> identities);

    /** The same as {@link #find}, for the identities of these writes. */
    default Map<Identity, Write> findLatest(Collection<Write> writes) {
        return find(writes.stream().map(Write::identity).toList());
    }

    /**
     * Visits each key that has had more than one identity, with all of them.
     *
     * @param among see {@link RowBinaryWriter#key}. Null stands for every key
     */
    void movedKeys(@Nullable RowBinaryWriter among, Consumer<List<StaleRows.Latest>> visitor);
}
