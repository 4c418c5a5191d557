package dev.thaw.operations.init;

/** What {@code init} does with a target that exists, and that Thaw cannot write to as it is. */
public enum UnfitTarget {
    REFUSE,
    /** Copies it into the right shape, and keeps the old table. */
    ADOPT
}
