package dev.thaw.snowflake;

import static java.util.Map.entry;

import java.util.Map;

/** Whose time zone, formats and rules for names and JSON a session has. Each of those can change a query's answer. */
@SuppressWarnings("ImmutableEnumChecker") // The maps cannot be changed.
public enum SessionParameters {
    /** The same in every account, so that Thaw's own statements always mean the same. See also {@link SourceSession}. */
    THAWS(Map.ofEntries(
            entry("TIMEZONE", "UTC"),
            entry("QUOTED_IDENTIFIERS_IGNORE_CASE", "false"),
            entry("STRICT_JSON_OUTPUT", "true"),
            // Snowflake's defaults. They decide how a time or a binary inside a VARIANT is read.
            entry("TIMESTAMP_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM"),
            entry("TIMESTAMP_LTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM"),
            entry("TIMESTAMP_TZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM"),
            entry("TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3"),
            entry("DATE_OUTPUT_FORMAT", "YYYY-MM-DD"),
            entry("TIME_OUTPUT_FORMAT", "HH24:MI:SS"),
            entry("BINARY_OUTPUT_FORMAT", "HEX"))),

    /**
     * Those that the account gives the user, so that a query answers as it does for them. The one that is set changes no
     * answer: without it the driver cuts a {@code TIME} to milliseconds.
     */
    USERS(Map.of("JDBC_USE_SESSION_TIMEZONE", "true"));

    final Map<String, String> pinned;

    SessionParameters(Map<String, String> pinned) {
        this.pinned = pinned;
    }
}
