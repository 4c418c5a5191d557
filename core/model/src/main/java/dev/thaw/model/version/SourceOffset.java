package dev.thaw.model.version;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A place in the source table's history: a commit time, with the positions that the Snowflake sink had applied at that time.
 *
 * @param tableCreated tells the source table from another that has since taken its name
 * @param schema null in an offset of an earlier format, and until the reader has looked
 */
public record SourceOffset(
        Instant time,
        Positions positions,
        String tableCreated,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable SchemaStamp schema) {
    private static final String NO_TABLE = "none";

    public SourceOffset(Instant time, Positions positions, String tableCreated) {
        this(time, positions, tableCreated, null);
    }

    public SourceOffset stamped(SchemaStamp stamp) {
        return new SourceOffset(time, positions, tableCreated, stamp);
    }

    /** A later time up to which nothing has changed. */
    public SourceOffset standingUntil(Instant later) {
        return new SourceOffset(later, positions, tableCreated, schema);
    }

    /** A later time at which there is no source table to read. */
    public SourceOffset withoutTable(Instant later) {
        return new SourceOffset(later, positions, NO_TABLE, schema);
    }

    public boolean hasTable() {
        return !tableCreated.equals(NO_TABLE);
    }
}
