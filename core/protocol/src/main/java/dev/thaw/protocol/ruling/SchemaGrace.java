package dev.thaw.protocol.ruling;

import dev.thaw.core.ThawException;
import dev.thaw.model.Sleeper;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.kafka.CompactedTopic;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.Heartbeat;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/** Keeps a record from being given up on just because Thaw has yet to follow a change of the table in Snowflake. */
public record SchemaGrace(
        ControlLog controlLog,
        ProgressStore store,
        CompactedTopic verdicts,
        TableControl started,
        Clock clock,
        Sleeper sleeper) {
    /** The number of the definition from which the bridge cannot go on without the operator, or -1. */
    public static final ProgressStore.Entry<Integer> BLOCKED =
            new ProgressStore.Entry<>("schema.blocked", Integer.class);

    private static final Duration LONGEST = Duration.ofSeconds(15);
    private static final Duration POLL = Duration.ofMillis(100);

    /**
     * Returns once the bridge has looked at the table after a record was written, or cannot do so soon.
     *
     * @throws ThawException if the definition has changed, or is about to
     */
    public void await(Instant written) {
        if (started.authority().underWay()) {
            Instant deadline = clock.instant().plus(LONGEST);
            Set<Instant> checkpoints = new HashSet<>();
            while (mustWait(written, checkpoints) && clock.instant().isBefore(deadline)) {
                store.hurry();
                requireSameDefinition();
                sleeper.sleep(POLL);
            }
        }
        requireSameDefinition();
    }

    /** @param checkpoints the times of those seen so far. Their numbers would not do, since a repair takes one with no look at the table */
    private boolean mustWait(Instant written, Set<Instant> checkpoints) {
        Checkpoint checkpoint = bridge().checkpoint();
        checkpoints.add(checkpoint == null ? Instant.EPOCH : checkpoint.time());
        // The first was there before the wait, and the second may have begun before it.
        return checkpoints.size() < 3
                && (checkpoint == null || checkpoint.time().isBefore(written))
                && store.get(ProgressStore.health(RoleName.BRIDGE))
                        .map(own -> Heartbeat.of(verdicts, RoleName.BRIDGE, own, started.target())
                                .map(heartbeat -> heartbeat.beat().extend(own))
                                .orElse(own))
                        .filter(health -> health.isRunning(clock.instant()))
                        .isPresent();
    }

    private BridgeProgress bridge() {
        return store.get(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
    }

    private void requireSameDefinition() {
        if (isOutdated()) {
            throw outdated();
        } else if (started.authority().underWay() && store.get(BLOCKED).orElse(-1) == started.definitionNumber()) {
            throw ThawException.refused(
                    started.table()
                            + ": a record waits, since it may fit the table as it is in Snowflake now. See what the bridge waits for.");
        }
    }

    boolean isOutdated() {
        return controlLog.current(started.target()).definitionNumber() != started.definitionNumber();
    }

    ThawException outdated() {
        return ThawException.unavailable(started.table() + " has just got a new definition. Try again.");
    }
}
