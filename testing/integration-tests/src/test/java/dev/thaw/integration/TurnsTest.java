package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.reconcile.gate.Gate;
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

/** More tables than lanes. */
@Tag("slow")
class TurnsTest extends ScenarioTest {
    private static final int TABLES = 5;

    private void begin() throws IOException {
        it.snowflake(IntStream.range(0, TABLES)
                .mapToObj(n ->
                        "CREATE TABLE $S.T%s AS SELECT SEQ4()::NUMBER(9,0) AS ID, 'old'::VARCHAR(9) AS NOTE FROM TABLE(GENERATOR(ROWCOUNT => 20))"
                                .formatted(n))
                .collect(joining(";")));
        it.snowflake("CREATE VIEW $S.V AS SELECT * FROM $S.T4");
        it.config("""
        lanes: 1
        tables:
          - {source: $S.T0, target: $C.t0, key: [ID], orderBy: [NOTE]}
          - {source: $S.T1, target: $C.t1}
          - {source: $S.T2, target: $C.t2, writers: snowflake, key: [ID], columns: {ID: {type: Int8}}}
          - {source: $S.T3, target: $C.t3, writers: snowflake}
          - {source: $S.V, target: $C.t4, writers: snowflake}""");
        Files.writeString(
                it.configFile,
                Files.readString(it.configFile).replace("maxLag: 60s, stableFor: 0s", "maxLag: 12s, stableFor: 3s"));
        it.migrate();
        IntStream.range(0, TABLES).forEach(n -> awaitMet(n, Gate.Name.EQUAL));
    }

    @Test
    void idleTablesStayProvenWithoutARecordAndEachChangeIsNoticed() throws IOException {
        begin();
        // For longer than `maxLag`, after the merges have ended.
        AtomicReference<List<Long>> ends = new AtomicReference<>();
        eventually().during(Duration.ofSeconds(14)).until(() -> stateEnds().equals(ends.getAndSet(stateEnds())));
        assertThat(it.status().gate().reasons()).isEmpty();
        assertThat(it.context().kafka().exists(it.context().topics(table(2)).deadLetter()))
                .isFalse();
        Instant stableSince = it.context().evidence(table(3)).ledger().stableSince();

        it.snowflake(
                "DELETE FROM $S.T3 WHERE ID < 5; DELETE FROM $S.T4 WHERE ID < 6; INSERT INTO $S.T2 VALUES (1000, 'big'); ALTER TABLE $S.T1 ADD COLUMN MORE INT");
        it.damage("$C.t0 DELETE WHERE id = 7");
        it.awaitInClickHouse(
                "SELECT (SELECT count() FROM $C.t3_current), (SELECT count() FROM $C.t4_current)", "15\t14");
        it.awaitGateReason("The warehouses differ");
        eventually()
                .until(() -> it.context().status(table(2)).deadLetters() == 1
                        && table(1).columns().size() == 4);
        assertThat(it.thaw("dead-letters", "list").out()).contains("1000 does not fit Int8");
        awaitMet(3, Gate.Name.LAG);
        assertThat(it.context().evidence(table(3)).ledger().stableSince())
                .isNotNull()
                .isEqualTo(stableSince);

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
        it.stop(RoleName.BRIDGE).awaitGateReason("bridge is not running");
        eventually().until(() -> !gate(4).isMet(Gate.Name.FRESH));
    }

    @Test
    void tablesThatTakeTurnsAreCutOverAndRolledBackWhileABrokenOneStandsAlone() throws IOException {
        begin();
        it.snowflake("DROP TABLE $S.T3");
        TableProducer keyed = it.producer("$C.t0");
        TableProducer keyless = it.producer("$C.t1");
        int sent;
        try (Load load = new Load(n -> {
            keyless.upsert(Map.of("ID", 1, "NOTE", "same"));
            return keyed.upsert(Map.of("ID", n % 30, "NOTE", "n" + n));
        })) {
            load.awaitMore(200);
            it.thaw("cutover", "--yes", "--wait", "2m", "--table", "t0,t1").exits(0);
            load.awaitMore(200);
            it.thaw("rollback", "--yes", "--wait", "2m", "--table", "t1").exits(0);
            sent = load.stop().size();
        }
        keyless.flush();
        awaitMet(0, Gate.Name.LAG);
        assertThat(it.thaw("verify", "--json", "--wait", "2m", "--table", "t0,t1,t2,t4")
                        .exits(0)
                        .json()
                        .findValuesAsText("rows"))
                .containsExactly("30", Integer.toString(20 + sent), "20", "20");
        assertThat(gate(3).reasons()).anyMatch(reason -> reason.contains("Snowflake has no table"));
    }

    private Table table(int n) {
        return it.context().table(it.context().config().tables().get(n));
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

    private List<Long> stateEnds() {
        return IntStream.range(0, TABLES)
                .mapToObj(n ->
                        it.context().kafka().end(it.context().topics(table(n)).state()))
                .toList();
    }
}
