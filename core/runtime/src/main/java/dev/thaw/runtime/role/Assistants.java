package dev.thaw.runtime.role;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.runtime.config.Config;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Threads that help with the backfill of any table, whichever instance has the lease on it. */
public final class Assistants {
    private static final Duration PAUSE = Duration.ofMillis(250);

    private static final Duration LONG_PAUSE = Duration.ofSeconds(3);

    private final Migration migration;
    private final RoleName name;
    private final Role work;
    private final List<Supervisor> threads = new ArrayList<>();
    private volatile List<Table> tables = List.of();

    /** @param work returns at once if there is nothing to do for the table */
    public Assistants(Migration migration, RoleName name, Role work, int count) {
        this.migration = migration;
        this.name = name;
        this.work = work;
        IntStream.range(0, count)
                .forEach(i -> threads.add(
                        new Supervisor(name.toString(), "splits", migration.clock(), () -> round(threads.get(i)))));
    }

    public void serve(List<Table> all) {
        tables = all;
        threads.forEach(Supervisor::start);
    }

    /** A table that fails holds up no other. */
    private void round(Supervisor thread) {
        Map<TargetName, TableControl> controls = migration.controlLog().tables(Duration.ofSeconds(1));
        RuntimeException failure = null;
        for (Table table : tables) {
            TableControl control = requireNonNull(controls.get(table.target()));
            try {
                if (control.phase() == Phase.BACKFILL && !thread.isStopping() && hasSplits(table)) {
                    work.run(new TableLease(migration, name, thread, control), control);
                }
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
        thread.worked();
        Waiting.sleep(tables.size() <= Config.FEW_TABLES ? PAUSE : LONG_PAUSE);
    }

    private boolean hasSplits(Table table) {
        ProgressStore store = tables.size() <= Config.FEW_TABLES
                ? migration.progress(table)
                : migration.survey(LONG_PAUSE).progress(table);
        return store.get(SnapshotPlan.ENTRY)
                .filter(plan -> plan.state() == SnapshotPlan.State.OPEN)
                .isPresent();
    }

    public void stop() {
        threads.forEach(Supervisor::stop);
    }

    public void awaitEnd() {
        Instant deadline = migration.clock().instant().plusSeconds(1);
        threads.forEach(thread -> thread.awaitEnd(deadline));
    }
}
