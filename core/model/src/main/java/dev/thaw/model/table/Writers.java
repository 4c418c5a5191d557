package dev.thaw.model.table;

import java.util.stream.Stream;

/** Who writes a table: producers that can be cut over, or jobs inside Snowflake that are only mirrored. */
public enum Writers {
    KAFKA,
    SNOWFLAKE;

    public static Writers parse(String text) {
        return Stream.of(values())
                .filter(writers -> writers.name().equalsIgnoreCase(text))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("write kafka or snowflake."));
    }
}
