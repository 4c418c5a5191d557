package dev.thaw.bridge;

import dev.thaw.core.held.Holds;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.parity.Difference;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.reconcile.Baseline;
import dev.thaw.reconcile.Judgement;
import dev.thaw.reconcile.Mismatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A comparison of everything, row by row, round the real {@link Baseline} and {@link Judgement}. */
record SimulatedComparison(
        Table table,
        SimulatedKafka kafka,
        SimulatedSnowflake snowflake,
        SimulatedClickHouse clickhouse,
        List<Write> backlog) {

    record Result(Baseline baseline, List<Mismatch> found) {

        List<Write> repairs(Table table) {
            return found.stream()
                    .flatMap(mismatch -> mismatch.repair(table, baseline.checkpoint()).stream())
                    .toList();
        }

        long count(Difference.Kind kind) {
            return found.stream().filter(mismatch -> mismatch.kind() == kind).count();
        }
    }

    /** Empty where the real one fails, since the source has been replaced and the bridge has yet to notice. */
    Optional<Result> run(Checkpoint latest, Holds holds, Positions upTo) {
        Baseline baseline = Baseline.of(
                table,
                latest,
                holds,
                (from, to, visitor) -> kafka.writes(from, to).forEach(visitor));
        Checkpoint checkpoint = baseline.checkpoint();
        Map<Identity, Optional<Row>> expected = new HashMap<>();
        if (baseline.unchecked() == null) {
            if (!snowflake.isTableOf(checkpoint)) {
                return Optional.empty();
            }
            clickhouse.identities().forEach(identity -> expected.put(identity, Optional.empty()));
            snowflake
                    .rows(SimulatedBridge.time(checkpoint))
                    .forEach((identity, row) -> expected.put(identity, Optional.of(row)));
        }
        expected.putAll(baseline.overrides());

        List<Judgement.Outcome> outcomes = new ArrayList<>();
        expected.forEach((identity, row) -> outcomes.add(
                Judgement.atCheckpoint(table, checkpoint, identity, row.orElse(null), clickhouse.latest(identity))));
        Map<Identity, Write> lastLive = new HashMap<>();
        kafka.writes(checkpoint.positions(), upTo).forEach(write -> lastLive.put(write.identity(), write));
        lastLive.values()
                .forEach(write ->
                        outcomes.add(Judgement.ofLiveWrite(table, write, clickhouse.latest(write.identity()))));

        List<Mismatch> found = new ArrayList<>();
        for (Judgement.Outcome outcome : outcomes) {
            if (outcome instanceof Judgement.Outcome.Wrong wrong) {
                found.add(wrong.mismatch());
            } else if (outcome instanceof Judgement.Outcome.Superseded later) {
                Judgement.ofLaterRow(table, later.by(), issued(checkpoint, later.by()))
                        .ifPresent(found::add);
            }
        }
        clickhouse.identities().stream()
                .map(Simulation::key)
                .distinct()
                .flatMap(key -> clickhouse.tombstonesFor(key).stream())
                .filter(end -> end.version().position() < upTo.at(end.version().partition()))
                .forEach(end -> Judgement.ofStaleRow(checkpoint, end, clickhouse.latest(end.identity()))
                        .ifPresent(found::add));
        return Optional.of(new Result(baseline, found));
    }

    private Write issued(Checkpoint checkpoint, Write stored) {
        Version version = stored.version().original();
        return (version.isFromLog() ? kafka.writes(checkpoint.positions(), kafka.end()) : backlog)
                .stream()
                        .map(write -> version.isSwept()
                                        && Simulation.key(write.identity()).equals(Simulation.key(stored.identity()))
                                ? new Write(
                                        stored.identity(), null, write.version().swept())
                                : write)
                        .filter(write -> write.identity().equals(stored.identity())
                                && write.version().equals(version))
                        .findAny()
                        .orElse(null);
    }
}
