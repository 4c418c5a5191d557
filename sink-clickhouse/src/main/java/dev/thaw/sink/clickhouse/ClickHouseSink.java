package dev.thaw.sink.clickhouse;

import dev.thaw.core.Waiting;
import dev.thaw.core.config.Environment;
import dev.thaw.core.control.Authority;
import dev.thaw.core.kafka.Anchor;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.Positions;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.role.Role;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.state.ClickHouseProgress.Attempt;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.TargetSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Stores each write of the live log and the backlog in ClickHouse once. It fills one batch while it inserts another. */
public final class ClickHouseSink implements Role {
    /** The longest that a record waits for company. */
    private static final Duration FLUSH = Duration.ofMillis(200);

    private static final Duration TABLE_CHECK = Duration.ofSeconds(5);

    private final Environment environment;
    private final Duration maxLag;

    /** @param maxLag within which a change to the target must close the gate */
    public ClickHouseSink(Environment environment, Duration maxLag) {
        this.environment = environment;
        this.maxLag = maxLag;
    }

    @Override
    public void run(Assignment assignment) {
        if (!Authority.of(assignment.started()).fillsClickHouse()) {
            DeadLettersOnly.run(assignment);
            return;
        }
        try (FencedWriter writer = assignment.fence();
                ClickHouse server =
                        new ClickHouse(environment, assignment.migration().name() + ":sink-clickhouse")) {
            TargetSchema schema = new TargetSchema(server, assignment.table());
            schema.requireAsDefined();
            if (!assignment.await(() -> snapshot(assignment).isPresent())) {
                return;
            }
            Positions snapshot = snapshot(assignment).orElseThrow();
            Delivery delivery = new Delivery(assignment, writer, server, maxLag);
            try (Feed feed = new Feed(assignment, delivery.progress().applied())) {
                Attempt attempt = delivery.progress().attempt();
                if (attempt == null || new Recovery(assignment, delivery, feed, server, snapshot).finish(attempt)) {
                    try (Sweep sweep = Sweep.isNeeded(assignment.table())
                            ? new Sweep(assignment, server, delivery::progress, snapshot)
                            : null) {
                        stream(assignment, delivery, feed, schema, snapshot, sweep);
                    }
                }
            }
        }
    }

    private static Optional<Positions> snapshot(Assignment assignment) {
        return assignment.board().get(Board.BRIDGE).map(BridgeProgress::first).map(Moment::positions);
    }

    private static void stream(
            Assignment assignment,
            Delivery delivery,
            Feed feed,
            TargetSchema schema,
            Positions snapshot,
            @Nullable Sweep sweep) {
        ExecutorService inserter = Executors.newSingleThreadExecutor();
        FastIntake filling = new FastIntake(assignment, snapshot);
        FastIntake spare = new FastIntake(assignment, snapshot);
        Future<?> inserting = inserter.submit(delivery::lookForChanges);
        Place handedOver = feed.place();
        Instant flushAt = Instant.now();
        Instant checkAt = Instant.now().plus(TABLE_CHECK);
        try {
            while (assignment.isActive()) {
                feed.poll(filling);
                Instant now = Instant.now();
                if (!filling.batch().isFull() && !inserting.isDone()) {
                    continue;
                }
                Waiting.result(inserting);
                if (now.isAfter(checkAt)) {
                    schema.requireAsDefined();
                    assignment.worked();
                    checkAt = now.plus(TABLE_CHECK);
                }
                if (sweep != null && filling.batch().isFull()) {
                    sweep.yieldToSink();
                }
                Place place = feed.place();
                boolean mayFlush = filling.batch().isFull() || now.isAfter(flushAt);
                Sweep.Step step = mayFlush && sweep != null ? sweep.take() : null;
                if (mayFlush && (step != null || !place.equals(handedOver))) {
                    FastIntake full = filling;
                    Optional.ofNullable(step).map(Sweep.Step::tombstones).ifPresent(full::chunk);
                    filling = spare;
                    filling.batch().clear();
                    spare = full;
                    List<Anchor> read = feed.takeAnchors();
                    inserting = inserter.submit(() -> {
                        delivery.deliver(full.batch(), place, read, step);
                        if (delivery.isLookDue()) {
                            delivery.lookForChanges();
                        }
                    });
                    handedOver = place;
                    flushAt = now.plus(FLUSH);
                } else if (mayFlush && delivery.isLookDue()) {
                    inserting = inserter.submit(delivery::lookForChanges);
                }
            }
        } finally {
            inserter.shutdown();
            // An insert that is under way gets to commit, so that the next start has nothing to recover.
            Waiting.until(Duration.ofMinutes(3), inserter::isTerminated);
        }
    }
}
