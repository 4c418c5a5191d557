package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.ThawException;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.TargetName;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The chaos test's two mirrors, one with a key and one without. A job changes them in every way, mostly by more than a batch of the
 * sink holds. A reader polls their totals all the while, and must see none but those that Snowflake had.
 */
final class ChaosMirrors implements AutoCloseable {
    static final String CONFIG = """
            {source: $S.KEYED, target: $C.keyed_versions, view: $C.keyed, key: [ID], writers: snowflake}
              - {source: $S.BAG, target: $C.bag_versions, view: $C.bag, writers: snowflake}""";

    private static final List<String> TABLES = List.of("keyed", "bag");
    private static final List<String> KINDS = List.of("update", "reload", "delete and insert", "replace", "repair");

    /** A sink that shares 1 GB among six tables takes 21 MB for a batch. */
    private static final String ROWS =
            "SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) AS ID, %s::NUMBER(9,0) AS N, REPEAT('x', 10000) AS PAD FROM TABLE(GENERATOR(ROWCOUNT => 3600))";

    private final Scenario it;
    private final Set<String> had = ConcurrentHashMap.newKeySet();
    private final Set<String> seen = ConcurrentHashMap.newKeySet();
    private final ClickHouse clickhouse;
    private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor();
    private int changes;

    ChaosMirrors(Scenario it, int pollMillis) {
        this.it = it;
        this.clickhouse = new ClickHouse(it.environment, "reader");
        TABLES.forEach(table -> had.add(inSnowflake(table)));
        reader.scheduleWithFixedDelay(this::read, 0, pollMillis, TimeUnit.MILLISECONDS);
    }

    static void create(Scenario it) {
        TABLES.forEach(table -> it.snowflake("CREATE TABLE $S." + table + " AS " + ROWS.formatted(1)));
    }

    /** The view is closed at first, and ClickHouse is killed now and then. */
    private synchronized void read() {
        try {
            TABLES.forEach(table -> seen.add(inClickHouse(table)));
        } catch (ThawException e) {
            Waiting.sleep(Duration.ofMillis(200));
        }
    }

    private String inClickHouse(String table) {
        JsonNode totals = clickhouse
                .rows(it.expand("SELECT count(), sum(n) FROM $C." + table))
                .get(0);
        return table + " " + totals.get(0).asText() + "\t" + totals.get(1).asText();
    }

    private String inSnowflake(String table) {
        return table + " " + it.snowflake("SELECT COUNT(*), SUM(N) FROM $S." + table);
    }

    /** Leaves a change on its way, for the next fault to meet. Ten calls give each table each kind. */
    void write() {
        String table = TABLES.get(changes % TABLES.size());
        String kind = KINDS.get(changes % KINDS.size());
        String rows = ROWS.formatted(2 + changes++);
        switch (kind) {
            case "update" -> change(table, "UPDATE %1$s SET N = N + 100");
            case "reload" -> change(table, "BEGIN; TRUNCATE TABLE %1$s; INSERT INTO %1$s " + rows + "; COMMIT");
            case "delete and insert" ->
                change(
                        table,
                        "BEGIN; DELETE FROM %1$s WHERE ID > 900; INSERT INTO %1$s SELECT * FROM (" + rows
                                + ") WHERE ID > 1000; COMMIT");
            case "replace" -> change(table, "CREATE OR REPLACE TABLE %1$s CHANGE_TRACKING = TRUE AS " + rows);
            default -> damage(table);
        }
    }

    private void change(String table, String sql) {
        it.snowflake(sql.formatted("$S." + table));
        had.add(inSnowflake(table));
    }

    private void damage(String table) {
        awaitEqual(table);
        synchronized (this) {
            it.damage("$C." + table + "_versions UPDATE n = 0 WHERE true");
            had.add(inClickHouse(table));
        }
        it.context().controlLog().requestRepair(TargetName.parse(it.expand("$C." + table + "_versions")));
        awaitEqual(table);
    }

    private void awaitEqual(String table) {
        String expected = inSnowflake(table);
        ChaosTest.patiently()
                .untilAsserted(() -> assertThat(inClickHouse(table)).isEqualTo(expected));
    }

    void judge() {
        TABLES.forEach(this::awaitEqual);
        assertThat(seen).hasSizeGreaterThan(TABLES.size()).isSubsetOf(had);
    }

    @Override
    public void close() {
        reader.shutdownNow();
        clickhouse.close();
    }
}
