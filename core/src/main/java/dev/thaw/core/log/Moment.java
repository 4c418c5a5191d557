package dev.thaw.core.log;

import java.time.Instant;

/**
 * A Snowflake commit time, with the positions that the Snowflake sink had applied at that time.
 *
 * @param tableCreated tells the source table from another that has since taken its name
 */
public record Moment(Instant time, Positions positions, String tableCreated) {
    private static final String NO_TABLE = "none";

    /** A later time at which there is no source table to read. */
    public Moment withoutTable(Instant later) {
        return new Moment(later, positions, NO_TABLE);
    }

    public boolean hasTable() {
        return !tableCreated.equals(NO_TABLE);
    }
}
