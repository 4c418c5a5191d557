package dev.thaw.runtime.role;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import java.time.Duration;

/** Runs a role on a table, on a supervised thread, whenever the table's phase needs that role. */
final class Worker {
    private static final Duration IDLE = Duration.ofSeconds(10);

    private final Migration migration;
    private final RoleName name;
    private final Role role;
    private final Table table;
    private final Supervisor supervisor;

    Worker(Migration migration, RoleName name, Role role, Table table) {
        this.migration = migration;
        this.name = name;
        this.role = role;
        this.table = table;
        this.supervisor = new Supervisor(name.toString(), table.toString(), migration.clock(), this::runOnce);
        supervisor.start();
    }

    private void runOnce() {
        TableControl control = migration.controlLog().current(table.target());
        if (name.serves(control)) {
            migration.requireSameTopics(control);
            role.run(new TableLease(migration, name, supervisor, control), control);
        } else {
            supervisor.worked();
            Waiting.until(IDLE, supervisor::isStopping);
        }
    }

    Table table() {
        return table;
    }

    Supervisor supervisor() {
        return supervisor;
    }
}
