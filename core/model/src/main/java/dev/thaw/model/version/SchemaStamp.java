package dev.thaw.model.version;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Identifiers;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * Which DDL a source had had when it was read. Snowflake reads the past with today's columns, so rows that were read under two
 * stamps may differ at one commit time.
 *
 * @param lastDdl on Snowflake's clock. For a view, the latest of all that it reads
 * @param columns how many it had, with those that are skipped
 * @param digest of their names in order, and of a view's query
 */
public record SchemaStamp(Instant lastDdl, int columns, String digest) {
    public static SchemaStamp of(Instant lastDdl, List<CatalogColumn> columns, String query) {
        String names =
                columns.stream().map(column -> Identifiers.quote(column.name())).collect(joining());
        return new SchemaStamp(lastDdl, columns.size(), digest(names + query));
    }

    /** A short text that differs whenever the given one does. */
    public static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }

    public boolean hasNamesOf(SchemaStamp other) {
        return digest.equals(other.digest);
    }
}
