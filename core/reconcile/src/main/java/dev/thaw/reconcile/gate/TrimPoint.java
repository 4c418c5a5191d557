package dev.thaw.reconcile.gate;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import java.util.Optional;

/**
 * The places before which nothing needs a table's records any more: no role, no rollback, no retry, and no comparison that is yet to
 * begin. It is a pure function of the evidence.
 */
public record TrimPoint(Positions live, long backlog) {
    /** Empty after a cutover, when the log is all that says what ClickHouse must hold. */
    public static Optional<TrimPoint> of(Evidence evidence) {
        ClickHouseProgress sink = evidence.clickhouse().orElse(null);
        if (sink == null
                || !evidence.authority().underWay()
                || evidence.authority().holdsSnowflakeChanges()) {
            return Optional.empty();
        }
        BridgeProgress bridge = evidence.bridge();
        Checkpoint shipped = bridge.checkpoint();
        Ledger.Proof proof = evidence.ledger().proof();
        Positions start = Positions.start(evidence.table().partitions());
        long stored = sink.settled().backlog();
        if (shipped == null || proof == null) {
            // The first comparison reads no chunk of the snapshot. The sweep may still read the live log from its
            // start.
            long snapshot = requireNonNullElse(bridge.backfillEnd(), bridge.window() == null ? 0 : stored);
            return Optional.of(new TrimPoint(start, Math.min(stored, snapshot)));
        }
        // Snowflake has all that a checkpoint includes, and the monitor reads at none before its last.
        Checkpoint compared = proof.checkpoint();
        Positions live = sink.settled().live().min(shipped.positions()).min(compared.positions());
        // A retry reads the log from the dead letter's record on.
        return Optional.of(new TrimPoint(
                evidence.deadLetters() > 0 ? start : live,
                Math.min(stored, Math.min(shipped.backlogEnd(), compared.backlogEnd()))));
    }
}
