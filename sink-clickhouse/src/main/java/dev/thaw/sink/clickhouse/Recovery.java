package dev.thaw.sink.clickhouse;

import dev.thaw.core.Words;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Write;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.ClickHouseProgress.Attempt;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.core.table.Identity;
import dev.thaw.warehouse.clickhouse.TargetTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finishes a batch whose outcome is unknown. Tokens expire, so it does not rely on them: it lets the earlier insert
 * end, reads back what landed, and inserts only the rest.
 */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    /** Replicated tables keep a token for an hour. */
    private static final Duration TOKEN_SURELY_KNOWN = Duration.ofMinutes(10);

    private static final int LOOKUP_ROWS = 10_000;

    private final Assignment assignment;
    private final Delivery delivery;
    private final Feed feed;
    private final TargetTable target;
    private final Positions snapshot;
    private final Batch batch;
    private final List<Write> unchecked = new ArrayList<>();

    Recovery(Assignment assignment, Delivery delivery, Feed feed, TargetTable target, Positions snapshot) {
        this.assignment = assignment;
        this.delivery = delivery;
        this.feed = feed;
        this.target = target;
        this.snapshot = snapshot;
        this.batch = new Batch(assignment);
    }

    /** Returns false if the assignment ended first. */
    boolean finish(Attempt attempt) {
        if (!assignment.await(() -> delivery.target().isOver(attempt.token(), attempt.deadline()))) {
            return false;
        }
        Place from = delivery.progress().applied();
        read(from, attempt, batch::add);
        int rows = batch.rows().rows();
        // ClickHouse writes a table and its views one after the other. Only a repeat under the same token reaches
        // a view that missed rows which the table has.
        Instant wholeSince = attempt.wholeSince();
        if (wholeSince != null
                && Instant.now().isBefore(wholeSince.plus(TOKEN_SURELY_KNOWN))
                && delivery.target().viewsCanCatchUp()) {
            delivery.insert(batch.rows(), delivery.again(attempt));
        }

        batch.clear();
        read(from, attempt, this::keepIfAbsent);
        check();
        LOG.info(
                "{}: {} of {} in an unfinished batch had landed",
                assignment.table(),
                Words.number(rows - batch.rows().rows()),
                Words.count(rows, "row"));
        Attempt next = delivery.attempt(attempt.upTo(), attempt.tombstones());
        delivery.insert(batch.rows(), batch.rows().rows() == rows ? next : next.forRemainder());
        delivery.commit(batch.deadLetters(), rows, attempt.upTo(), delivery.progress().swept());
        feed.seek(attempt.upTo());
        return true;
    }

    private void read(Place from, Attempt attempt, Consumer<Write> writes) {
        Intake intake = new Intake(assignment.topics(), assignment.migration().validator(assignment.started()), snapshot, writes, batch::setAside);
        feed.read(from, attempt.upTo(), intake);
        Optional.ofNullable(attempt.tombstones()).map(Base64.getDecoder()::decode).ifPresent(intake::chunk);
    }

    private void keepIfAbsent(Write write) {
        unchecked.add(write);
        if (unchecked.size() == LOOKUP_ROWS) {
            check();
        }
    }

    /** A later version counts too, since a merge may have put it in the row's place. */
    private void check() {
        Map<Identity, Write> stored =
                target.find(unchecked.stream().map(Write::identity).toList());
        for (Write write : unchecked) {
            if (write.isNewerThan(stored.get(write.identity()))) {
                batch.add(write);
            }
        }
        unchecked.clear();
    }
}
