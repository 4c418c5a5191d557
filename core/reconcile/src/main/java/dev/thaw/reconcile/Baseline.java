package dev.thaw.reconcile;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.RowChange;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.protocol.deadletter.Holds;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What ClickHouse must hold of the rows that Snowflake once decided. Until the cutover that is Snowflake's table at the
 * checkpoint. After it, it is that table without the changes that are held or were dismissed.
 *
 * @param checkpoint its source offset is an earlier one while changes are withheld that were too many to list
 * @param overrides the identities for which Snowflake's row is not the right one, each with the right one or none
 * @param corrections for a table with no key: how many times more or less each row should occur than in Snowflake
 * @param unchecked why Snowflake cannot be asked about the other rows, if so
 */
record Baseline(
        Checkpoint checkpoint,
        Map<Identity, Optional<Row>> overrides,
        Map<Row, Long> corrections,
        @Nullable String unchecked) {

    /** Visits the writes of the live log between two places. */
    @FunctionalInterface
    interface LiveWrites {
        void read(Positions from, Positions to, Consumer<Write> visitor);
    }

    /** @param since the place in the live log up to which the rows account for producers' writes */
    private record OfKey(Positions since, Map<Identity, Optional<Row>> rows) {}

    /**
     * Goes through the holds in order. For each key that a withheld change touched, the right row is the one before the
     * first such change, or whatever a producer has written since. Once a hold lists no rows, Snowflake is read as it was
     * before that hold, and only changes that the operator applied are laid over it.
     */
    static Baseline of(Table table, Checkpoint checkpoint, Holds held, LiveWrites log) {
        Holds holds = held.upTo(checkpoint);
        Map<String, OfKey> keys = new HashMap<>();
        Map<Row, Long> corrections = new LinkedHashMap<>();
        Checkpoint frozen = null;
        for (HeldChanges entry : holds.all()) {
            boolean withheld = holds.isWithheld(entry);
            boolean applied = holds.applied().contains(entry.id());
            if (!entry.isListed()) {
                frozen = frozen == null && withheld ? entry.hold().from() : frozen;
            } else if (!table.hasKey()) {
                // A withheld change is taken back, and one that is applied to the past is added.
                long sign = frozen == null ? (withheld ? -1 : 0) : (applied ? 1 : 0);
                entry.changes(table).forEach(change -> correct(corrections, change, sign));
            } else if (frozen == null ? withheld || applied : applied) {
                for (RowChange change : entry.changes(table)) {
                    String key = table.keyOf(change.identity());
                    OfKey ofKey = keys.computeIfAbsent(
                            key, unused -> new OfKey(entry.hold().from().positions(), new HashMap<>()));
                    if (withheld) {
                        ofKey.rows.putIfAbsent(change.identity(), Optional.ofNullable(change.before()));
                    } else if (frozen != null) {
                        // Snowflake is read as it was before this change.
                        ofKey.rows.put(change.identity(), Optional.ofNullable(change.after()));
                    } else {
                        // The operator has taken Snowflake's word for this key, which overrules any older change to it.
                        keys.remove(key);
                    }
                }
            }
        }
        Checkpoint at =
                frozen == null ? checkpoint : new Checkpoint(checkpoint.number(), frozen.offset(), frozen.backlogEnd());
        if (!keys.isEmpty()) {
            log.read(
                    holds.all().get(0).hold().from().positions(),
                    at.positions(),
                    write -> overwrite(keys.get(table.keyOf(write.identity())), write));
        }
        Map<Identity, Optional<Row>> overrides = new HashMap<>();
        keys.values().forEach(ofKey -> overrides.putAll(ofKey.rows));
        return new Baseline(
                at,
                overrides,
                corrections,
                holds.lastUnknown().map(HeldChanges::cause).orElse(null));
    }

    private static void correct(Map<Row, Long> corrections, RowChange change, long sign) {
        Optional.ofNullable(change.before()).ifPresent(row -> corrections.merge(row, -sign, Long::sum));
        Optional.ofNullable(change.after()).ifPresent(row -> corrections.merge(row, sign, Long::sum));
    }

    /** The Snowflake sink may still have been on its way to the cutover's marker, with writes that ClickHouse keeps. */
    private static void overwrite(@Nullable OfKey ofKey, Write write) {
        if (ofKey != null && !ofKey.since.includes(write.version())) {
            ofKey.rows.replaceAll((identity, row) -> Optional.empty());
            ofKey.rows.put(write.identity(), Optional.ofNullable(write.row()));
        }
    }
}
