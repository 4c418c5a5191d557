package dev.thaw.monitor;

import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.config.Config;
import dev.thaw.core.config.Environment;
import dev.thaw.core.control.Authority;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Positions;
import dev.thaw.core.parity.Ledger;
import dev.thaw.core.parity.ParityEvent;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.role.Role;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.core.table.Minutes;
import dev.thaw.reconcile.ClickHouseWait;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.HazardFinder;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.snowflake.Snowflake;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Reads the minutes that are due back from both warehouses, at each checkpoint, and publishes the readings. */
public final class Prober implements Role {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);

    private final Config config;
    private final Environment environment;
    private final StreamsRunner streams;

    public Prober(Config config, Environment environment, StreamsRunner streams) {
        this.config = config;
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
            HazardFinder hazards = new HazardFinder(
                    migration, config, assignment.table(), clickhouse, () -> new Snowflake(environment, purpose));
            Instant lookAt = Instant.MIN;
            long probed = 0;
            while (assignment.isActive()) {
                streams.requireRunning();
                if (Instant.now().isAfter(lookAt)) {
                    migration.post(assignment.table(), Board.HAZARDS, hazards.find());
                    lookAt = Instant.now().plus(BETWEEN_LOOKS);
                }
                Ledger ledger = migration.ledger(assignment.table()).orElse(Ledger.EMPTY);
                Checkpoint checkpoint = ledger.checkpoint();
                Ledger.Proof proof = ledger.proof();
                // Until the last reading is in the ledger, its minutes would be read twice.
                if (checkpoint == null
                        || checkpoint.number() <= probed
                        || (proof == null ? 0 : proof.checkpoint().number()) < probed
                        || assignment.board().get(Board.TARGET).isEmpty()) {
                    Waiting.sleep(Duration.ofMillis(100));
                    continue;
                }
                Optional<Place> settled = ClickHouseWait.until(assignment, checkpoint);
                if (settled.isPresent()) {
                    Positions upTo = Authority.of(assignment.control())
                            .comparedTo(checkpoint, settled.get().live());
                    Waiting.result(migration.send(
                            migration.parityRecord(assignment.table(), probe(reconciler, ledger, checkpoint, upTo))));
                    probed = checkpoint.number();
                    assignment.worked();
                }
            }
        }
    }

    private static ParityEvent.Reading probe(
            Reconciler reconciler, Ledger ledger, Checkpoint checkpoint, Positions upTo) {
        ParityEvent.Start start = reconciler.start();
        Ledger.Proof proof = ledger.proof();
        Minutes due = ledger.dueMinutes();
        // Nothing says in which minute a change is that was made in ClickHouse behind Thaw's back.
        if (proof == null || due.isAll() || !ledger.accountsFor(start.targetMark())) {
            return reconciler.at(checkpoint).everything(upTo).findings().reading(start, checkpoint, upTo, Minutes.ALL);
        }
        Positions from = proof.checkedTo().max(checkpoint.positions());
        Findings findings = due.isEmpty() && from.reached(upTo)
                ? new Findings()
                : reconciler.at(checkpoint).minutes(due).liveLog(from, upTo).findings();
        return findings.reading(start, checkpoint, upTo, due);
    }
}
