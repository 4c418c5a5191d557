package dev.thaw.runtime.role;

import dev.thaw.liveness.Lease;

/** The work of a {@link Scheduler}'s tasks. */
@FunctionalInterface
public interface Step {
    /**
     * Works until the lease ends, or returns earlier. The task is then run again: after a short pause if the step returned at once, after
     * a growing pause if it threw, and otherwise as soon as it has a lane.
     */
    void run(Task task, Lease lease);
}
