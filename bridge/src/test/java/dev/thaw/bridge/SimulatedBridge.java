package dev.thaw.bridge;

import dev.thaw.core.control.Authority;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.held.HeldChanges;
import dev.thaw.core.held.Hold;
import dev.thaw.core.held.Holds;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.RowChange;
import dev.thaw.core.log.Write;
import dev.thaw.core.state.BridgeProgress.Window;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.snowflake.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The bridge's loop round the real {@link Pairing}, {@link Echoes} and {@link HoldBuilder}. A crash loses all but its
 * committed progress.
 */
final class SimulatedBridge {
    /** Room for two or three changes, so that some holds are listed and some are not. */
    private static final int ROOM = 600;

    private final Table table;
    private final SimulatedKafka kafka;
    private final SimulatedSnowflake snowflake;
    private final SimulatedComparison comparison;
    private final SimulatedSink sink;
    private final List<Write> backlog;

    final List<HeldChanges> held = new ArrayList<>();
    /** Held changes that the bridge has found undone, for the control log. */
    final List<Long> restored = new ArrayList<>();

    Moment first;
    Checkpoint checkpoint;
    long foreignWrites;
    private long issued;
    private Window window;

    SimulatedBridge(SimulatedComparison comparison, SimulatedSink sink) {
        this.table = comparison.table();
        this.kafka = comparison.kafka();
        this.snowflake = comparison.snowflake();
        this.backlog = comparison.backlog();
        this.comparison = comparison;
        this.sink = sink;
    }

    static int time(Checkpoint checkpoint) {
        return (int) checkpoint.time().getEpochSecond();
    }

    /** Resumes its window or begins one that ends at the time, and crashes after so many changes. */
    void run(TableControl control, int time, int untilCrash) {
        Checkpoint known = window != null ? window.target() : checkpoint;
        if (!snowflake.exists() || (known != null && !snowflake.isTableOf(known))) {
            historyIsLost(control);
            return;
        }
        if (window == null) {
            Checkpoint target = new Checkpoint(
                    ++issued, snowflake.moment(Math.max(time, checkpoint == null ? 0 : time(checkpoint))), 0);
            first = first == null ? target.moment() : first;
            window = new Window(target, 0, 0, Authority.of(control).holdsSnowflakeChanges(), Instant.EPOCH);
        }
        Checkpoint target = window.target();
        HoldBuilder hold = new HoldBuilder(table, ROOM);
        List<RowChange> shipped = checkpoint == null ? snapshot() : changes(hold);
        for (int left = untilCrash; window.done() < shipped.size(); window = window.doneTo(window.done() + 1)) {
            if (left-- == 0) {
                return;
            }
            RowChange change = shipped.get((int) window.done());
            backlog.add(
                    new Write(change.identity(), change.after(), target.version(table.partitionOf(change.identity()))));
        }
        if (checkpoint != null) {
            Map<Identity, Row> earlier = snowflake.rows(time(checkpoint));
            hold.build(control.lastCutover(), checkpoint, target, identities -> earlier)
                    .ifPresent(built -> hold(built.hold(), built.rows()));
        }
        complete(target);
    }

    private void complete(Checkpoint target) {
        checkpoint = target.endingAt(backlog.size());
        window = null;
    }

    private void hold(Hold hold, String rows) {
        held.add(new HeldChanges(held.size(), hold, rows));
    }

    private List<RowChange> snapshot() {
        return snowflake.rows(time(window.target())).entrySet().stream()
                .map(row -> new RowChange(row.getKey(), null, row.getValue()))
                .toList();
    }

    private List<RowChange> changes(HoldBuilder hold) {
        Checkpoint target = window.target();
        Echoes echoes = new Echoes(table);
        kafka.writes(checkpoint.positions(), target.positions()).forEach(echoes::live);
        Iterator<SourceTable.Delta> deltas = snowflake.changes(time(checkpoint), time(target));
        Pairing pairing = new Pairing(table, () -> deltas.hasNext() ? deltas.next() : null);
        List<RowChange> shipped = new ArrayList<>();
        Consumer<RowChange> examine = change -> {
            Echoes.Cause cause = echoes.explain(change);
            foreignWrites += cause == Echoes.Cause.FOREIGN ? 1 : 0;
            switch (cause.action(window)) {
                case SHIP -> shipped.add(change);
                case HOLD -> hold.add(change);
                case DROP -> {}
            }
        };
        Stream.generate(pairing::next).takeWhile(Objects::nonNull).forEach(examine);
        List<Identity> unseen = echoes.unseen();
        Map<Identity, Row> rows = new HashMap<>(snowflake.rows(time(target)));
        rows.keySet()
                .removeIf(identity -> unseen.stream().map(Simulation::key).noneMatch(Simulation.key(identity)::equals));
        echoes.hidden(unseen, rows).forEach(examine);
        return shipped;
    }

    private void historyIsLost(TableControl control) {
        boolean holding = Authority.of(control).holdsSnowflakeChanges();
        Checkpoint next = new Checkpoint(issued + 1, snowflake.moment(snowflake.now()), backlog.size());
        if (snowflake.exists() ? !sink.swept.reached(next) : !holding) {
            return;
        }
        issued++;
        Holds holds = Holds.of(control, held);
        if (!snowflake.exists()) {
            next = new Checkpoint(issued, checkpoint.moment().withoutTable(next.time()), backlog.size());
            holdAll(control, holds, next);
        } else if (!holding) {
            backlog.addAll(comparison
                    .run(next, Holds.NONE, next.positions())
                    .orElseThrow()
                    .repairs(table));
        } else if (comparison
                .run(next, holds.beforeFirstUnlisted(), next.positions())
                .orElseThrow()
                .found()
                .isEmpty()) {
            holds.fromFirstUnlisted().forEach(undone -> restored.add(undone.id()));
        } else {
            holdAll(control, holds, next);
        }
        complete(next);
    }

    private void holdAll(TableControl control, Holds holds, Checkpoint next) {
        String state = "as of " + snowflake.now();
        if (holds.lastUnknown()
                .filter(last -> last.hold().sourceState().equals(state))
                .isEmpty()) {
            hold(
                    new Hold(
                            control.lastCutover(),
                            checkpoint,
                            next.number(),
                            Hold.Extent.UNKNOWN,
                            Hold.Counts.NONE,
                            "Replaced.",
                            state),
                    "");
        }
    }

    /** Returns whether it could repair now. */
    boolean repair(TableControl control) {
        if (checkpoint == null || window != null || !sink.swept.reached(checkpoint)) {
            return false;
        }
        Checkpoint again = new Checkpoint(++issued, checkpoint.moment(), checkpoint.backlogEnd());
        Optional<SimulatedComparison.Result> result = comparison.run(
                again, Holds.of(control, held), Authority.of(control).comparedTo(again, sink.swept.live()));
        result.ifPresent(found -> {
            backlog.addAll(found.repairs(table));
            complete(again);
        });
        return result.isPresent();
    }
}
