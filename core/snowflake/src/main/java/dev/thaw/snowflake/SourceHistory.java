package dev.thaw.snowflake;

import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.Row;
import dev.thaw.model.version.Positions;
import java.time.Instant;
import java.util.Optional;

/** How a source table has changed. It is all that the bridge's reader asks of Snowflake. */
public interface SourceHistory {
    /** One side of a net change: an update is a deletion and an insertion. */
    record Delta(Row row, boolean deleted) {}

    /** Snowflake's own clock. */
    Instant now();

    /** @throws ThawException of the kind MISCONFIGURED if there is no such table */
    SourceFacts facts();

    /** @throws ThawException if the table's columns are not those of its definition */
    void requireAsDefined();

    ColumnIdentity identity();

    /** A token that is different after any change to the table's rows. It needs no running warehouse. */
    String changeToken();

    /** The same for the Snowflake sink's positions. */
    String positionsToken();

    /** Where the Snowflake sink stood in the live log. Empty if that was not recorded yet. */
    Optional<Positions> positionsAt(Instant time);

    /** Whether Time Travel still reaches back to a time. */
    boolean reaches(Instant time);

    /** Whether the table was there at a time, with its changes tracked. */
    boolean listsChangesFrom(Instant time);

    /** The net changes after one time and up to another, with those of one identity, or without a key equal rows, next to each other. */
    Cursor<Delta> changes(Instant from, Instant to);
}
