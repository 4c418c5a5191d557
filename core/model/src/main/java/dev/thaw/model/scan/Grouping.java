package dev.thaw.model.scan;

/** How rows are grouped for fingerprints. */
public sealed interface Grouping {
    /** By minute, divided by the width and rounded down. */
    record ByTime(long width) implements Grouping {}

    /** By the remainder of the key's hash. */
    record ByKey(int modulus) implements Grouping {}
}
