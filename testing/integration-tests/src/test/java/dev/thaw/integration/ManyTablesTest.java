package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.reconcile.gate.Gate;
import dev.thaw.reconcile.gate.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** More tables than lanes, so that a table's task runs only when the real probes find work for it. */
@Tag("slow")
class ManyTablesTest extends ScenarioTest {
    @Test
    void idleTablesStayProvenByTheHeartbeatAloneAndTheProbesNoticeEachChange() throws IOException {
        create(5, "SEQ4()::NUMBER(9,0) AS ID, 'old'::VARCHAR(9) AS NOTE");
        it.snowflake("CREATE VIEW $S.V AS SELECT * FROM $S.T4; CREATE HYBRID TABLE $S.LIVE (ID INT PRIMARY KEY)");
        it.config("""
        lanes: 1
        tables:
          - {source: $S.T0, target: $C.t0, key: [ID], orderBy: [NOTE]}
          - {source: $S.T1, target: $C.t1}
          - {source: $S.T2, target: $C.t2, writers: snowflake, key: [ID], columns: {ID: {type: Int8}}}
          - {source: $S.T3, target: $C.t3, writers: snowflake}
          - {source: $S.V, target: $C.t4, writers: snowflake}
          - {source: $S.LIVE, target: $C.t5, writers: snowflake, key: [ID], interval: 4s}""");
        Files.writeString(
                it.configFile,
                Files.readString(it.configFile).replace("maxLag: 60s, stableFor: 0s", "maxLag: 12s, stableFor: 3s"));
        it.migrate();
        IntStream.range(0, 6).forEach(n -> awaitMet(n, Gate.Name.EQUAL));

        // A lane stays with the last table that had work, so these two writes take the sinks' lanes from the others.
        it.producer("$C.t0").upsert(Map.of("ID", 0, "NOTE", "old")).join();
        eventually().until(() -> it.context().evidence(table(0)).storedRows() == 1);
        it.snowflake("INSERT INTO $S.LIVE VALUES (0)");

        // The hybrid table has no change token, and so is read meanwhile.
        long checkpointsOfHybrid = checkpoints(5);
        idleForLongerThanMaxLag();
        assertThat(checkpoints(5)).isGreaterThan(checkpointsOfHybrid + 1);
        assertThat(it.status().gate().reasons()).isEmpty();
        assertThat(it.context().kafka().exists(it.context().topics(table(2)).deadLetter()))
                .isFalse();

        // A busy machine may need `maxLag` for one change, which rightly ends the stable time. Idling would end it
        // always.
        for (int id = 0; !staysStableWhenARowIsDeleted(id); id++) {
            assertThat(id).as("earlier changes that ended the stable time").isLessThan(2);
            idleForLongerThanMaxLag();
        }

        it.snowflake("""
                DELETE FROM $S.T4 WHERE ID < 6; INSERT INTO $S.LIVE VALUES (1);
                INSERT INTO $S.T2 VALUES (1000, 'big'); ALTER TABLE $S.T1 ADD COLUMN MORE INT""");
        it.damage("$C.t0 DELETE WHERE id = 7");
        it.awaitInClickHouse(
                "SELECT (SELECT count() FROM $C.t4_current), (SELECT count() FROM $C.t5_current)", "14\t2");
        it.awaitGateReason("The warehouses differ");
        eventually()
                .until(() -> it.context().status(table(2)).counts().deadLetters() == 1
                        && table(1).columns().size() == 4);
        assertThat(it.thaw("dead-letters", "list").out()).contains("1000 does not fit Int8");
        awaitMet(3, Gate.Name.LAG);

        it.snowflake("ALTER TABLE $S.T1 ALTER COLUMN NOTE SET DATA TYPE VARCHAR(20)");
        Table wider = table(1);
        it.send(
                it.context().topics(wider).dual(),
                0,
                new ChangeEncoder(wider, it.context().control(wider).defined().schemaId())
                        .encode(new Change(null, Row.of(null, 1L, "longer than nine", null))));
        it.awaitInClickHouse("SELECT count() FROM $C.t1 WHERE note = 'longer than nine'", "1");

        it.clickhouse("CREATE MATERIALIZED VIEW $C.sums ENGINE = MergeTree ORDER BY tuple() AS SELECT id FROM $C.t3");
        eventually().until(() -> !gate(3).isMet(Gate.Name.SAFE));

        String letters = it.context().topics(table(2)).deadLetter();
        Waiting.result(
                it.context().kafka().admin().deleteTopics(List.of(letters)).all());
        eventually().until(() -> !it.context().kafka().exists(letters));
        it.snowflake("INSERT INTO $S.T2 VALUES (1001, 'big')");
        eventually().until(() -> gate(2).reasons().toString().contains("was deleted, with its dead letters"));

        it.snowflake("DROP TABLE $S.T2");
        eventually().until(() -> gate(2).reasons().toString().contains("Snowflake has no table"));
        it.stop(RoleName.BRIDGE).awaitGateReason("bridge is not running");
        eventually().until(() -> !gate(4).isMet(Gate.Name.FRESH));
    }

    private void idleForLongerThanMaxLag() {
        AtomicReference<List<Long>> ends = new AtomicReference<>();
        eventually()
                .during(Duration.ofSeconds(14))
                .until(() -> idleStateEnds().equals(ends.getAndSet(idleStateEnds())));
    }

    private boolean staysStableWhenARowIsDeleted(int id) {
        Ledger before = it.context().evidence(table(3)).ledger();
        it.snowflake("DELETE FROM $S.T3 WHERE ID = " + id);
        it.awaitInClickHouse("SELECT count(), min(id) FROM $C.t3_current", (19 - id) + "\t" + (id + 1));
        eventually().until(() -> it.context().evidence(table(3)).ledger().readings() > before.readings());
        Instant since = it.context().evidence(table(3)).ledger().stableSince();
        return since != null && since.equals(before.stableSince());
    }

    @Test
    void busyTablesThatShareALaneGoTheirOwnWaysWhileABrokenOneStandsAlone() {
        create(6, "SEQ4() AS A, 'b' AS B, '2024-01-01'::TIMESTAMP_NTZ AS AT_TIME");
        // Long between checkpoints, so that the commands have to ask for theirs.
        it.interval("1h").config("""
        lanes: 1
        tables:
          - {source: $S.T0, target: $C.t0, key: [A], time: AT_TIME}
          - {source: $S.T1, target: $C.t1}
          - {source: $S.T2, target: $C.t2, key: [b, a], orderBy: [AT_TIME], partitionBy: toYear(at_time)}
          - {source: $S.T3, target: $C.t3, key: [A], writers: snowflake}
          - {source: $S.T4, target: $C.t4, key: [A]}
          - {source: $S.T5, target: $C.t5, key: [A, B]}""");
        it.migrate().clickhouse("ALTER TABLE $C.t4 RENAME COLUMN b TO stuck");
        it.producer("$C.t4").upsert(row(100)).join();

        TableProducer keyed = it.producer("$C.t0");
        TableProducer keyless = it.producer("$C.t1");
        int sent;
        try (Load load = new Load(n -> {
            keyless.upsert(row(1));
            return keyed.upsert(row(n % 30));
        })) {
            load.awaitMore(200);
            it.thaw("cutover", "--yes", "--wait", "2m", "--table", "t0,t1,t2").exits(0);
            List.of("$C.t2", "$C.t5")
                    .forEach(table -> it.producer(table).upsert(row(100)).join());
            it.snowflake("DELETE FROM $S.T3 WHERE A = 0");
            load.awaitMore(200);
            it.thaw("rollback", "--yes", "--wait", "2m", "--table", "t1").exits(0);
            sent = load.stop().size();
        }
        keyless.flush();

        JsonNode verified = it.thaw("verify", "--json", "--wait", "2m", "--table", "t0,t1,t2,t3,t5")
                .exits(0)
                .json();
        assertThat(verified.findValuesAsText("rows"))
                .containsExactly("30", Integer.toString(20 + sent), "21", "19", "21");
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.T2 UNION ALL SELECT COUNT(*) FROM $S.T1 ORDER BY 1"))
                .isEqualTo("20\n" + (20 + sent));
        JsonNode tables = it.thaw("status", "--json").exits(0).json().get("tables");
        assertThat(tables)
                .extracting(table -> table.get("phase").asText())
                .containsExactly("CUT_OVER", "DUAL_WRITE", "CUT_OVER", "DUAL_WRITE", "DUAL_WRITE", "DUAL_WRITE");
        assertThat(tables.get(4).get("gate").get("reasons").toString()).contains("is paused", "column b is missing");
    }

    private void create(int tables, String columns) {
        it.snowflake(IntStream.range(0, tables)
                .mapToObj(n ->
                        "CREATE TABLE $S.T%s AS SELECT %s FROM TABLE(GENERATOR(ROWCOUNT => 20))".formatted(n, columns))
                .collect(joining(";")));
    }

    private static Map<String, Object> row(long a) {
        return Map.of("A", a, "B", "b", "AT_TIME", Instant.EPOCH);
    }

    private Table table(int n) {
        return it.context().table(it.context().config().tables().get(n));
    }

    private long checkpoints(int n) {
        return it.context().evidence(table(n)).bridge().issued();
    }

    private Gate gate(int n) {
        return it.context().gate(it.context().evidence(table(n)));
    }

    private void awaitMet(int n, Gate.Name condition) {
        eventually()
                .untilAsserted(() -> assertThat(gate(n).isMet(condition))
                        .as("%s: %s", n, gate(n).reasons())
                        .isTrue());
    }

    private List<Long> idleStateEnds() {
        return IntStream.range(1, 5)
                .mapToObj(n ->
                        it.context().kafka().end(it.context().topics(table(n)).state()))
                .toList();
    }
}
