package dev.thaw.snowflake;

import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A source table's rows, as of a commit time. It is all that a comparison asks of Snowflake. */
public interface SourceRows {
    Cursor<Row> rows(Instant time, Slice slice);

    /** The rows that have these identities. */
    Map<Identity, Row> find(Instant time, Collection<Identity> identities);

    /** The rows that have the keys of these identities, whatever their other sorting values. */
    Collection<Row> findKeysOf(Instant time, Collection<Identity> identities);

    Map<Long, Fingerprint> fingerprints(Instant time, Slice slice, Grouping grouping);

    /** Snowflake does not enforce keys. Without a time, the table is read as it is now. */
    List<SourceTable.BadKey> badKeys(@Nullable Instant time, int limit);

    /** Snowflake reads the past under the names that it has now. This says whether those are still the right ones. */
    ColumnIdentity identity();
}
