package dev.thaw.bridge;

import dev.thaw.core.log.Positions;
import dev.thaw.core.log.StaleRows;
import dev.thaw.core.log.Write;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.warehouse.clickhouse.Inventory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The ClickHouse sink's loop round the real {@link StaleRows} and {@link Inventory}. */
final class SimulatedSink {
    private final Random random;
    private final SimulatedKafka kafka;
    private final SimulatedClickHouse clickhouse;
    private final List<Write> backlog;

    final List<SimulatedKafka.Placed> deadLetters = new ArrayList<>();
    Place applied = new Place(Positions.start(SimulatedKafka.PARTITIONS), 0);
    Place swept = applied;
    int mark;
    private Place attempted;
    private Inventory inventory;
    private long rows;

    SimulatedSink(Random random, SimulatedKafka kafka, SimulatedClickHouse clickhouse, List<Write> backlog) {
        this.random = random;
        this.kafka = kafka;
        this.clickhouse = clickhouse;
        this.backlog = backlog;
        this.inventory = Inventory.of(clickhouse.listing(), 0);
    }

    /** A crash leaves part of the batch in the table, and the next run inserts what it does not find there. */
    void deliver(Positions snapshot, Positions upTo, int bridged, boolean crash) {
        boolean recovering = attempted != null;
        if (!recovering) {
            attempted = new Place(upTo, Math.min(backlog.size(), applied.backlog() + bridged));
        }
        insert(between(applied, attempted)
                .filter(write -> !write.version().isLive()
                        || write.version().position()
                                >= snapshot.at(write.version().partition()))
                .filter(write -> !recovering || write.isNewerThan(clickhouse.latest(write.identity())))
                .filter(write -> !crash || random.nextBoolean())
                .toList());
        if (!crash) {
            kafka.records(applied.live(), attempted.live()).stream()
                    .filter(record -> !kafka.isReadable(record))
                    .forEach(deadLetters::add);
            applied = attempted;
            attempted = null;
        }
    }

    /** A crash comes after the tombstones, and before the progress is stored. */
    void sweep(boolean crash) {
        if (attempted == null) {
            insert(between(swept, applied)
                    .map(write -> Simulation.key(write.identity()))
                    .distinct()
                    .flatMap(key -> clickhouse.tombstonesFor(key).stream())
                    .toList());
            swept = crash ? swept : applied;
        }
    }

    private Stream<Write> between(Place from, Place to) {
        return Stream.concat(
                kafka.writes(from.live(), to.live()).stream(),
                backlog.subList((int) from.backlog(), (int) to.backlog()).stream());
    }

    private void insert(List<Write> writes) {
        clickhouse.insert(writes);
        rows += writes.size();
    }

    /** Returns whether it could look, which it cannot while an insert is in doubt. */
    boolean look() {
        if (attempted == null) {
            mark += inventory.changeIn(clickhouse.listing(), rows).isPresent() ? 1 : 0;
            inventory = Inventory.of(clickhouse.listing(), rows);
        }
        return attempted == null;
    }

    boolean isDone() {
        return attempted == null && swept.reached(kafka.end(), backlog.size());
    }
}
