package dev.thaw.relay.lookup;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import java.util.Collection;
import java.util.List;

/** A table's rows as of the end of its live log. Together, the two parts have every committed write. */
interface CommittedRows extends AutoCloseable {
    /** Reads on to the end of the log. */
    RecentWrites recent();

    /** The rows that these keys have in the warehouse. They count for the keys of which the last {@link #recent} has no write. */
    Collection<Row> stored(List<Identity> keys);

    @Override
    void close();
}
