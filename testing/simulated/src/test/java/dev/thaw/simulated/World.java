package dev.thaw.simulated;

import static java.util.stream.Collectors.toMap;

import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The table, the time and the luck of one schedule. Time passes only when the schedule says so. */
public final class World extends SimulatedClock {
    public final Random random;
    /** As it is defined now. */
    public Table table;

    /** Whether calls to a service may fail, with their outcome unknown to the caller. */
    public boolean stormy = true;

    public World(long seed, Table table) {
        this.table = table;
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    /** For another table in the same schedule. */
    public World(World other, Table table) {
        super(other);
        this.table = table;
        random = other.random;
    }

    /** With the default of each column that it lacks, as either warehouse stores a row of an earlier definition. */
    public Row filled(Row row) {
        List<Object> values = new ArrayList<>(row.values());
        table.columns().stream().skip(values.size()).forEach(column -> values.add(column.fill()));
        return new Row(values);
    }

    public boolean fails(int oneIn) {
        return stormy && random.nextInt(oneIn) == 0;
    }

    /** Now and then the call fails, either before it takes effect or after. */
    public void call(Runnable effect) {
        boolean fails = fails(25);
        if (!fails || random.nextBoolean()) {
            effect.run();
        }
        if (fails) {
            throw ThawException.unavailable("The connection was lost.");
        }
    }

    /** A table of the models has a key of one column, which is its first and follows the time in the sorting key. */
    public static Object key(Identity identity) {
        return identity.values().get(1);
    }

    static <T> Cursor<T> cursor(Stream<T> rows) {
        Iterator<T> rest = rows.toList().iterator();
        return new Cursor<>() {
            @Override
            public T next() {
                return rest.hasNext() ? rest.next() : null;
            }

            @Override
            public void close() {}
        };
    }

    /** The schedules' tables are too small to be narrowed down by key. */
    public Map<Long, Fingerprint> fingerprints(Stream<Row> rows, Grouping grouping) {
        return rows.collect(toMap(
                row -> Math.floorDiv(table.minuteOf(row), ((Grouping.ByTime) grouping).width()),
                row -> new Fingerprint(
                        1, new SplittableRandom(table.content(row).hashCode()).nextLong()),
                (one, other) -> new Fingerprint(one.rows() + other.rows(), one.hash() + other.hash())));
    }
}
