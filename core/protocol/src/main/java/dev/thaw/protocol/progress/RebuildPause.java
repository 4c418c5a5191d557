package dev.thaw.protocol.progress;

import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.FencedWriter;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Keeps the bridge or the ClickHouse sink from working while a rebuild puts another table in place. The rebuild stores its stage and
 * then fences the role, and a role fences and then reads the stage. So no run that has missed the stage can write.
 */
public final class RebuildPause implements Lease {
    private final Migration migration;
    private final TableControl started;
    private final RoleName role;
    private final Lease lease;

    /** A lease that has ended stays so, even if the rebuild gives up. */
    private volatile boolean paused;

    public RebuildPause(Migration migration, TableControl started, RoleName role, Lease lease) {
        this.migration = migration;
        this.started = started;
        this.role = role;
        this.lease = lease;
    }

    /** Call it after fencing. If it returns false, the run is to end, and the next will have the new definition. */
    public boolean admits() {
        if (store().getSettled(ProgressStore.REBUILD)
                .filter(rebuild -> rebuild.pauses(role))
                .isEmpty()) {
            return migration.controlLog().current(started.target()).definitionNumber() == started.definitionNumber();
        }
        lease.await(() -> {
            Optional<RebuildProgress> pausing = pausing();
            if (pausing.filter(rebuild -> rebuild.isAbandoned(migration.clock().instant()))
                    .isPresent()) {
                takeOver();
            }
            lease.worked();
            return pausing.isEmpty();
        });
        return false;
    }

    /** Whoever holds this may store the stage. */
    public static FencedWriter fenceCommand(Migration migration, Table table) {
        return migration.broker().fence(migration.topics(table).prefix() + ".rebuild");
    }

    /** A command that has died before it stored an exchange has changed nothing, and once fenced it cannot. */
    private void takeOver() {
        if (pausing().map(RebuildProgress::exchange).isPresent()) {
            throw ThawException.refused("A rebuild of " + started.target()
                    + " stopped while it was switching tables. Run `thaw rebuild` again.");
        }
        try (FencedWriter writer = fenceCommand(migration, started.table())) {
            if (store().getSettled(ProgressStore.REBUILD)
                    .map(RebuildProgress::exchange)
                    .isEmpty()) {
                writer.commit(store().record(
                                ProgressStore.REBUILD,
                                RebuildProgress.over(migration.clock().instant())));
            }
        }
    }

    private Optional<RebuildProgress> pausing() {
        return store().get(ProgressStore.REBUILD).filter(rebuild -> rebuild.pauses(role));
    }

    private ProgressStore store() {
        return migration.progress(started.table());
    }

    @Override
    public boolean isActive() {
        return lease.isActive() && !isPaused();
    }

    private boolean isPaused() {
        if (pausing().isPresent()) {
            paused = true;
        }
        return paused;
    }

    @Override
    public boolean await(BooleanSupplier condition) {
        return lease.await(() -> isPaused() || condition.getAsBoolean()) && !paused;
    }

    @Override
    public boolean isContended() {
        return lease.isContended();
    }

    @Override
    public void worked() {
        lease.worked();
    }
}
