package dev.thaw.integration;

import static dev.thaw.integration.Scenario.order;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Table;
import dev.thaw.producer.TableProducer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What careless people do to a second table, {@code $S.MISUSED}, in the chaos test. It keeps its own list of the rows
 * that ClickHouse must have, and that list is the judge.
 */
final class ChaosMisuse {
    static final String COLUMNS = "(ID NUMBER(18,0) NOT NULL, PLACED TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR(100))";
    static final int HISTORY = 3_000;
    static final List<String> KINDS =
            List.of("empty source", "replace source", "drop source", "tamper", "retry", "registry", "complete");

    private static final List<String> TAMPERING = List.of(
            "ALTER TABLE $C.misused UPDATE note = 'damaged' WHERE id = %s",
            "DELETE FROM $C.misused WHERE id = %s",
            "UPDATE $C.misused SET note = 'patched' WHERE id = %s",
            "ALTER TABLE $C.misused DROP CONSTRAINT IF EXISTS written_by_thaw_until_release;"
                    + " INSERT INTO $C.misused (id, placed, note) VALUES (-%s, '2024-01-01 00:00:00', 'foreign')",
            "ALTER TABLE $C.misused DROP PARTITION tuple()",
            "TRUNCATE TABLE $C.misused");

    private final Scenario it;
    private final Random random;
    private final Table table;
    private final TableProducer producer;
    private final NavigableMap<Long, String> rows = new TreeMap<>();
    private final Map<Integer, AtomicInteger> denials;
    private long nextId = HISTORY;
    private int tamperings;
    private boolean wreckedSinceCutover;

    /** Stops the sinks, and returns what starts them again. */
    interface Sinks {
        Runnable stop();
    }

    /** @param denials how often the registry is still to deny each schema */
    ChaosMisuse(Scenario it, long seed, Map<Integer, AtomicInteger> denials) {
        this.it = it;
        this.random = new Random(seed);
        this.table = it.context().tables(List.of("misused")).get(0);
        this.producer = it.producer("$C.misused");
        this.denials = denials;
        LongStream.range(0, HISTORY).forEach(id -> rows.put(id, "old"));
    }

    private Phase phase() {
        return it.context().control(table).phase();
    }

    /** Returns whether this kind of misuse could be done now. */
    boolean commit(String kind, Sinks sinks) {
        write();
        switch (kind) {
            case "empty source" -> wreck("TRUNCATE TABLE $S.MISUSED", id -> false);
            case "replace source" ->
                wreck(
                        "CREATE OR REPLACE TABLE $S.NEXT " + COLUMNS + " CHANGE_TRACKING = TRUE;"
                                + " INSERT INTO $S.NEXT SELECT * FROM $S.MISUSED WHERE MOD(ID, 2) = 0;"
                                + " DROP TABLE $S.MISUSED; ALTER TABLE $S.NEXT RENAME TO $S.MISUSED",
                        id -> id % 2 == 0);
            case "drop source" ->
                wreck(
                        "DROP TABLE $S.MISUSED; CREATE TABLE $S.MISUSED " + COLUMNS + " CHANGE_TRACKING = TRUE",
                        id -> false);
            case "tamper" -> {
                return tamper();
            }
            case "retry" -> retryUnderLag(sinks);
            case "registry" -> sendWithASchemaThatIsDenied();
            default -> completeTooEarly();
        }
        write();
        return true;
    }

    /** New rows, and moves and deletes that name the wrong sorting value. */
    void write() {
        for (int i = 0; i < 20; i++) {
            Long old = rows.ceilingKey((long) random.nextInt((int) nextId));
            long id = old != null && i % 2 == 0 ? old : nextId++;
            Map<String, Object> row =
                    order(id, Instant.parse("2023-06-01T00:00:00Z").plusSeconds(60L * random.nextInt(5)), "w" + nextId);
            if (i % 10 == 0) {
                producer.delete(row).join();
                rows.remove(id);
            } else {
                producer.upsert(row).join();
                rows.put(id, (String) row.get("NOTE"));
            }
        }
    }

    /** Until the cutover Snowflake decides, so the list follows. After it, the list stays as it is. */
    private void wreck(String sql, LongPredicate survives) {
        if (phase() == Phase.CUT_OVER || phase() == Phase.COMPLETE) {
            if (!wreckedSinceCutover) {
                it.snowflake("CREATE OR REPLACE TABLE $S.KEPT AS SELECT * FROM $S.MISUSED");
            }
            wreckedSinceCutover = true;
        } else {
            ChaosTest.patiently()
                    .untilAsserted(() -> assertThat(it.snowflake("SELECT ID, NOTE FROM $S.MISUSED ORDER BY ID"))
                            .isEqualTo(expected()));
            rows.keySet().removeIf(id -> !survives.test(id));
        }
        it.snowflake(sql);
    }

    /** The monitor must find it by itself, while rows are inserted. A repair needs a Snowflake that can say what the rows were. */
    private boolean tamper() {
        if (wreckedSinceCutover || phase() == Phase.BACKFILL || phase() == Phase.COMPLETE) {
            return false;
        }
        long id = nextId++;
        producer.upsert(order(id, "victim")).join();
        rows.put(id, "victim");
        thaw("verify", "--wait", "10m").exits(0);
        try (Load load = new Load(n -> producer.upsert(order(-1_000_000, "steady")))) {
            rows.put(-1_000_000L, "steady");
            load.awaitMore(5);
            it.clickhouse(TAMPERING.get(tamperings++ % TAMPERING.size()).formatted(id));
            ChaosTest.patiently()
                    .until(() -> it.context().status(table).parity().differentMinutes() > 0);
            load.stop();
        }
        thaw("repair", "--wait", "10m").exits(0);
        return true;
    }

    private void retryUnderLag(Sinks sinks) {
        long overtaken = nextId++;
        long alone = nextId++;
        ProducerSchemas.misroute(it, table, order(overtaken, "stale"));
        ProducerSchemas.misroute(it, table, order(alone, "retried"));
        String[] ids = ChaosTest.patiently().until(this::misroutedLetters, letters -> letters.length == 2);
        Runnable restart = sinks.stop();
        producer.upsert(order(overtaken, "newer")).join();
        rows.put(overtaken, "newer");
        thaw("dead-letters", "retry", ids[0], ids[1]);
        restart.run();
        rows.put(alone, "retried");
        if (misroutedLetters().length > 0) {
            thaw("dead-letters", "dismiss", misroutedLetters()[0]).exits(0);
        }
        assertThat(misroutedLetters()).isEmpty();
    }

    private String[] misroutedLetters() {
        return thaw("dead-letters", "list")
                .exits(0)
                .out()
                .lines()
                .filter(line -> line.contains("belongs in partition"))
                .map(line -> line.strip().split("\t")[0])
                .toArray(String[]::new);
    }

    private void sendWithASchemaThatIsDenied() {
        long id = nextId++;
        int schema = ProducerSchemas.register(it, table, "producer " + id);
        denials.put(schema, new AtomicInteger(2));
        ProducerSchemas.send(it, table, schema, order(id, "own schema"));
        rows.put(id, "own schema");
        // It went to dual, and a later write to main must not pass it.
        ChaosTest.patiently()
                .until(() -> it.clickhouse("SELECT count() FROM $C.misused WHERE id = " + id)
                        .equals("1"));
    }

    /** With a change made in Snowflake a moment ago, which neither a wrong phase nor a cutover lets it end on. */
    private void completeTooEarly() {
        if (phase() == Phase.CUT_OVER) {
            wreck("INSERT INTO $S.MISUSED VALUES (" + (-2_000_000 - nextId) + ", '2024-01-01', 'late')", id -> true);
        }
        assertThat(thaw("complete", "--yes", "--wait", "10m").code()).isEqualTo(phase() == Phase.COMPLETE ? 0 : 1);
    }

    /** Later writes may replace or delete every other row from before the cutover, and Snowflake would then have lost none. */
    void writeARowThatStays() {
        producer.upsert(order(-3_000_000, "stays")).join();
        rows.put(-3_000_000L, "stays");
    }

    /** A rollback must be refused until Snowflake has its rows again. */
    void rollBack() {
        if (wreckedSinceCutover) {
            wreck("TRUNCATE TABLE $S.MISUSED", id -> true);
            assertThat(thaw("rollback", "--yes", "--wait", "10m").exits(1).err())
                    .contains("Snowflake has lost");
            it.snowflake("INSERT INTO $S.MISUSED SELECT * FROM $S.KEPT");
            wreckedSinceCutover = false;
        }
        thaw("rollback", "--yes", "--wait", "10m").exits(0);
    }

    /** The operator drops whatever is held, and ends the migration. */
    void complete() {
        thaw("verify", "--wait", "10m");
        thaw("dead-letters", "dismiss").exits(0);
        thaw("complete", "--yes", "--wait", "10m").exits(0);
    }

    void judge() {
        ChaosTest.patiently()
                .untilAsserted(() -> assertThat(it.clickhouse("SELECT id, note FROM $C.misused FINAL ORDER BY id"))
                        .isEqualTo(expected()));
    }

    private String expected() {
        return rows.entrySet().stream()
                .map(row -> row.getKey() + "\t" + row.getValue())
                .collect(joining("\n"));
    }

    private Result thaw(String... arguments) {
        return it.thaw(Stream.concat(Stream.of(arguments), Stream.of("--table", "misused"))
                .toArray(String[]::new));
    }
}
