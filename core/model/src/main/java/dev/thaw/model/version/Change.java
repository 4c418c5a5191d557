package dev.thaw.model.version;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.RowIdType;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one record says: an identity to remove, a row to store, or both where an update changes the identity. In a table
 * with no key nothing is updated, and both stand for a tombstone with the row that it ends.
 */
public record Change(@Nullable Identity before, @Nullable Row after) {
    public static Change of(Write write) {
        return write.row() == null ? new Change(write.identity(), write.ended()) : new Change(null, write.row());
    }

    /**
     * A producer's change as both warehouses are to have it, with the columns that Thaw derives.
     *
     * @throws UnfitException if the table does not take it
     */
    public Change completed(Table table, Version version) {
        if (before != null) {
            table.requireChangeable();
        }
        if (after == null) {
            return this;
        }
        Row row = table.hasKey() ? after : after.with(0, RowIdType.ofLiveRecord(version));
        for (int i = 0; i < table.columns().size(); i++) {
            if (table.keepsOffsetOf(i)) {
                row = row.with(i + 1, offset(table.columns().get(i), (Instant) row.get(i), (Long) row.get(i + 1)));
            }
        }
        return new Change(before, row);
    }

    /** A time that comes without an offset is in UTC. */
    private static @Nullable Long offset(Column column, @Nullable Instant time, @Nullable Long given) {
        if (time == null) {
            return null;
        }
        long minutes = requireNonNullElse(given, 0L);
        if (!column.sourceType().holds(time.plusSeconds(minutes * 60))) {
            throw new UnfitException(
                    "column " + column.sourceName() + ": its local time is outside the years 1 to 9999");
        }
        return minutes;
    }

    public List<Write> writes(Table table, Version version) {
        if (after == null || (before != null && !table.hasKey())) {
            return List.of(new Write(requireNonNull(before), null, version, after));
        }
        Write stored = new Write(table.identityOf(after), after, version);
        return before == null || before.equals(stored.identity())
                ? List.of(stored)
                : List.of(new Write(before, null, version), stored);
    }
}
