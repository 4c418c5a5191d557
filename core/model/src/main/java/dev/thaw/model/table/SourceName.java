package dev.thaw.model.table;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A table in Snowflake, with its parts spelt as in the catalogue. */
public record SourceName(String database, String schema, String table) {
    public static SourceName parse(String text) {
        List<String> parts = Identifiers.split(text, part -> part.toUpperCase(Locale.ROOT));
        if (parts.size() != 3) {
            throw new IllegalArgumentException("write " + text + " as DATABASE.SCHEMA.TABLE.");
        }
        return new SourceName(parts.get(0), parts.get(1), parts.get(2));
    }

    public SourceName sibling(String name) {
        return new SourceName(database, schema, name);
    }

    @Override
    public String toString() {
        return Stream.of(database, schema, table).map(Identifiers::display).collect(joining("."));
    }
}
