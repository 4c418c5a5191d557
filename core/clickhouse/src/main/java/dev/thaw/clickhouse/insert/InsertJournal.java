package dev.thaw.clickhouse.insert;

import dev.thaw.protocol.progress.InsertAttempt;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Stores each insert's attempt before it sends the rows. So no row reaches the table unless stored progress covers it, and a successor
 * that finds an attempt has {@link InsertRecovery} finish it.
 *
 * @param store a fenced write, which fails once another instance has taken over
 */
public record InsertJournal(TargetInserts target, Consumer<InsertAttempt> store) {

    /** Sends some rows: see {@link TargetInserts#insert}. */
    @FunctionalInterface
    public interface Insert {
        void send(String token, Instant deadline);
    }

    /** A first attempt, under a new token. */
    public InsertAttempt begin(long blocksBefore) {
        Instant now = target.now();
        return new InsertAttempt(
                "thaw-" + UUID.randomUUID(),
                now.plus(TargetInserts.TO_ARRIVE),
                InsertAttempt.Outcome.UNKNOWN,
                now,
                blocksBefore);
    }

    /** Another attempt under the same token. */
    InsertAttempt again(InsertAttempt earlier) {
        return earlier.until(target.now().plus(TargetInserts.TO_ARRIVE));
    }

    public void send(InsertAttempt attempt, Insert insert) {
        store.accept(attempt);
        try {
            insert.send(attempt.token(), attempt.deadline());
        } catch (InsertRefusedException e) {
            store.accept(attempt.refused());
            throw e;
        }
    }
}
