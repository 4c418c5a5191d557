package dev.thaw.snowflake;

import dev.thaw.model.table.SourceName;
import java.util.Optional;

/**
 * What Snowflake's catalogue says about a table or a view. None of it takes a running warehouse.
 *
 * @param createdOn differs once it has been replaced or swapped. For a view, also once its query has changed, or anything under it, or the user's session parameters
 * @param rows 0 for a view, like {@code bytes}
 * @param retentionDays how far Time Travel reaches
 * @param query that of a view, and of each view under it. Empty for a table, and where Snowflake hides one
 */
public record SourceFacts(
        Kind kind,
        String createdOn,
        long rows,
        long bytes,
        int retentionDays,
        Tracking tracking,
        String clusterBy,
        String comment,
        String query) {
    public enum Kind {
        TABLE,
        DYNAMIC_TABLE,
        EXTERNAL_TABLE,
        HYBRID_TABLE,
        ICEBERG_TABLE,
        VIEW,
        MATERIALIZED_VIEW;

        /** As {@code GRANT} and {@code ALTER} spell it. */
        String keyword() {
            return (this == HYBRID_TABLE ? TABLE : this).toString();
        }

        /** Whether Snowflake works its rows out from other tables. */
        public boolean isDerived() {
            return this == VIEW || this == MATERIALIZED_VIEW || this == DYNAMIC_TABLE;
        }

        /** As in a sentence. */
        public String withArticle() {
            return (this == EXTERNAL_TABLE || this == ICEBERG_TABLE ? "an " : "a ") + this;
        }

        /** As {@code CREATE} spells it. */
        @Override
        public String toString() {
            return name().replace('_', ' ');
        }
    }

    /** What Snowflake can tell of changes to the rows. */
    public enum Tracking {
        /** Which rows have changed. */
        CHANGES,
        /** Only that something has. */
        TOKEN,
        /** Nothing, as for a view that may depend on the clock, or a table that is stored in another way. */
        NONE
    }

    /** Whether an equal change token proves that the rows are unchanged. Nothing else does. */
    public boolean hasChangeToken() {
        return tracking != Tracking.NONE;
    }

    /** Why it cannot be read as it was at a checkpoint, with the next step. */
    public Optional<String> lacksHistory(SourceName name) {
        if (retentionDays > 0) {
            return Optional.empty();
        }
        return Optional.of(name + " has no Time Travel, which checkpoints need. "
                + switch (kind) {
                    case EXTERNAL_TABLE ->
                        "It is an external table: let ClickHouse read its files, or move a copy of it.";
                    case TABLE, DYNAMIC_TABLE, HYBRID_TABLE, ICEBERG_TABLE -> "Run: " + keepHistoryStatement(name);
                    case VIEW -> "Set DATA_RETENTION_TIME_IN_DAYS to 1 or more on the tables that it reads.";
                    case MATERIALIZED_VIEW -> "Move a plain view of the same query instead.";
                });
    }

    public String trackChangesStatement(SourceName name) {
        return "ALTER " + kind.keyword() + " " + SnowflakeSql.name(name) + " SET CHANGE_TRACKING = TRUE";
    }

    public String keepHistoryStatement(SourceName name) {
        return "ALTER " + kind.keyword() + " " + SnowflakeSql.name(name) + " SET DATA_RETENTION_TIME_IN_DAYS = 1";
    }
}
