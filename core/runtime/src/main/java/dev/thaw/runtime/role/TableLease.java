package dev.thaw.runtime.role;

import dev.thaw.liveness.Lease;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.Migration;
import java.time.Duration;

/** A task's lease, which also ends when its table gets a new definition or no longer needs the role. */
final class TableLease implements Lease {
    private static final Duration TOPIC_CHECK = Duration.ofSeconds(5);

    private final Migration migration;
    private final RoleName role;
    private final TableControl started;
    private final Lease lane;
    private final Stopwatch sinceTopicCheck;
    private volatile boolean outdated;

    private TableLease(Migration migration, RoleName role, TableControl started, Lease lane) {
        this.migration = migration;
        this.role = role;
        this.started = started;
        this.lane = lane;
        this.sinceTopicCheck = new Stopwatch(migration.clock()).restart();
    }

    /** Runs the role on a task's table, as the control log has that now. */
    static Step step(Migration migration, RoleName name, Role role) {
        return (task, lane) -> {
            Thread.currentThread().setName(name + " on " + task.target());
            TableControl control = migration.controlLog().current(task.target());
            if (name.serves(control)) {
                migration.requireSameTopics(control);
                new TableLease(migration, name, control, lane).run(role);
            }
        };
    }

    private void run(Role work) {
        try {
            work.run(this, started);
        } catch (RuntimeException e) {
            // A step that is cut short may fail for that reason alone.
            if (!outdated) {
                throw e;
            }
        }
    }

    @Override
    public synchronized boolean isActive() {
        if (!lane.isActive()) {
            return false;
        }
        TableControl control = migration.controlLog().recent(started.target());
        if (sinceTopicCheck.hasRun(TOPIC_CHECK)) {
            migration.requireSameTopics(control);
            sinceTopicCheck.restart();
        }
        outdated = !role.goesOn(started, control);
        return !outdated;
    }

    @Override
    public boolean isContended() {
        return lane.isContended();
    }

    @Override
    public void worked() {
        lane.worked();
    }
}
