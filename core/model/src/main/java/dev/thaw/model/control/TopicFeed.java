package dev.thaw.model.control;

import dev.thaw.model.table.TopicConfig;
import java.util.Map;

/**
 * The topic from which the relay takes a table's writes.
 *
 * @param defaults the SQL of each column's default in Snowflake, by its name there
 */
public record TopicFeed(TopicConfig topic, Map<String, String> defaults) {}
