package dev.thaw.simulation;

import static java.util.stream.Collectors.toMap;

import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The table, the time and the luck of one schedule. Time passes only when the schedule says so. */
final class World extends Clock {
    final Random random;
    /** As it is defined now. */
    Table table;

    /** Whether calls to a service may fail, with their outcome unknown to the caller. */
    boolean stormy = true;

    private Instant now = Instant.parse("2025-01-01T00:00:00Z");

    World(long seed, Table table) {
        this.table = table;
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    void pass(Duration duration) {
        now = now.plus(duration);
    }

    /** With the default of each column that it lacks, as either warehouse stores a row of an earlier definition. */
    Row filled(Row row) {
        List<Object> values = new ArrayList<>(row.values());
        table.columns().stream().skip(values.size()).forEach(column -> values.add(column.fill()));
        return new Row(values);
    }

    boolean fails(int oneIn) {
        return stormy && random.nextInt(oneIn) == 0;
    }

    /** Now and then the call fails, either before it takes effect or after. */
    void call(Runnable effect) {
        boolean fails = fails(25);
        if (!fails || random.nextBoolean()) {
            effect.run();
        }
        if (fails) {
            throw ThawException.unavailable("The connection was lost.");
        }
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
    Map<Long, Fingerprint> fingerprints(Stream<Row> rows, Grouping grouping) {
        return rows.collect(toMap(
                row -> Math.floorDiv(table.minuteOf(row), ((Grouping.ByTime) grouping).width()),
                row -> new Fingerprint(
                        1, new SplittableRandom(table.content(row).hashCode()).nextLong()),
                (one, other) -> new Fingerprint(one.rows() + other.rows(), one.hash() + other.hash())));
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
    }
}
