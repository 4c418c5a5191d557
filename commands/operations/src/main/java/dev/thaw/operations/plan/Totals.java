package dev.thaw.operations.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.thaw.model.Formats;
import dev.thaw.snowflake.Profile;
import dev.thaw.snowflake.Profile.ColumnProfile;
import java.util.List;

/**
 * What the tables of a plan come to.
 *
 * @param bytes in Snowflake, where views take none
 * @param kafkaBytes the most that one replica of a backfill by comparison takes, before compression
 */
public record Totals(int tables, long rows, long values, long bytes, long kafkaBytes) {
    static final Totals NONE = new Totals(0, 0, 0, 0, 0);

    /** A backfill and three full comparisons together, at the pace of the scale benchmark: see docs/performance.md. */
    private static final double VALUES_PER_SECOND = 1_000_000;

    /** A row's version and its row id. */
    private static final int BYTES_PER_ROW = 16;

    Totals plus(TableSurvey survey) {
        Profile profile = survey.profile();
        long cells = profile.rows() * profile.columns().size();
        long encoded =
                profile.columns().stream().mapToLong(ColumnProfile::bytes).sum()
                        + cells
                        + profile.rows() * BYTES_PER_ROW;
        return new Totals(
                tables + 1,
                rows + profile.rows(),
                values + cells,
                bytes + survey.facts().bytes(),
                kafkaBytes + encoded);
    }

    /** Rounded up to a tenth. */
    @JsonProperty
    public double warehouseHours() {
        return Math.max(1, Math.ceil(values / VALUES_PER_SECOND / 360)) / 10;
    }

    List<String> lines() {
        return List.of(
                "In all: " + Formats.count(tables, "table") + ", " + Formats.count(rows, "row") + ", "
                        + megabytes(bytes) + " in Snowflake.",
                "Kafka's disk: only the changes. A backfill that has to be finished by comparison adds up to "
                        + megabytes(kafkaBytes) + " for each replica.",
                "Warehouse hours: roughly " + warehouseHours()
                        + " for the backfill and three full comparisons, at a million values a second.",
                "After that, the warehouse is awake for as long as any of these tables keeps changing.");
    }

    static String megabytes(long bytes) {
        return Formats.number((bytes + 999_999) / 1_000_000) + " MB";
    }
}
