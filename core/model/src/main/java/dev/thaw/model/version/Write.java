package dev.thaw.model.version;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import org.jspecify.annotations.Nullable;

/**
 * The state of an identity at a version. A null row is a tombstone.
 *
 * @param ended the row that a tombstone ends, in a table with no key. Nothing else could say which row that was
 */
public record Write(
        Identity identity,
        @Nullable Row row,
        Version version,
        @Nullable Row ended) {
    public Write(Identity identity, @Nullable Row row, Version version) {
        this(identity, row, version, null);
    }

    /** @param stored the identity's latest write in some store, or null if it has none */
    public boolean isNewerThan(@Nullable Write stored) {
        return stored == null || version.isAfter(stored.version);
    }
}
