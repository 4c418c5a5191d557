package dev.thaw.liveness;

import dev.thaw.model.Waiting;
import java.util.function.BooleanSupplier;

/** A role's right to work on one table, under one definition of that table. */
public interface Lease {
    /**
     * False once the process is stopping, another instance has the table, or its definition or phase says so. A call is
     * also a sign of life: see {@link Liveness}.
     */
    boolean isActive();

    /** Waits for the condition, and returns false if the lease ended first. */
    default boolean await(BooleanSupplier condition) {
        Waiting.until(() -> !isActive() || condition.getAsBoolean());
        return isActive();
    }

    /** Whether the scheduler wants this run's lane back, so that it should put nothing off. */
    default boolean isContended() {
        return false;
    }

    /** Says that a step has succeeded, which clears any problem shown in {@code status}. */
    void worked();
}
