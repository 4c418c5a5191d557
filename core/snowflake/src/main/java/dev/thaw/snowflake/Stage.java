package dev.thaw.snowflake;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** An external stage, into which a snapshot is unloaded as Parquet. */
public record Stage(Snowflake session, SourceName name) {
    /** A file then fills one of ClickHouse's blocks of a million rows. Smaller ones make parts that have to be merged. */
    private static final long SMALLEST_FILE = 64 << 20;

    /** Snowflake refuses a limit above 5 GB. */
    private static final long LARGEST_FILE = 5_000_000_000L;

    /** Enough to keep several machines busy, and few enough to list in one record. */
    private static final int USUAL_FILES = 1_000;

    private static final int MAX_FILES = 8_000;

    /** Where its files are, with a slash at the end. */
    public String url() {
        List<String> urls;
        try {
            urls = session.list(
                    "DESCRIBE STAGE " + SnowflakeSql.name(name),
                    row -> row.getString("property").equals("URL")
                            ? requireNonNullElse(row.getString("property_value"), "")
                            : "");
        } catch (SnowflakeException e) {
            throw e.isNotFound()
                    ? ThawException.misconfigured("Snowflake has no stage " + name
                            + ", or the role may not use it. Check `stage`, and run: GRANT USAGE ON STAGE "
                            + SnowflakeSql.name(name) + " TO ROLE " + Identifiers.quote(session.role()))
                    : e;
        }
        // The address comes as a list of one.
        String url = String.join("", urls).replaceAll("^\\[\"|\"]$", "");
        if (url.isEmpty()) {
            throw ThawException.misconfigured(name
                    + " is an internal stage, which ClickHouse cannot read. Name an external one, or remove `stage`.");
        } else if (url.matches(".*?://[^/]+/.*[^/]")) {
            // Snowflake takes such a path for a prefix, so the files might not land in that folder.
            throw ThawException.misconfigured("The URL of the stage " + name + " does not end with a slash. Set it to "
                    + url + "/, or name another stage.");
        }
        return url.endsWith("/") ? url : url + "/";
    }

    /**
     * A table with no rows gives no file.
     *
     * @param bytes about how many the table has
     * @param folder an empty one, with a slash at the end
     */
    public List<StagedFile> unload(Table table, Instant time, long bytes, String folder) {
        String values = IntStream.range(0, table.columns().size())
                .filter(i -> StagedFile.has(table.columns().get(i)))
                .mapToObj(i -> value(table.columns().get(i)) + " AS " + StagedFile.columnName(i))
                .collect(joining(", "));
        String sql = """
        COPY INTO %s FROM (SELECT %s FROM %s)
        FILE_FORMAT = (TYPE = PARQUET) MAX_FILE_SIZE = %s INCLUDE_QUERY_ID = TRUE DETAILED_OUTPUT = TRUE HEADER = TRUE""".formatted(
                        location(folder),
                        values,
                        SnowflakeSql.at(table.source(), time),
                        Math.min(LARGEST_FILE, Math.max(SMALLEST_FILE, bytes / USUAL_FILES)));
        SourceSession.toRead(session, table);
        if (table.sourceColumns().stream()
                .anyMatch(column -> column.sourceType().isJson())) {
            // ClickHouse takes a file's JSON as it is.
            session.set(Map.of("STRICT_JSON_OUTPUT", "true"));
        }
        List<StagedFile> files = session.list(
                sql,
                row -> new StagedFile(row.getString("FILE_NAME").replaceFirst(".*/", ""), row.getLong("ROW_COUNT")));
        if (files.size() > MAX_FILES) {
            throw ThawException.refused("Snowflake unloaded " + table + " into " + Formats.count(files.size(), "file")
                    + ", and Thaw takes up to " + Formats.number(MAX_FILES)
                    + ". Use a smaller warehouse, or remove `stage`.");
        }
        return files;
    }

    private static String value(Column column) {
        return SnowflakeMapping.of(column.sourceType()).unload(column, SnowflakeSql.name(column));
    }

    /** Deletes every file in a folder, and in the folders inside it. */
    public void remove(String folder) {
        session.list("REMOVE " + location(folder), row -> true);
    }

    private String location(String folder) {
        return SnowflakeSql.literal("@" + SnowflakeSql.name(name) + "/" + folder);
    }
}
