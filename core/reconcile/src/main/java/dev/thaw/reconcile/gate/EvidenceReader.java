package dev.thaw.reconcile.gate;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.Hazards;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.Heartbeat;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SourceInputs;
import dev.thaw.protocol.progress.TargetWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a table's evidence. Where a role's {@link Heartbeat} says that a piece of it is unchanged, that piece counts as that recent. */
record EvidenceReader(Migration migration, TableControl control, ProgressStore store) {
    private static final Duration RECENT = Duration.ofMillis(190);

    Evidence read() {
        TargetName target = control.target();
        Map<RoleName, Health> health = new EnumMap<>(RoleName.class);
        Map<RoleName, Heartbeat> heartbeats = new EnumMap<>(RoleName.class);
        for (RoleName role : RoleName.values()) {
            store.get(ProgressStore.health(role)).ifPresent(own -> {
                Optional<Heartbeat> heartbeat = Heartbeat.of(migration.verdicts(), role, own, target);
                heartbeat.ifPresent(found -> heartbeats.put(role, found));
                health.put(
                        role, heartbeat.map(found -> found.beat().extend(own)).orElse(own));
            });
        }
        Map<RoleName, Instant> starts = new EnumMap<>(RoleName.class);
        Evidence.WATCHERS.forEach(role -> store.get(ProgressStore.started(role)).ifPresent(at -> starts.put(role, at)));
        BridgeProgress bridge = store.get(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
        Optional<Checkpoint> standing = Optional.ofNullable(heartbeats.get(RoleName.BRIDGE))
                .flatMap(heartbeat -> heartbeat.extend(target, bridge.checkpoint()));
        Ledger ledger = Ledger.of(migration.verdicts(), target);
        return new Evidence(
                migration.clock().instant(),
                control,
                new Evidence.Progress(
                        standing.map(bridge::at).orElse(bridge),
                        store.get(ProgressStore.CLICKHOUSE),
                        store.get(ProgressStore.SNOWFLAKE),
                        store.get(ProgressStore.FORWARDER),
                        RoleName.RELAY.serves(control) ? store.get(ProgressStore.RELAY) : Optional.empty(),
                        store.get(ProgressStore.REBUILD)),
                standing.map(ledger::standing).orElse(ledger),
                health,
                starts,
                store.get(ProgressStore.TARGET)
                        .map(watch -> new TargetWatch(
                                watch.mark(),
                                watch.cause(),
                                watch.looks(),
                                seenAt(heartbeats.get(RoleName.SINK_CLICKHOUSE), watch.looks(), watch.at()),
                                watch.problem())),
                store.get(ProgressStore.HAZARDS)
                        .map(seen -> new Hazards(
                                seenAt(
                                        heartbeats.get(RoleName.PARITY_MONITOR),
                                        seen.at().toEpochMilli(),
                                        seen.at()),
                                seen.found(),
                                seen.remarks())),
                staleness(),
                migration.heldLog(control.table()).read(bridge),
                Optional.empty());
    }

    private Optional<Staleness> staleness() {
        if (control.authority().hasProducers() || !control.authority().underWay()) {
            return Optional.empty();
        }
        return store.get(SourceInputs.ENTRY)
                .filter(SourceInputs::derived)
                .flatMap(inputs -> Staleness.of(
                        inputs, migration.controlLog().tables(RECENT).values()));
    }

    private Instant seenAt(@Nullable Heartbeat heartbeat, long number, Instant own) {
        return Optional.ofNullable(heartbeat)
                .flatMap(found -> found.heldUntil(control.target(), number))
                .filter(own::isBefore)
                .orElse(own);
    }
}
