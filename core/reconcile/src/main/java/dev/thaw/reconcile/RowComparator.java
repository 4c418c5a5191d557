package dev.thaw.reconcile;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.StaleRows;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.parity.Difference;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The decisions of a comparison, as pure functions. */
final class RowComparator {
    private RowComparator() {}

    /** What a stored row says about a write that ClickHouse has applied. */
    sealed interface Outcome {
        record Equal() implements Outcome {}

        /** A later write has replaced it. That one has to be found in Kafka before it is believed. */
        record Superseded(Write by) implements Outcome {}

        record Wrong(Mismatch mismatch) implements Outcome {}
    }

    /** @param stored the identity's latest version, in any minute and among tombstones too */
    static Outcome atCheckpoint(
            Table table, Checkpoint checkpoint, Identity identity, @Nullable Row snowflake, @Nullable Write stored) {
        if (stored != null && stored.version().isAfter(checkpoint.version(table.partitionOf(identity)))) {
            return new Outcome.Superseded(stored);
        }
        return outcome(Mismatch.of(table, identity, snowflake, stored, null));
    }

    static Outcome ofLiveWrite(Table table, Write write, @Nullable Write stored) {
        boolean sameRecord = stored != null
                && stored.version().isLive()
                && stored.version().position() == write.version().position();
        if (stored != null && !sameRecord && stored.version().isAfter(write.version())) {
            return new Outcome.Superseded(stored);
        }
        // Without its tombstone, an older row of the key would pass for right, and a repair would even bring it back.
        return outcome(Mismatch.of(table, write.identity(), write.row(), stored, write.version())
                .or(() -> write.row() == null && write.isNewerThan(stored)
                        ? Optional.of(new Mismatch(
                                Difference.Kind.LOST_DELETE, write.identity(), null, stored, write.version()))
                        : Optional.empty()));
    }

    /** @param last the latest live write that ClickHouse has for the identity's key */
    static Outcome ofAbsentIdentity(Table table, Checkpoint checkpoint, Mismatch absence, @Nullable Write last) {
        Version due =
                absence.from() == null ? checkpoint.version(table.partitionOf(absence.identity())) : absence.from();
        // The same record counts for a delete: its tombstone has other sorting values, or gave way to the row.
        boolean superseded = last != null
                && (last.version().original().isAfter(due)
                        || (absence.expected() == null
                                && last.version().original().equals(due)));
        return superseded ? new Outcome.Superseded(requireNonNull(last)) : new Outcome.Wrong(absence);
    }

    /** @param issued the write in Kafka with the stored row's identity and version, if there is one */
    static Optional<Mismatch> ofLaterRow(Table table, Write stored, @Nullable Write issued) {
        if (issued == null) {
            return Optional.of(Mismatch.forged(stored));
        }
        Version from = issued.version().isFromLog() ? issued.version() : null;
        return Mismatch.of(table, stored.identity(), issued.row(), stored, from);
    }

    /**
     * @param tombstone one that {@link StaleRows} asks for
     * @param stored the latest version of its identity, read again
     */
    static Optional<Mismatch> ofStaleRow(Checkpoint checkpoint, Write tombstone, @Nullable Write stored) {
        if (stored == null || stored.row() == null || !tombstone.isNewerThan(stored)) {
            return Optional.empty();
        }
        boolean justBridged = !stored.version().isLive()
                && stored.version().isAfter(checkpoint.version(stored.version().partition()));
        return justBridged
                ? Optional.empty()
                : Optional.of(
                        new Mismatch(Difference.Kind.STALE, stored.identity(), null, stored, tombstone.version()));
    }

    private static Outcome outcome(Optional<Mismatch> mismatch) {
        return mismatch.<Outcome>map(Outcome.Wrong::new).orElseGet(Outcome.Equal::new);
    }
}
