package dev.thaw.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.Words;
import dev.thaw.core.held.HeldChanges;
import dev.thaw.core.held.Hold;
import dev.thaw.core.held.Holds;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.RowChange;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Gathers the changes of one window that are held, and lists them for as long as that takes little room. */
final class HoldBuilder {
    /** A list is one Kafka record. */
    private static final int MAX_BYTES = 4 << 20;

    /** Every comparison holds all lists of the cutover in memory. */
    private static final int MAX_BYTES_IN_ALL = 12 << 20;

    private final Table table;
    private final List<RowChange> listed = new ArrayList<>();
    private Hold.Counts counts = Hold.Counts.NONE;
    private long room;

    /** @param rows see {@link HeldChanges} */
    record Built(Hold hold, String origin, String rows) {}

    HoldBuilder(Table table, Holds earlier) {
        this(
                table,
                Math.min(
                        MAX_BYTES,
                        MAX_BYTES_IN_ALL
                                - earlier.all().stream()
                                        .mapToLong(one -> one.rows().length())
                                        .sum()));
    }

    HoldBuilder(Table table, long room) {
        this.table = table;
        this.room = room;
    }

    void add(RowChange change) {
        counts = counts.plus(change.before(), change.after());
        if (room >= 0) {
            room -= bytes(change);
            listed.add(change);
        }
    }

    private int bytes(RowChange change) {
        return HeldChanges.line(table, change).getBytes(UTF_8).length;
    }

    /** @param earlierRows looks identities up in Snowflake as it was at {@code from} */
    Optional<Built> build(
            long cutover, Checkpoint from, Checkpoint to, Function<List<Identity>, Map<Identity, Row>> earlierRows) {
        if (room >= 0) {
            completeList(earlierRows);
        }
        if (counts.total() == 0) {
            return Optional.empty();
        }
        Hold hold = new Hold(
                cutover,
                from,
                to.number(),
                room >= 0 ? Hold.Extent.LISTED : Hold.Extent.COUNTED,
                counts,
                Words.count(counts.total(), "row") + " changed straight in Snowflake after the cutover.",
                "");
        String rows = room < 0
                ? ""
                : listed.stream().map(change -> HeldChanges.line(table, change)).collect(joining());
        String origin = listed.isEmpty()
                ? table.toString()
                : "key " + Words.excerpt(table.keyOf(listed.get(0).identity()), 200)
                        + (counts.total() > 1 ? " and others" : "");
        return Optional.of(new Built(hold, origin, rows));
    }

    /** Snowflake does not enforce keys, so an inserted row may have a twin that ClickHouse must keep. */
    private void completeList(Function<List<Identity>, Map<Identity, Row>> earlierRows) {
        List<RowChange> changes = List.copyOf(listed);
        Map<Identity, Row> twins = earlierRows.apply(changes.stream()
                .filter(change -> change.before() == null && table.fits(change.identity()))
                .map(RowChange::identity)
                .toList());
        listed.clear();
        for (RowChange change : changes) {
            Row twin = twins.get(change.identity());
            RowChange whole = twin == null ? change : new RowChange(change.identity(), twin, change.after());
            room -= bytes(whole) - bytes(change);
            listed.add(whole);
        }
    }
}
