package dev.thaw.protocol.progress;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An insert into ClickHouse. It is stored before it is sent, so that whoever comes next knows what to wait for.
 *
 * @param token the insert's deduplication token and query id
 * @param deadline on ClickHouse's clock. The server refuses the insert if it arrives later
 * @param wholeSince when the token was first used, if it stands for the whole batch and not for a remainder
 * @param blocksBefore how many blocks the table had had by then, or fewer
 */
public record InsertAttempt(
        String token,
        Instant deadline,
        Outcome outcome,
        @Nullable Instant wholeSince,
        long blocksBefore) {

    /** In either case, some of the rows may have landed. An insert that succeeds leaves no attempt behind. */
    public enum Outcome {
        /** It may be on its way, running or over. */
        UNKNOWN,
        /** The server has answered that it ended the insert. */
        REFUSED
    }

    @SuppressWarnings("ConstantValue") // Earlier formats have no outcome.
    public InsertAttempt {
        outcome = requireNonNullElse(outcome, Outcome.UNKNOWN);
    }

    /** Another attempt under the same token. */
    public InsertAttempt until(Instant later) {
        return new InsertAttempt(token, later, Outcome.UNKNOWN, wholeSince, blocksBefore);
    }

    public InsertAttempt refused() {
        return new InsertAttempt(token, deadline, Outcome.REFUSED, wholeSince, blocksBefore);
    }

    /** For rows that cannot be sent again as they were, such as those of a batch that did not land. */
    public InsertAttempt unrepeatable() {
        return new InsertAttempt(token, deadline, outcome, null, blocksBefore);
    }
}
