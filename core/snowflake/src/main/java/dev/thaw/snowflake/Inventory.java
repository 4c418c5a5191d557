package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.literal;

import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a database holds, as far as the role may see it. */
public record Inventory(Snowflake session, String database) {
    /**
     * Something in Snowflake that reads or writes tables by itself.
     *
     * @param text its statement or body. For a stream, the names of its source and of that one's tables
     */
    public record Job(String kind, SourceName name, String text) {
        /** Goes by the name in the text, so SQL that is put together at run time is missed. */
        public boolean touches(SourceName table) {
            Pattern mention = Pattern.compile("(?i)(?<![\\w$.\"])(?:(?:" + part(table.database()) + "\\.)?(?:"
                    + part(table.schema()) + ")?\\.)?" + part(table.table()) + "(?![\\w$])");
            return mention.matcher(text).find();
        }

        private static String part(String name) {
            return "\"?" + Pattern.quote(name.replace("\"", "\"\"")) + "\"?";
        }
    }

    /** Every table and view, of one schema or of all. Thaw's own are left out. */
    public List<SourceName> objects(@Nullable String schema) {
        String sql = """
                SELECT TABLE_SCHEMA, TABLE_NAME FROM %s.INFORMATION_SCHEMA.TABLES
                WHERE TABLE_SCHEMA <> 'INFORMATION_SCHEMA' AND TABLE_TYPE <> 'TEMPORARY TABLE' AND %s ORDER BY 1, 2""".formatted(
                        Identifiers.quote(database), schema == null ? "TRUE" : "TABLE_SCHEMA = " + literal(schema));
        return session.list(sql, row -> new SourceName(database, row.getString(1), row.getString(2))).stream()
                .filter(name -> !name.table().matches("THAW_.+_POSITION"))
                .toList();
    }

    public List<Job> jobs() {
        List<Job> jobs = new ArrayList<>(
                shown("stream", row -> row.getString("table_name") + " " + row.getString("base_tables")));
        jobs.addAll(shown("task", row -> String.valueOf(row.getString("definition"))));
        jobs.addAll(shown("pipe", row -> String.valueOf(row.getString("definition"))));
        jobs.addAll(session.list(
                "SELECT PROCEDURE_SCHEMA, PROCEDURE_NAME, PROCEDURE_DEFINITION FROM " + Identifiers.quote(database)
                        + ".INFORMATION_SCHEMA.PROCEDURES ORDER BY 1, 2",
                row -> new Job(
                        "procedure",
                        new SourceName(database, row.getString(1), row.getString(2)),
                        String.valueOf(row.getString(3)))));
        return jobs;
    }

    private List<Job> shown(String kind, Snowflake.Mapper<String> text) {
        return session.list(
                "SHOW " + kind.toUpperCase(Locale.ROOT) + "S IN DATABASE " + Identifiers.quote(database),
                row -> new Job(
                        kind,
                        new SourceName(database, row.getString("schema_name"), row.getString("name")),
                        text.map(row)));
    }
}
