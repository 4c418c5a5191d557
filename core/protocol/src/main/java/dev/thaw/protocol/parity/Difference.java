package dev.thaw.protocol.parity;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One row on which the warehouses disagree.
 *
 * @param fix the statement that removes a forged row. For any other, why ClickHouse cannot hold it and what to do
 */
public record Difference(
        Kind kind,
        String key,
        long minute,
        List<Cell> cells,
        @Nullable String fix) {
    public enum Kind {
        MISSING("is missing from ClickHouse"),
        EXTRA("is in ClickHouse only"),
        CHANGED("differs"),
        LOST_DELETE("was deleted, and ClickHouse has lost the tombstone"),
        STALE("has a row in ClickHouse that a later write should have ended"),
        DUPLICATE_KEY("is in Snowflake more than once"),
        NULL_KEY("has a NULL key in Snowflake"),
        FORGED("has a version in ClickHouse that Thaw never issued");

        private final String words;

        Kind(String words) {
            this.words = words;
        }
    }

    /** The values are text, cut to length, and null for NULL. */
    public record Cell(
            String column,
            @Nullable String expected,
            @Nullable String actual) {
        @Override
        public String toString() {
            return column + " should be " + shown(expected) + " and is " + shown(actual);
        }

        /** In quotes where a sentence would hide its ends, or pass it off as NULL. */
        public static String shown(@Nullable String value) {
            if (value == null) {
                return "NULL";
            }
            return value.isEmpty() || value.equals("NULL") || !value.equals(value.strip()) ? "'" + value + "'" : value;
        }
    }

    /** What the user has to do, where a repair cannot mend it. */
    public Optional<String> cure() {
        return switch (kind) {
            case DUPLICATE_KEY, NULL_KEY -> Optional.of("Mend the keys in Snowflake: each row needs one of its own.");
            case FORGED -> Optional.of("Remove it with: " + fix);
            default -> Optional.ofNullable(fix);
        };
    }

    public String symptom() {
        return "key " + key + " " + kind.words
                + (cells.isEmpty() ? "" : cells.stream().map(Cell::toString).collect(joining("; ", ": ", "")));
    }

    @Override
    public String toString() {
        return fix == null ? symptom() : symptom() + ". " + cure().orElseThrow();
    }
}
