package dev.thaw.sandbox.snowflake.catalog;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What {@code ALTER TABLE ... SET} changes. Times are in epoch milliseconds.
 *
 * @param expiredBefore history before this time is gone for good, even if the retention is raised again
 * @param trackedSince when change tracking was turned on, or null while it is off
 */
public record TableOptions(
        String comment,
        String clusterBy,
        int retentionDays,
        long expiredBefore,
        @Nullable Long trackedSince) {
    static final TableOptions DEFAULT = new TableOptions("", "", 1, 0, null);

    public TableOptions with(String option, String value, long now) {
        return switch (option) {
            case "COMMENT" -> new TableOptions(value, clusterBy, retentionDays, expiredBefore, trackedSince);
            case "CLUSTER BY" -> new TableOptions(comment, value, retentionDays, expiredBefore, trackedSince);
            case "DATA_RETENTION_TIME_IN_DAYS" ->
                new TableOptions(comment, clusterBy, days(option, value), historyStart(now), trackedSince);
            case "CHANGE_TRACKING" -> {
                Long since = trackedSince == null ? now : trackedSince;
                yield new TableOptions(
                        comment, clusterBy, retentionDays, expiredBefore, isTrue(option, value) ? since : null);
            }
            default -> throw SnowflakeException.unsupported("the table option " + option);
        };
    }

    public long historyStart(long now) {
        return Math.max(expiredBefore, now - Duration.ofDays(retentionDays).toMillis());
    }

    private static int days(String option, String value) {
        if (!value.matches("[1-8]?\\d|90")) {
            throw invalid(option, value);
        }
        return Integer.parseInt(value);
    }

    private static boolean isTrue(String option, String value) {
        if (!value.matches("(?i)true|false")) {
            throw invalid(option, value);
        }
        return Boolean.parseBoolean(value);
    }

    private static SnowflakeException invalid(String option, String value) {
        return SnowflakeException.compilation(
                "001008", "22023", "invalid value [" + value + "] for parameter '" + option + "'");
    }
}
