package dev.thaw.core.role;

import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.table.Table;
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
        this.supervisor = new Supervisor(name.toString(), table.toString(), this::runOnce);
        supervisor.start();
    }

    private void runOnce() {
        TableControl control = migration.control(table.target());
        if (name.serves(control)) {
            migration.requireSameTopics(control);
            role.run(new Assignment(migration, name, supervisor, control));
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
