package dev.thaw.simulation;

import dev.thaw.model.control.Authority;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.simulated.SimulatedClickHouse;
import dev.thaw.simulated.SimulatedSnowflake;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;

/** Those who change the warehouses behind Thaw's back. Each schedule has some of them. */
final class SimulatedPeople {
    static final int HOT_KEYS = 3;

    final boolean foreignWriter;
    final boolean wrecker;
    final boolean vandal;
    private final Random random;
    private final Table table;
    private final SimulatedSnowflake snowflake;
    private final SimulatedClickHouse clickhouse;
    private final WriteHistory history;

    SimulatedPeople(
            Random random,
            Table table,
            SimulatedSnowflake snowflake,
            SimulatedClickHouse clickhouse,
            WriteHistory history) {
        this.foreignWriter = random.nextBoolean();
        this.wrecker = random.nextBoolean();
        this.vandal = random.nextInt(3) == 0;
        this.random = random;
        this.table = table;
        this.snowflake = snowflake;
        this.clickhouse = clickhouse;
        this.history = history;
    }

    /** What Snowflake has before the move, for the snapshot to load. */
    void writeEarlierRows() {
        Map<Object, Row> rows = new HashMap<>();
        for (long key = 1_000 + random.nextInt(8); key > 1_000; key--) {
            Row row = row(key, "earlier");
            rows.put(key, row);
            history.produced(key, new Change(null, row));
        }
        snowflake.commit(rows, snowflake.positions());
    }

    void writeStraightToSnowflake(Authority authority, long clock) {
        if (foreignWriter && snowflake.exists()) {
            // Often a row that was there before, which undoes a live write.
            List<Row> earlier = snowflake.byKey(1 + random.nextInt(2)).values().stream()
                    .filter(row -> (long) row.get(0) < HOT_KEYS)
                    .toList();
            Row row = earlier.isEmpty() || random.nextBoolean()
                    ? row(random.nextInt(HOT_KEYS), "foreign " + clock)
                    : earlier.get(random.nextInt(earlier.size()));
            history.changedInSnowflake(row.get(0), authority.holdsSnowflakeChanges());
            snowflake.commit(
                    Collections.singletonMap(row.get(0), random.nextInt(3) == 0 ? null : row), snowflake.positions());
        }
    }

    /** Empties, drops or replaces the table, or puts it back as it was a while ago. */
    void wreckSnowflake(Authority authority) {
        if (!wrecker || random.nextInt(authority.holdsSnowflakeChanges() ? 2 : 6) > 0) {
            return;
        }
        Map<Object, Row> before = snowflake.byKey(0);
        int how = snowflake.exists() ? random.nextInt(5) : 4;
        if (how < 2) {
            Map<Object, Row> deletes = new HashMap<>();
            before.keySet().forEach(key -> deletes.put(key, null));
            snowflake.commit(deletes, snowflake.positions());
        } else if (how == 2) {
            snowflake.drop();
        } else {
            snowflake.replace(how == 3 ? Map.of() : snowflake.byKey(random.nextInt(4)));
        }
        Map<Object, Row> after = snowflake.byKey(0);
        Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .filter(key -> !Objects.equals(before.get(key), after.get(key)))
                .forEach(key -> history.changedInSnowflake(key, authority.holdsSnowflakeChanges()));
    }

    void tamper() {
        Row row = row(random.nextInt(HOT_KEYS), "damaged");
        Identity identity = table.identityOf(row);
        switch (random.nextInt(6)) {
            case 0, 1 -> clickhouse.mutate(identity, row);
            case 2 -> clickhouse.mutate(identity, null);
            case 3 -> clickhouse.insert(List.of(new Write(identity, row, new Version(0, 0))));
            case 4 -> clickhouse.truncate();
            default -> clickhouse.exchangeForEmptyTable();
        }
    }

    Row row(long key, String note) {
        return Row.of(key, Instant.ofEpochSecond(60_000L * random.nextInt(3)), note);
    }
}
