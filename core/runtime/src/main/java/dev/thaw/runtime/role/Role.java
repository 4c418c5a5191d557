package dev.thaw.runtime.role;

import dev.thaw.liveness.Lease;
import dev.thaw.model.control.TableControl;

/** A role's work on one table. */
@FunctionalInterface
public interface Role {
    /**
     * Works while the lease is active. To fail, just throw: the role is run again after a pause, from its stored
     * progress. So there is one way to recover, from a lost connection and from a crash alike.
     *
     * @param control as the control log stood when this run began
     */
    void run(Lease lease, TableControl control);

    /** Closes what the runs have shared. */
    default void close() {}
}
