package dev.thaw.monitor;

import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.config.Environment;
import dev.thaw.core.control.Phase;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Positions;
import dev.thaw.core.parity.Ledger;
import dev.thaw.core.parity.ParityEvent;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.role.Role;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.table.Minutes;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.snowflake.Snowflake;
import java.time.Duration;
import java.util.Optional;

/** Reads the minutes that are due back from both warehouses, at each checkpoint, and publishes the readings. */
public final class Prober implements Role {
    private final Environment environment;
    private final StreamsRunner streams;

    public Prober(Environment environment, StreamsRunner streams) {
        this.environment = environment;
        this.streams = streams;
    }

    @Override
    public void run(Assignment assignment) {
        Migration migration = assignment.migration();
        String purpose = migration.name() + ":parity-monitor";
        try (Snowflake snowflake = new Snowflake(environment, purpose);
                ClickHouse clickhouse = new ClickHouse(environment, purpose);
                Reconciler reconciler = new Reconciler(migration, assignment.started(), snowflake, clickhouse)) {
            long probed = 0;
            while (assignment.isActive()) {
                streams.requireRunning();
                Ledger ledger = migration.ledger(assignment.table()).orElse(Ledger.EMPTY);
                Checkpoint checkpoint = ledger.checkpoint();
                Ledger.Proof proof = ledger.proof();
                // Until the last reading is in the ledger, its minutes would be read twice.
                if (checkpoint == null
                        || checkpoint.number() <= probed
                        || (proof == null ? 0 : proof.checkpoint().number()) < probed) {
                    Waiting.sleep(Duration.ofMillis(100));
                } else if (assignment.await(() -> applied(assignment)
                        .filter(place -> place.reached(checkpoint))
                        .isPresent())) {
                    ParityEvent.Reading reading = probe(assignment, reconciler, ledger, checkpoint);
                    Waiting.result(migration.send(migration.parityRecord(assignment.table(), reading)));
                    probed = checkpoint.number();
                    assignment.worked();
                }
            }
        }
    }

    private static ParityEvent.Reading probe(
            Assignment assignment, Reconciler reconciler, Ledger ledger, Checkpoint checkpoint) {
        Positions upTo = assignment.control().phase() == Phase.CUT_OVER
                ? applied(assignment).orElseThrow().live()
                : checkpoint.positions();
        String mark = reconciler.tamperMark();
        Ledger.Proof proof = ledger.proof();
        Minutes due = ledger.dueMinutes();

        // Nothing in Kafka tells of a row that was changed in place in ClickHouse, or says in which minute it is.
        if (proof == null || due.isAll() || !mark.equals(proof.tamperMark())) {
            return reconciler.at(checkpoint).everything(upTo).findings().reading(checkpoint, upTo, Minutes.ALL, mark);
        }
        Positions from = proof.checkedTo().max(checkpoint.positions());
        Findings findings = due.isEmpty() && from.reached(upTo)
                ? new Findings()
                : reconciler.at(checkpoint).minutes(due).liveLog(from, upTo).findings();
        return findings.reading(checkpoint, upTo, due, mark);
    }

    private static Optional<ClickHouseProgress.Place> applied(Assignment assignment) {
        return assignment.board().get(Board.CLICKHOUSE).map(ClickHouseProgress::applied);
    }
}
