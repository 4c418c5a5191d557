package dev.thaw.clickhouse.insert;

import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Formats;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.InsertAttempt;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finishes an insert whose outcome is unknown, be it the sink's, a split's or a file's. Tokens expire, so the table does not rely on
 * them: this lets the earlier insert end, reads back what landed, and inserts only the rest.
 */
public record InsertRecovery(Table table, InsertJournal journal) {

    private static final Logger LOG = LoggerFactory.getLogger(InsertRecovery.class);

    /** The rows of the insert, which can be read again. */
    public interface Rows {
        /** See {@link TargetInserts#isOver}. */
        boolean isOver(InsertAttempt attempt);

        /** Looks each row up in the target. */
        Found find();

        /** Readies an insert of every row, as they were first sent. */
        InsertJournal.Insert all();
    }

    /**
     * @param landed the rows that the target has at their very version
     * @param absent those of which it has no version as new
     * @param rest inserts the absent ones
     */
    public record Found(long rows, long landed, long absent, InsertJournal.Insert rest) {}

    /**
     * The table now has each of the rows once.
     *
     * @param viewDoubt why a materialized view may not, for a dead letter
     */
    public record Recovered(long rows, Optional<String> viewDoubt) {}

    /** Returns nothing if the lease ended first. */
    public Optional<Recovered> finish(Lease lease, InsertAttempt attempt, Rows rows) {
        if (!lease.await(() -> attempt.outcome() == InsertAttempt.Outcome.REFUSED || rows.isOver(attempt))) {
            return Optional.empty();
        }
        TargetInserts target = journal.target();
        Found found = rows.find();
        LOG.info(
                "{}: {} of {} in an unfinished batch had landed",
                table,
                Formats.number(found.rows - found.absent),
                Formats.count(found.rows, "row"));

        Optional<String> doubt = Optional.empty();
        DependentViews views = found.absent < found.rows ? target.views().orElse(null) : null;
        if (views != null) {
            doubt = new ViewRecovery(table, target, views).catchUp(attempt, found.rows - found.landed, () -> {
                InsertJournal.Insert all = rows.all();
                journal.send(journal.again(attempt), all);
            });
            found = rows.find();
            if (doubt.isEmpty() && found.absent > 0) {
                // The views have had these rows under the old token, and will count them again under the new one.
                doubt = Optional.of("the table remembered its token but had lost its rows");
            }
        }
        if (found.absent > 0 && target.hasReplicas()) {
            // Another replica may still commit the insert. Only under the same token do the two count as one.
            insertRest(found, journal.again(attempt));
            found = rows.find();
        }
        if (found.absent > 0) {
            insertRest(found, journal.begin(attempt.blocksBefore()));
        }
        long count = found.rows;
        return Optional.of(new Recovered(count, doubt.map(reason -> viewDoubt(table, count, reason))));
    }

    private void insertRest(Found found, InsertAttempt attempt) {
        journal.send(found.absent == found.rows ? attempt : attempt.unrepeatable(), found.rest);
    }

    /** @param reason why an insert of so many rows could not be made good for the views */
    public static String viewDoubt(Table table, long rows, String reason) {
        return "A materialized view of " + table.target() + " may be off by up to " + Formats.count(rows, "row")
                + ", since an insert was cut short and " + reason + ". Rebuild the views from the table.";
    }
}
