package dev.thaw.model.table;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table, or with a wildcard all that a schema or a database holds.
 *
 * @param parts the database, and the schema and the table as far as they are named
 */
public record SourcePattern(List<String> parts) {
    public static SourcePattern parse(String text) {
        String named = text.strip().replaceFirst("(\\.\\*){1,2}$", "");
        List<String> parts = Identifiers.split(named, part -> part.toUpperCase(Locale.ROOT));
        boolean wildcard = named.length() < text.strip().length();
        if (parts.isEmpty() || parts.size() > 3 || wildcard == (parts.size() == 3)) {
            throw new IllegalArgumentException("write " + text
                    + " as DATABASE.SCHEMA.TABLE, or in quotes as 'DATABASE.SCHEMA.*' or 'DATABASE.*'.");
        }
        return new SourcePattern(parts);
    }

    public String database() {
        return parts.get(0);
    }

    public @Nullable String schema() {
        return parts.size() > 1 ? parts.get(1) : null;
    }

    /** Empty for a wildcard. */
    public Optional<SourceName> table() {
        return parts.size() == 3
                ? Optional.of(new SourceName(parts.get(0), parts.get(1), parts.get(2)))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return parts.stream().map(Identifiers::display).collect(joining(".", "", parts.size() == 3 ? "" : ".*"));
    }
}
