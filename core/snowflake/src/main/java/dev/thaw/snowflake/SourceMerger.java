package dev.thaw.snowflake;

import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Write;
import java.util.Collection;
import java.util.Optional;

/** Merges writes into a source table. After any failure but a constraint's, close the session. */
public interface SourceMerger {
    /**
     * Sends writes ahead of the next {@link #apply}, which ends the batch whether or not it succeeds. The table does not change.
     *
     * @param writes as for that. They outrank those of the same keys that were staged before
     */
    void stage(Collection<Write> writes);

    /**
     * Moves the sink's positions and merges these writes and the staged ones, in one transaction. After a
     * {@linkplain SnowflakeException#isConstraintViolation() constraint violation} nothing has changed.
     *
     * @param writes at most one for each key. With skipped columns, a key may also have a delete, which comes first
     * @throws ThawException if the positions were not as expected, which is how a replaced instance is fenced
     */
    void apply(Collection<Write> writes, Positions from, Positions to);

    /**
     * Tries the merge and rolls it back.
     *
     * @return Snowflake's reason, if a constraint refuses any of the writes
     */
    Optional<String> refusal(Collection<Write> writes);
}
