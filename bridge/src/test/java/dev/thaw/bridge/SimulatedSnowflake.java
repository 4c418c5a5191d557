package dev.thaw.bridge;

import static java.util.stream.Collectors.toMap;

import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.Positions;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.snowflake.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A table with Time Travel and net changes, in memory. Its clock counts commits. */
final class SimulatedSnowflake {
    /** An update keeps the id, and a new insert takes another. */
    private record Stored(int id, Row row) {}

    private record State(Map<Object, Stored> byKey, Positions positions) {}

    private final Table table;
    private final List<State> history =
            new ArrayList<>(List.of(new State(Map.of(), Positions.start(SimulatedKafka.PARTITIONS))));
    private int ids;
    private int createdAt;
    private boolean dropped;

    SimulatedSnowflake(Table table) {
        this.table = table;
    }

    int now() {
        return history.size() - 1;
    }

    Positions positions(int time) {
        return history.get(time).positions;
    }

    /** Merges on the key. A null row deletes it. */
    void commit(Map<Object, Row> writes, Positions positions) {
        Map<Object, Stored> rows = new HashMap<>(history.get(now()).byKey);
        writes.forEach((key, row) ->
                rows.compute(key, (same, old) -> row == null ? null : new Stored(old == null ? ids++ : old.id, row)));
        history.add(new State(rows, positions));
    }

    /** The table's name goes to one that has these rows and no history. */
    void replace(Map<Object, Row> rows) {
        history.add(new State(Map.of(), positions(now())));
        commit(rows, positions(now()));
        createdAt = now();
        dropped = false;
    }

    void drop() {
        replace(Map.of());
        dropped = true;
    }

    boolean exists() {
        return !dropped;
    }

    boolean isTableOf(Checkpoint checkpoint) {
        return !dropped && checkpoint.moment().tableCreated().equals("at " + createdAt);
    }

    Moment moment(int wanted) {
        int time = Math.max(wanted, createdAt);
        return new Moment(Instant.ofEpochSecond(time), positions(time), "at " + createdAt);
    }

    Map<Object, Row> byKey(int time) {
        return rows(time).values().stream().collect(toMap(row -> row.get(0), row -> row));
    }

    Map<Identity, Row> rows(int time) {
        return history.get(time).byKey.values().stream()
                .collect(toMap(stored -> table.identityOf(stored.row), Stored::row));
    }

    Iterator<SourceTable.Delta> changes(int from, int to) {
        return Stream.concat(
                        only(from, to).map(row -> new SourceTable.Delta(row, true)),
                        only(to, from).map(row -> new SourceTable.Delta(row, false)))
                .sorted(Comparator.comparing(
                        delta -> table.identityOf(delta.row()).hashCode()))
                .iterator();
    }

    private Stream<Row> only(int at, int notAt) {
        return history.get(at).byKey.values().stream()
                .filter(stored -> !history.get(notAt).byKey.containsValue(stored))
                .map(Stored::row);
    }
}
