package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.producer.TableProducer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A skipped column is never read, sent, hashed or printed. */
class SkipTest extends ScenarioTest {
    private static final String CONFIG =
            "tables: [{source: $S.PEOPLE, target: $C.people, key: [ID], columns: {TAX_NUMBER: {skip: true}}}]";
    private static final String SECRET = "078-05-1120";

    private void people(String constraint) {
        it.snowflake(
                "CREATE TABLE $S.PEOPLE (ID INT NOT NULL, TAX_NUMBER VARCHAR " + constraint + ", NAME VARCHAR(5))");
        it.snowflake("INSERT INTO $S.PEOPLE VALUES (1, '%1$s', 'one'), (2, '%1$s', 'two'), (3, '%1$s', 'three')"
                .formatted(SECRET));
        it.config(CONFIG);
    }

    @Test
    void itsValuesAreInNoTopicTableLogPageOrStatement() throws Exception {
        people("");
        it.snowflake(
                "CREATE MASKING POLICY $S.STARS AS (V STRING) RETURNS STRING -> '***'; ALTER TABLE $S.PEOPLE MODIFY COLUMN TAX_NUMBER SET MASKING POLICY $S.STARS");
        List<String> shown = new ArrayList<>();
        Consumer<Result> note = result -> shown.add(result.out() + result.err());
        note.accept(it.thaw("check").exits(0));
        note.accept(it.thaw("init", "--print").exits(0));
        it.init();
        try (ThawProcess run =
                new ThawProcess(it, "run", "--verbose", "bridge", "sink-clickhouse", "sink-snowflake", "forwarder")) {
            it.start(RoleName.PARITY_MONITOR).awaitPhase(Phase.DUAL_WRITE);
            TableProducer producer = it.producer();
            assertThatThrownBy(() -> producer.upsert(Map.of("ID", 4, "NAME", "four", "TAX_NUMBER", SECRET)))
                    .hasMessageContaining("is skipped")
                    .hasMessageNotContaining(SECRET);
            producer.upsert(Map.of("ID", 1, "NAME", "new")).join();
            it.snowflake("UPDATE $S.PEOPLE SET NAME = 'other' WHERE ID = 2");
            it.verifyEqual();
            it.damage("$C.people UPDATE name = 'wrong' WHERE id = 3");
            note.accept(it.thaw("verify", "--wait", "90s").exits(1));
            shown.add(Http.get(it.address(RoleName.PARITY_MONITOR).resolve("status.json"))
                    .exits(200)
                    .out());
            note.accept(it.thaw("repair", "--wait", "90s").exits(0));
            it.cutover();
            it.snowflake("DELETE FROM $S.PEOPLE WHERE ID = 3");
            it.awaitDeadLetters(1);
            note.accept(it.thaw("dead-letters", "list", "--json").exits(0));
            note.accept(it.thaw("status", "--json"));
            note.accept(it.thaw("advise", "people", "--database", it.name));
            shown.add(run.output());
        }
        shown.add(it.clickhouse("SELECT * FROM $C.people"));
        List<String> records = EveryRecord.of(it);

        assertThat(records)
                .as("the topics")
                .anyMatch(record -> record.contains("three"))
                .noneMatch(record -> record.contains(SECRET));
        assertThat(shown)
                .as("output, page, log and table")
                .anyMatch(text -> text.contains("three"))
                .noneMatch(text -> text.contains(SECRET));
        assertThat(thawsStatements())
                .as("statements in Snowflake")
                .anyMatch(sql -> sql.contains("CHANGES"))
                .noneMatch(sql -> sql.contains("TAX_NUMBER") || sql.contains(SECRET));
    }

    @Test
    void anUpdateKeepsItsValueAndARowThatIsDeletedAndWrittenAgainDoesNot() {
        people("");
        it.init();
        TableProducer producer = it.producer();
        producer.upsert(Map.of("ID", 1, "NAME", "new"));
        producer.delete(Map.of("ID", 2));
        producer.upsert(Map.of("ID", 2, "NAME", "new")).join();

        it.start().awaitPhase(Phase.DUAL_WRITE).verifyEqual();

        assertThat(it.snowflake("SELECT ID, TAX_NUMBER IS NOT NULL, NAME FROM $S.PEOPLE ORDER BY ID"))
                .isEqualTo("1\tTRUE\tnew\n2\tFALSE\tnew\n3\tTRUE\tthree");
    }

    @Test
    void itIsRefusedIfAnInsertWouldNeedItsValueOrItWasMovedBefore() {
        people("NOT NULL");
        Result needed = it.thaw("init").exits(2);
        it.config("tables: [{source: $S.PEOPLE, target: $C.people, key: [ID]}]").init();
        it.snowflake("ALTER TABLE $S.PEOPLE ADD COLUMN LATER VARCHAR");

        Result late =
                it.config(CONFIG.replace("TAX_NUMBER", "NAME")).thaw("init").exits(2);
        it.config(CONFIG.replace("TAX_NUMBER", "LATER")).init();

        assertThat(needed.err() + needed.out())
                .contains("TAX_NUMBER is skipped, but it is NOT NULL and has no default");
        assertThat(late.err() + late.out()).contains("`skip` has changed since `thaw init`");
        assertThat(it.table().skipped()).containsExactly("LATER");
    }

    /** Those on this test's table, but for the test's own. */
    private List<String> thawsStatements() throws IOException {
        try (Stream<String> lines = Files.lines(Services.SANDBOX.resolve("logs/snowflake-statements.jsonl"))) {
            return lines.filter(
                            line -> line.contains(it.name.toUpperCase(Locale.ROOT)) && !line.contains("\"thaw:sql\""))
                    .toList();
        }
    }
}
