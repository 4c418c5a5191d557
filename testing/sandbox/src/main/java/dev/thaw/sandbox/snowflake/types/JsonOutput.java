package dev.thaw.sandbox.snowflake.types;

/** What {@code STRICT_JSON_OUTPUT} chooses. */
public enum JsonOutput {
    /** Prints {@code undefined}, {@code NaN} and {@code Infinity}, which are not JSON. */
    LENIENT,
    STRICT
}
