package dev.thaw.bridge;

import dev.thaw.bridge.SourceEvent.RowChange;
import dev.thaw.core.Words;
import dev.thaw.core.log.DeadLetter;
import dev.thaw.core.log.Write;
import dev.thaw.core.state.BridgeProgress.Sightings;
import dev.thaw.core.state.BridgeProgress.Window;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Ships the snapshot, or the changes between two checkpoints less their echoes. */
final class WindowShipper {
    private static final int LOOKUP_BATCH = 5_000;
    private static final int MAX_LOOSE_MINUTES = 20_000;

    private final Table table;
    private final Shipment shipment;
    private final Window window;
    private final boolean snapshot;
    private final Echoes echoes;
    private final Set<Long> looseMinutes = new HashSet<>();
    private Minutes touched;
    private Sightings foreign = Sightings.NONE;
    private Sightings stray = Sightings.NONE;
    private long examined;

    /**
     * A resumed snapshot is read from where it stopped. Resumed changes are read whole again, for their minutes and
     * counts, and only the rest is shipped.
     */
    WindowShipper(Table table, Shipment shipment, Window window) {
        this.table = table;
        this.shipment = shipment;
        this.window = window;
        this.snapshot = shipment.progress().checkpoint() == null;
        this.echoes = new Echoes(table);
        this.touched = snapshot ? Minutes.ALL : Minutes.EMPTY;
        this.examined = snapshot ? window.done() : 0;
    }

    void ship(List<RowChange> changes) {
        boolean shipped = false;
        for (RowChange change : changes) {
            Echoes.Cause cause = snapshot ? null : explain(change);
            if (examined++ >= window.done() && (cause == null || cause.ships())) {
                Write write = new Write(
                        change.identity(),
                        change.after(),
                        window.target().version(table.partitionOf(change.identity())));
                shipment.add(write);
                shipped = true;
                if (cause == Echoes.Cause.FOREIGN && window.afterCutover()) {
                    shipment.deadLetter(
                            write,
                            DeadLetter.Kind.FOREIGN_WRITE,
                            "it was " + (write.row() == null ? "deleted" : "written")
                                    + " straight in Snowflake after the cutover");
                }
            }
        }
        if (shipped) {
            shipment.commit(window.target(), window.doneTo(examined), null);
        }
    }

    private Echoes.Cause explain(RowChange change) {
        Stream.of(change.before(), change.after()).filter(Objects::nonNull).forEach(row -> touch(table.minuteOf(row)));
        Echoes.Cause cause = echoes.explain(change);
        if (cause != Echoes.Cause.ECHO) {
            Sightings one = new Sightings(1, window.target().time(), Words.excerpt(table.keyOf(change.identity()), 80));
            stray = cause == Echoes.Cause.STRAY ? stray.plus(one) : stray;
            foreign = cause == Echoes.Cause.STRAY ? foreign : foreign.plus(one);
        }
        return cause;
    }

    void live(Write write) {
        echoes.live(write);
        Row row = write.row();
        if (row != null) {
            touch(table.minuteOf(row));
        }
    }

    private void touch(long minute) {
        if (looseMinutes.add(minute) && looseMinutes.size() == MAX_LOOSE_MINUTES) {
            touched = touched.plus(Minutes.around(looseMinutes));
            looseMinutes.clear();
        }
    }

    /** @param lookup reads rows by identity at a time */
    void finish(BiFunction<Instant, List<Identity>, Map<Identity, Row>> lookup) {
        List<Identity> unseen = echoes.unseen();
        for (int from = 0; from < unseen.size(); from += LOOKUP_BATCH) {
            List<Identity> batch = unseen.subList(from, Math.min(unseen.size(), from + LOOKUP_BATCH));
            Map<Identity, Row> rows = lookup.apply(window.target().time(), batch);
            ship(batch.stream()
                    .map(identity -> new RowChange(identity, rows.get(identity), rows.get(identity)))
                    .toList());
        }
        shipment.complete(
                window.target(),
                touched.plus(Minutes.around(looseMinutes)),
                foreign,
                stray,
                shipment.progress().repaired());
    }
}
