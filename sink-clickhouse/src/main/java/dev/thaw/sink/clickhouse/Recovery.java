package dev.thaw.sink.clickhouse;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.Words;
import dev.thaw.core.log.DeadLetter;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Write;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.ClickHouseProgress.Attempt;
import dev.thaw.core.table.Identity;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.TargetTable;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finishes a batch whose outcome is unknown. Tokens expire, so the table does not rely on them: this lets the earlier
 * insert end, reads back what landed, and inserts only the rest.
 */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final int LOOKUP_ROWS = 10_000;

    private final Assignment assignment;
    private final Delivery delivery;
    private final Feed feed;
    private final TargetTable target;
    private final ViewRecovery views;
    private final Positions snapshot;
    private final Batch batch;
    private final List<Write> unchecked = new ArrayList<>();
    private int rows;
    private int landed;

    Recovery(Assignment assignment, Delivery delivery, Feed feed, ClickHouse server, Positions snapshot) {
        this.assignment = assignment;
        this.delivery = delivery;
        this.feed = feed;
        this.target = new TargetTable(server, assignment.table());
        this.views = new ViewRecovery(server, assignment.table());
        this.snapshot = snapshot;
        this.batch = new Batch(assignment);
    }

    /** Returns false if the assignment ended first. */
    boolean finish(Attempt attempt) {
        if (!assignment.await(() -> delivery.target().isOver(attempt.token(), attempt.deadline()))) {
            return false;
        }
        keepAbsent(attempt);
        LOG.info(
                "{}: {} of {} in an unfinished batch had landed",
                assignment.table(),
                Words.number(rows - absent()),
                Words.count(rows, "row"));
        Optional<String> doubt = Optional.empty();
        if (absent() < rows && views.exist()) {
            doubt = views.catchUp(attempt, rows - landed, () -> {
                read(attempt, batch::add);
                delivery.insert(batch.rows(), delivery.again(attempt));
            });
            keepAbsent(attempt);
            // The views have had these rows under the old token, and will count them again under the new one.
            doubt = doubt.or(() -> absent() > 0 ? Optional.of(ViewRecovery.TOKEN_WITHOUT_ROWS) : Optional.empty());
        }
        if (absent() > 0 && delivery.target().hasReplicas()) {
            // Another replica may still commit the insert. Only under the same token do the two count as one.
            delivery.insert(batch.rows(), delivery.again(absent() == rows ? attempt : attempt.forRemainder()));
            keepAbsent(attempt);
        }
        Attempt next = delivery.attempt(attempt.upTo(), attempt.blocksBefore(), attempt.tombstones());
        delivery.insert(batch.rows(), absent() == rows ? next : next.forRemainder());
        doubt.ifPresent(reason -> batch.setAside(DeadLetter.ofView(
                assignment.topics(),
                "the insert of " + attempt.deadline(),
                "A materialized view of " + assignment.table().target() + " may be off by up to "
                        + Words.count(rows, "row") + ", since an insert was cut short and " + reason
                        + ". Rebuild the views from the table.")));
        delivery.commit(
                batch.deadLetters(), rows, attempt.upTo(), delivery.progress().swept());
        feed.seek(attempt.upTo());
        return true;
    }

    private int absent() {
        return batch.rows().rows();
    }

    private void read(Attempt attempt, Consumer<Write> writes) {
        batch.clear();
        Intake intake = new Intake(
                assignment.topics(),
                assignment.migration().validator(assignment.started()),
                snapshot,
                writes,
                batch::setAside);
        feed.read(delivery.progress().applied(), attempt.upTo(), intake);
        Optional.ofNullable(attempt.tombstones())
                .map(Base64.getDecoder()::decode)
                .ifPresent(intake::chunk);
    }

    /** Leaves in the batch only the writes that the table lacks. */
    private void keepAbsent(Attempt attempt) {
        rows = 0;
        landed = 0;
        read(attempt, write -> {
            rows++;
            unchecked.add(write);
            if (unchecked.size() == LOOKUP_ROWS) {
                check();
            }
        });
        check();
    }

    /** A later version counts too, since a merge may have put it in the row's place. */
    private void check() {
        Map<Identity, Write> stored =
                target.find(unchecked.stream().map(Write::identity).toList());
        for (Write write : unchecked) {
            Write found = stored.get(write.identity());
            if (write.isNewerThan(found)) {
                batch.add(write);
            } else if (requireNonNull(found).version().equals(write.version())) {
                landed++;
            }
        }
        unchecked.clear();
    }
}
