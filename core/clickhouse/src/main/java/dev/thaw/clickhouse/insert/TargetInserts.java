package dev.thaw.clickhouse.insert;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.parts.Part;
import dev.thaw.clickhouse.parts.TargetParts;
import dev.thaw.clickhouse.schema.DependentViews;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Inserts into a target table, and what it takes to learn an insert's outcome. */
public interface TargetInserts {
    /** How long an insert has to reach the server. A successor waits this long before it looks at what landed. */
    Duration TO_ARRIVE = Duration.ofSeconds(5);

    /** The server's own clock. */
    Instant now();

    /**
     * Any failure but an {@link InsertRefusedException} leaves the outcome unknown.
     *
     * @param token the deduplication token and query id. Never use one for two different sets of rows
     * @param deadline on the server's clock; the server refuses rows that reach it later
     */
    void insert(RowBinaryWriter rows, String token, Instant deadline);

    /** In how many inserts at once so many rows may go. Only one insert can be repeated under its token, as views and replicas need. */
    default int piecesFor(int rows) {
        return 1;
    }

    /** The same as {@link #insert}, in so many inserts at once. Any of them may land without the others. */
    default void insert(RowBinaryWriter rows, int pieces, String token, Instant deadline) {
        insert(rows, token, deadline);
    }

    /** Whether an insert can no longer add a row. It may be running on another replica, out of sight. */
    boolean isOver(String token, Instant deadline);

    /** Whether an insert may commit on another server, at a time that this one cannot know. */
    boolean hasReplicas();

    TargetParts.Listing parts();

    /** Empty unless an insert feeds a materialized view. */
    Optional<DependentViews> views();

    /** Drops those of these parts that repeat a version of a row which another part has. */
    void dropRepeats(List<Part> parts);

    /** Drops the tables of earlier windows, and makes a new one. Empty if the target can take rows only by an insert. */
    Optional<WindowTable> createWindowTable();

    /** Empty if it has been dropped. */
    Optional<WindowTable> findWindowTable(String id);
}
