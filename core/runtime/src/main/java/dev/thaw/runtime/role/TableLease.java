package dev.thaw.runtime.role;

import dev.thaw.model.Stopwatch;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.liveness.Liveness;
import java.time.Duration;

/** The lease of one run of a role. */
final class TableLease implements Lease {
    private static final Duration TOPIC_CHECK = Duration.ofSeconds(5);

    private final Migration migration;
    private final RoleName role;
    private final Supervisor supervisor;
    private final Liveness liveness;
    private final TableControl started;
    private final Stopwatch sinceTopicCheck;

    TableLease(Migration migration, RoleName role, Supervisor supervisor, TableControl started) {
        this.migration = migration;
        this.role = role;
        this.supervisor = supervisor;
        this.liveness = supervisor.liveness();
        this.started = started;
        this.sinceTopicCheck = new Stopwatch(migration.clock()).restart();
    }

    @Override
    public synchronized boolean isActive() {
        liveness.sign();
        if (supervisor.isStopping()) {
            return false;
        }
        TableControl control = migration.controlLog().recent(started.target());
        if (sinceTopicCheck.hasRun(TOPIC_CHECK)) {
            migration.requireSameTopics(control);
            sinceTopicCheck.restart();
        }
        return role.goesOn(started, control);
    }

    @Override
    public void worked() {
        liveness.sign();
        supervisor.worked();
    }
}
