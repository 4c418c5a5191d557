package dev.thaw.sandbox.snowflake.session;

import static java.util.Map.entry;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.types.JsonOutput;
import dev.thaw.sandbox.snowflake.types.Kind;
import dev.thaw.sandbox.snowflake.types.TimeValues;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** A session's or the user's parameters. Any name is accepted and echoed to the driver; those with a method here take effect. */
public final class Parameters {
    public static final String STAGED_BINDS_FROM = "CLIENT_STAGE_ARRAY_BINDING_THRESHOLD";

    private static final Map<String, Object> DEFAULTS = Map.ofEntries(
            entry("AUTOCOMMIT", true),
            entry("BINARY_OUTPUT_FORMAT", "HEX"),
            entry("CLIENT_HONOR_CLIENT_TZ_FOR_TIMESTAMP_NTZ", true),
            entry("CLIENT_MEMORY_LIMIT", 1536),
            entry("CLIENT_PREFETCH_THREADS", 2),
            entry("CLIENT_RESULT_CHUNK_SIZE", 160),
            entry(STAGED_BINDS_FROM, 65_280),
            entry("DATE_OUTPUT_FORMAT", "YYYY-MM-DD"),
            entry("JDBC_TREAT_DECIMAL_AS_INT", true),
            entry("LOCK_TIMEOUT", 43_200),
            entry("QUERY_TAG", ""),
            entry("STATEMENT_TIMEOUT_IN_SECONDS", 172_800),
            entry("STRICT_JSON_OUTPUT", false),
            entry("TIME_OUTPUT_FORMAT", "HH24:MI:SS"),
            entry("TIMESTAMP_LTZ_OUTPUT_FORMAT", ""),
            entry("TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3"),
            entry("TIMESTAMP_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM"),
            entry("TIMESTAMP_TZ_OUTPUT_FORMAT", ""),
            entry("TIMEZONE", "America/Los_Angeles"),
            entry("USE_CACHED_RESULT", true));

    /** The driver must report to nobody. */
    private static final Map<String, Object> FIXED = Map.of(
            "CLIENT_TELEMETRY_ENABLED", false,
            "CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", false);

    private final Map<String, Object> values = new ConcurrentHashMap<>();
    private final Map<String, Object> inherited;

    Parameters() {
        this(DEFAULTS);
    }

    private Parameters(Map<String, Object> inherited) {
        this.inherited = inherited;
    }

    /** The manual promises a user's parameters only to sessions that sign in later. */
    Parameters inherit() {
        return new Parameters(all());
    }

    public void set(String name, String text) {
        String key = name.toUpperCase(Locale.ROOT);
        Object standard = DEFAULTS.get(key);
        Object value = standard instanceof String ? text : typed(text);
        if (standard != null && standard.getClass() != value.getClass()) {
            throw SnowflakeException.compilation(
                    "001008", "22023", "invalid value [" + text + "] for parameter '" + key + "'");
        }
        if (key.equals("TIMEZONE")) {
            TimeValues.zone(text);
        }
        values.put(key, value);
    }

    public void unset(String name) {
        values.remove(name);
    }

    public Map<String, Object> all() {
        Map<String, Object> all = new TreeMap<>(inherited);
        all.putAll(values);
        all.putAll(FIXED);
        return all;
    }

    public String timeZone() {
        return (String) get("TIMEZONE");
    }

    /** How a date, a time or a timestamp becomes text where the statement gives no format. */
    public String outputFormat(Kind kind) {
        String own = (String) get(kind.name() + "_OUTPUT_FORMAT");
        return own.isEmpty() ? (String) get("TIMESTAMP_OUTPUT_FORMAT") : own;
    }

    public String queryTag() {
        return (String) get("QUERY_TAG");
    }

    public boolean autocommit() {
        return (Boolean) get("AUTOCOMMIT");
    }

    public JsonOutput jsonOutput() {
        return (Boolean) get("STRICT_JSON_OUTPUT") ? JsonOutput.STRICT : JsonOutput.LENIENT;
    }

    public long resultChunkBytes() {
        return (Integer) get("CLIENT_RESULT_CHUNK_SIZE") * 1_000_000L;
    }

    /** How many values an array bind needs to go through a stage, or 0 for never. */
    public int stagedBindsFrom() {
        return (Integer) get(STAGED_BINDS_FROM);
    }

    public Duration statementTimeout() {
        int seconds = (Integer) get("STATEMENT_TIMEOUT_IN_SECONDS");
        return seconds == 0 ? Duration.ofDays(7) : Duration.ofSeconds(seconds);
    }

    public Duration lockTimeout() {
        return Duration.ofSeconds((Integer) get("LOCK_TIMEOUT"));
    }

    private Object get(String name) {
        return Objects.requireNonNull(values.getOrDefault(name, inherited.get(name)));
    }

    private static Object typed(String text) {
        if (text.matches("(?i)true|false")) {
            return Boolean.valueOf(text);
        }
        return text.matches("\\d{1,9}") ? Integer.valueOf(text) : text;
    }
}
