package dev.thaw.runtime.role;

import dev.thaw.protocol.liveness.Lease;

/** The work of a {@link Scheduler}'s tasks. */
@FunctionalInterface
public interface Step {
    /**
     * Works until the lease ends, or returns earlier. The task is then run again: at once if it has {@link Lease#worked}, after a short
     * pause if it has not, and after a growing pause if it throws.
     */
    void run(Task task, Lease lease);
}
