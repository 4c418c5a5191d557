package dev.thaw.model.scan;

/**
 * A group's row count and the sum of its row hashes, modulo 2^64.
 *
 * <p>A row's hash is the upper half of the MD5 of its values' texts, joined with {@code |}. Each warehouse builds those
 * texts in its own SQL. If one prints a value unlike the other, rows are fetched that did not need to be.
 */
public record Fingerprint(long rows, long hash) {
    public static final Fingerprint EMPTY = new Fingerprint(0, 0);

    public Fingerprint plus(Fingerprint other) {
        return new Fingerprint(rows + other.rows, hash + other.hash);
    }
}
