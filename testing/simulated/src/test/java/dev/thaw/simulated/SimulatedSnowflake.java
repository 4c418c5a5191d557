package dev.thaw.simulated;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;
import dev.thaw.snowflake.SnowflakeException;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** A table with Time Travel and net changes, and the sink's positions beside it, in memory. */
public final class SimulatedSnowflake {

    /** An update keeps the id, and a new insert takes another. */
    public record Stored(int id, Row row) {}

    private record State(Map<Object, Stored> byKey, Positions positions) {}

    /** The notes of rows that were sent after the markers of the cutover that stands. */
    public final Set<Object> afterMarkers = new HashSet<>();

    /** The live records that the sink has written, each as often as it did. */
    public final List<Version> merged = new ArrayList<>();

    public final SimulatedSchema schema;

    /** Gives others their turn before a statement. It is told one in how many times they should take it. */
    public IntConsumer betweenStatements = oneIn -> {};

    /** Is told of each row that leaves Snowflake. */
    public Consumer<Row> onFetch = row -> {};

    /** Whether {@code CHANGES} fails, as it does for some views. */
    public boolean refusesChanges;

    private final World world;
    private final NavigableMap<Instant, State> history = new TreeMap<>();
    private int ids;
    private Instant createdAt = Instant.EPOCH;
    private Instant changedAt = Instant.EPOCH;
    private boolean dropped;

    public SimulatedSnowflake(World world) {
        this.world = world;
        this.schema = new SimulatedSchema(world);
        history.put(createdAt, new State(Map.of(), Positions.start(world.table.partitions())));
    }

    public Positions positions() {
        return history.lastEntry().getValue().positions;
    }

    public Instant lastCommit() {
        return history.lastKey();
    }

    /** Merges on the key. A null row deletes it. */
    public void commit(Map<Object, Row> writes, Positions positions) {
        Map<Object, Stored> rows = new HashMap<>(history.lastEntry().getValue().byKey);
        writes.forEach((key, row) ->
                rows.compute(key, (same, old) -> row == null ? null : new Stored(old == null ? ids++ : old.id, row)));
        world.pass(Duration.ofMillis(1));
        history.put(world.instant(), new State(rows, positions));
        changedAt = writes.isEmpty() ? changedAt : world.instant();
    }

    /** The table's name goes to one that has these rows and no history. */
    public void replace(Map<Object, Row> rows) {
        Map<Object, Row> writes = new HashMap<>();
        byKey(0).keySet().forEach(key -> writes.put(key, null));
        writes.putAll(rows);
        commit(writes, positions());
        createdAt = world.instant();
        changedAt = createdAt;
        dropped = false;
    }

    public void drop() {
        replace(Map.of());
        dropped = true;
    }

    public boolean exists() {
        return !dropped;
    }

    /** The rows as they were so many commits ago. */
    public Map<Object, Row> byKey(int commitsAgo) {
        State state = history.descendingMap().values().stream()
                .skip(Math.min(commitsAgo, history.size() - 1))
                .findFirst()
                .orElseThrow();
        return state.byKey.entrySet().stream().collect(toMap(Map.Entry::getKey, stored -> stored.getValue().row));
    }

    public Collection<Stored> at(Instant time) {
        requireTable();
        assertThat(time).as("a read of the future").isBeforeOrEqualTo(world.instant());
        if (time.isBefore(createdAt)) {
            throw failure(707, "Time travel data is not available.");
        }
        return history.floorEntry(time).getValue().byKey.values();
    }

    /** Under which to put a new row of a table with no key. */
    public Object newKey() {
        return ids++;
    }

    public void requireTable() {
        if (dropped) {
            throw failure(2003, "The table does not exist.");
        }
    }

    public Instant createdAt() {
        requireTable();
        return createdAt;
    }

    public Instant changedAt() {
        return changedAt;
    }

    public Positions positionsAt(Instant time) {
        return history.floorEntry(time).getValue().positions;
    }

    /** For someone who has this definition, which may be a moment behind the latest. */
    public SimulatedSession session(Table table) {
        return new SimulatedSession(world, this, table);
    }

    public static SnowflakeException failure(int code, String message) {
        return SnowflakeException.of(URI.create("http://127.0.0.1"), new SQLException(message, "02000", code));
    }
}
