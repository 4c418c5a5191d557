package dev.thaw.snowflake;

import dev.thaw.model.Formats;
import dev.thaw.model.Hazard;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;

/** Small runs of the reads that a migration depends on. They change nothing. */
public record SourceProbes(Snowflake session) {
    /** About 8 MB, which is far more than Snowflake puts into its answer. */
    private static final int LARGE_RESULT = 200_000;

    /** Each call has a text of its own, so that Snowflake does not answer from its result cache. */
    public long countAt(SourceName table, Instant time) {
        String sql = "SELECT COUNT(*) AS N%s FROM %s"
                .formatted(UUID.randomUUID().toString().substring(0, 8), SnowflakeSql.at(table, time));
        return session.one(sql, row -> row.getLong(1));
    }

    /** Fails if the changes cannot be read. The window is empty, since tracking may have just begun. */
    public void requireChanges(Table table) {
        Instant now = session.now();
        new ChangeTracking(session, table, null).changes(now, now).close();
    }

    /** The driver fetches a large result from cloud storage, which a firewall may keep it from. */
    public List<Hazard> largeResult() {
        String sql = "SELECT UUID_STRING() FROM TABLE(GENERATOR(ROWCOUNT => " + LARGE_RESULT + "))";
        LongAdder rows = new LongAdder();
        try (Cursor<String> result = session.query(sql, row -> row.getString(1))) {
            try {
                result.drain(text -> rows.increment());
            } catch (SnowflakeException e) {
                return List.of(new Hazard(
                        "The result could not be fetched from cloud storage. " + e.getMessage()
                                + " This machine must reach each host of the type STAGE that Snowflake lists.",
                        "SELECT SYSTEM$ALLOWLIST()"));
            }
        }
        return rows.sum() == LARGE_RESULT
                ? List.of()
                : List.of(new Hazard("Only " + Formats.count(rows.sum(), "row") + " of " + Formats.number(LARGE_RESULT)
                        + " arrived."));
    }
}
