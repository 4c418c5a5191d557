package dev.thaw.queries.sql;

import dev.thaw.model.scan.Cursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a user's query, read once. Each cell is text, or null for NULL. */
public record Answer(List<Field> fields, Cursor<@Nullable String[]> rows) implements AutoCloseable {
    /** Ends the text of a timestamp that has a time zone in Snowflake. */
    static final String IN_UTC = " +00:00";

    /** How a column's text is to be understood. */
    public enum Kind {
        TEXT,
        NUMBER,
        /** A double, which has several spellings. */
        FLOAT,
        BOOLEAN,
        /** A date or timestamp in ISO form. With no offset it is in UTC. */
        TIMESTAMP,
        TIME,
        JSON,
        /** Hex digits. */
        BINARY
    }

    public record Field(String name, Kind kind) {}

    @Override
    public void close() {
        rows.close();
    }
}
