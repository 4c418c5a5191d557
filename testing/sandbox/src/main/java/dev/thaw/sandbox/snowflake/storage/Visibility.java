package dev.thaw.sandbox.snowflake.storage;

import java.util.List;
import java.util.stream.Collectors;

/** The writes to a table that a reader sees: those numbered from 1 to {@code newest}, except the {@code hidden}. */
record Visibility(long newest, List<Long> hidden) {
    static final Visibility NOTHING = new Visibility(0, List.of());

    /** Adds a transaction's own write. */
    record Reader(Visibility committed, long ownWrite) {
        String liveRows() {
            return sees(TableStore.BORN) + " AND NOT " + sees(TableStore.DIED);
        }

        private String sees(String column) {
            return ownWrite == 0
                    ? committed.includes(column)
                    : "(" + committed.includes(column) + " OR " + column + " = " + ownWrite + ")";
        }
    }

    String includes(String column) {
        String except =
                hidden.stream().map(write -> " AND " + column + " <> " + write).collect(Collectors.joining());
        return "(" + column + " BETWEEN 1 AND " + newest + except + ")";
    }

    /** The lower bound is redundant, but it lets DuckDB skip every block of rows that the new writes did not touch. */
    String includesSince(Visibility earlier, String column) {
        long first = earlier.hidden.stream().min(Long::compare).orElse(earlier.newest + 1);
        return column + " >= " + first + " AND " + includes(column) + " AND NOT " + earlier.includes(column);
    }
}
