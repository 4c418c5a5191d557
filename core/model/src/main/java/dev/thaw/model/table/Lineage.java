package dev.thaw.model.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to a column since its table was first defined, as far as older records and producers depend on it.
 *
 * @param formerSourceNames those that it had in Snowflake, like {@code formerTargetNames} in ClickHouse
 * @param fill for a column that was added with a default, the text of the value that a record gets which lacks it
 * @param relaxed whether it has lost its NOT NULL, which then outweighs a type in the config
 * @param dropped whether Snowflake no longer has it. ClickHouse still gets what producers send, and nothing compares it
 */
public record Lineage(
        List<String> formerSourceNames,
        List<String> formerTargetNames,
        @Nullable String fill,
        boolean relaxed,
        boolean dropped) {
    public static final Lineage NONE = new Lineage(List.of(), List.of(), null, false, false);
}
