package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.name;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import java.util.List;
import java.util.Map;

/**
 * The objects of a rehearsal in Snowflake.
 *
 * @param table has a name that nothing else has, and that of each other object begins with it
 */
public record ScratchObjects(Snowflake session, SourceName table) {
    SourceName named(String suffix) {
        return table.sibling(table.table() + "_" + suffix);
    }

    /** The name for a projection policy. */
    SourceName policy() {
        return named("POLICY");
    }

    /** Makes a small table for one probe. */
    SourceName probe(String suffix, String columns) {
        SourceName name = named(suffix);
        session.execute("CREATE OR REPLACE TABLE %s (%s) DATA_RETENTION_TIME_IN_DAYS = 1 CHANGE_TRACKING = TRUE"
                .formatted(name(name), columns));
        return name;
    }

    /** @param columns the type of each, by its name */
    public void createTable(Map<String, String> columns) {
        String declared = columns.entrySet().stream()
                .map(column -> Identifiers.quote(column.getKey()) + " " + column.getValue())
                .collect(joining(", "));
        session.execute("CREATE TABLE %s (%s) DATA_RETENTION_TIME_IN_DAYS = 1".formatted(name(table), declared));
    }

    /** As a job would that knows nothing of Thaw. */
    public void deleteBelow(String key, long end) {
        session.execute("DELETE FROM %s WHERE %s < %s".formatted(name(table), Identifiers.quote(key), end));
    }

    /** Drops all that has the table's name in its own, which includes a position table. */
    public void dropAll() {
        String like =
                " LIKE " + SnowflakeSql.literal("%" + table.table() + "%") + " IN SCHEMA " + SnowflakeSql.schema(table);
        for (String kind : List.of("VIEW", "TABLE")) {
            session.list("SHOW " + kind + "S" + like, row -> row.getString("name")).stream()
                    .filter(found -> found.contains(table.table()))
                    .forEach(found -> session.execute("DROP " + kind + " " + name(table.sibling(found))));
        }
        try {
            session.execute("DROP PROJECTION POLICY IF EXISTS " + name(policy()));
        } catch (SnowflakeException e) {
            // An edition that has no policies refuses this. A role that could make one may drop it.
            e.rethrowIfUnavailable();
        }
    }
}
