package dev.thaw.runtime.role;

import dev.thaw.model.Waiting;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import java.time.Duration;
import java.util.List;

/** Runs an instance's {@link SplitTasks}. It needs no consumer group, since each split is claimed by itself. */
public final class SplitRunner implements AutoCloseable {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(250);

    private final SplitTasks tasks;
    private final Supervisor looking;

    /** @param worker loads one free split, or returns at once if there is none */
    public SplitRunner(Migration migration, Role worker, int lanes) {
        this.tasks = new SplitTasks(migration, worker, lanes, Waiting.daemon("splits"));
        this.looking = new Supervisor("bridge", "looking for splits", migration.clock(), this::look);
    }

    /** @param all the tables served so far, and any new ones */
    public void serve(List<Table> all) {
        tasks.serve(all);
        looking.start();
    }

    private void look() {
        tasks.look();
        looking.worked();
        Waiting.sleep(BETWEEN_LOOKS);
    }

    /** Starts to stop, so that the roles can do so at the same time. */
    public void stop() {
        looking.stop();
        tasks.serve(List.of());
    }

    @Override
    public void close() {
        stop();
        Waiting.until(Duration.ofSeconds(1), tasks.scheduler()::isQuiet);
    }
}
