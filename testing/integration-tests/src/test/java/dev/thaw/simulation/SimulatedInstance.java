package dev.thaw.simulation;

import dev.thaw.core.ThawException;
import dev.thaw.model.Stopwatch;
import dev.thaw.runtime.role.Scheduler;
import dev.thaw.simulated.World;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** Does for a real scheduler what its runner's threads do. One that is killed starts again with nothing in memory. */
final class SimulatedInstance {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(700);

    private final World world;
    private final Function<SimulatedProcess, Tasks> start;
    private SimulatedProcess process;
    private Tasks tasks;
    private Stopwatch sinceLook;

    /** @param look finds out which tasks have work */
    record Tasks(Scheduler scheduler, Runnable look) {}

    SimulatedInstance(World world, Function<SimulatedProcess, Tasks> start) {
        this.world = world;
        this.start = start;
    }

    void step() {
        if (process == null) {
            process = new SimulatedProcess();
            tasks = start.apply(process);
            sinceLook = new Stopwatch(world);
        }
        if (sinceLook.hasRun(BETWEEN_LOOKS)) {
            sinceLook.restart();
            try {
                tasks.look.run();
            } catch (ThawException e) {
                e.rethrowUnless(ThawException.Kind.UNAVAILABLE);
            }
        }
        tasks.scheduler.dispatch();
        process.step();
    }

    void kill() {
        SimulatedProcess ending = process;
        process = null;
        if (ending != null) {
            ending.kill();
        }
    }

    /** What {@code status} would say of its tasks. */
    List<String> problems() {
        return process == null
                ? List.of()
                : tasks.scheduler.status().values().stream()
                        .map(Scheduler.Status::problem)
                        .filter(Objects::nonNull)
                        .toList();
    }
}
