package dev.thaw.bridge;

import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.RowChange;
import dev.thaw.core.log.Write;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.reconcile.Mismatch;
import dev.thaw.warehouse.snowflake.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The bridge's loop round the real {@link Pairing} and {@link Echoes}. A crash loses all but its committed progress. */
final class SimulatedBridge {
    private final Table table;
    private final SimulatedKafka kafka;
    private final SimulatedSnowflake snowflake;

    final List<Write> backlog = new ArrayList<>();
    Moment first;
    Checkpoint checkpoint;
    long foreignWrites;
    private long issued;
    private Checkpoint target;
    private int done;

    SimulatedBridge(Table table, SimulatedKafka kafka, SimulatedSnowflake snowflake) {
        this.table = table;
        this.kafka = kafka;
        this.snowflake = snowflake;
    }

    static int time(Checkpoint checkpoint) {
        return (int) checkpoint.time().getEpochSecond();
    }

    boolean isBetweenWindows() {
        return checkpoint != null && target == null;
    }

    /** Resumes its window or begins one that ends at the time, and crashes after so many changes. */
    void run(int time, int untilCrash) {
        if (target == null) {
            int end = Math.max(time, checkpoint == null ? 0 : time(checkpoint));
            target = new Checkpoint(++issued, new Moment(Instant.ofEpochSecond(end), snowflake.positions(end), ""), 0);
            first = first == null ? target.moment() : first;
            done = 0;
        }
        List<RowChange> shipped = checkpoint == null ? snapshot() : changes();
        for (int left = untilCrash; done < shipped.size(); done++) {
            if (left-- == 0) {
                return;
            }
            Identity identity = shipped.get(done).identity();
            backlog.add(new Write(identity, shipped.get(done).after(), target.version(table.partitionOf(identity))));
            foreignWrites += checkpoint == null ? 0 : 1;
        }
        checkpoint = target.endingAt(backlog.size());
        target = null;
    }

    private List<RowChange> snapshot() {
        return snowflake.rows(time(target)).entrySet().stream()
                .map(row -> new RowChange(row.getKey(), null, row.getValue()))
                .toList();
    }

    private List<RowChange> changes() {
        Echoes echoes = new Echoes(table);
        kafka.writes(checkpoint.positions(), target.positions()).forEach(echoes::live);
        Iterator<SourceTable.Delta> deltas = snowflake.changes(time(checkpoint), time(target));
        Pairing pairing = new Pairing(table, () -> deltas.hasNext() ? deltas.next() : null);
        List<RowChange> shipped = new ArrayList<>();
        Consumer<RowChange> examine = change -> {
            if (echoes.explain(change).action(new BridgeProgress.Window(target, 0, 0, false, Instant.EPOCH)) == Echoes.Action.SHIP) {
                shipped.add(change);
            }
        };
        Stream.generate(pairing::next).takeWhile(Objects::nonNull).forEach(examine);
        Map<Identity, Row> rows = snowflake.rows(time(target));
        echoes.unseen()
                .forEach(identity ->
                        examine.accept(new RowChange(identity, rows.get(identity), rows.get(identity))));
        return shipped;
    }

    void repair(List<Mismatch> mismatches) {
        Checkpoint again = new Checkpoint(++issued, checkpoint.moment(), 0);
        mismatches.forEach(mismatch -> mismatch.repair(table, again).ifPresent(backlog::add));
        checkpoint = again.endingAt(backlog.size());
    }
}
