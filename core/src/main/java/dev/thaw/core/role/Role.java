package dev.thaw.core.role;

/** A role's work on one table. */
@FunctionalInterface
public interface Role {
    /**
     * Works while the assignment is active. To fail, just throw: the role is run again after a pause, from its stored
     * progress. So there is one way to recover, from a lost connection and from a crash alike.
     */
    void run(Assignment assignment);
}
