package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.cli.Terminal;
import dev.thaw.cli.Thaw;
import dev.thaw.model.control.Phase;
import java.io.BufferedReader;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Commands on more than one table. */
class SeveralTablesTest extends ScenarioTest {

    private void migrate(String... names) {
        it.snowflake(Stream.of(names)
                .map(name -> "CREATE TABLE $S." + name + " AS SELECT 1 AS ID, 'old' AS NOTE")
                .collect(joining(";")));
        it.config("tables:"
                        + Stream.of(names)
                                .map("\n  - {source: $S.%1$s, target: $C.%1$s, key: [ID]}"::formatted)
                                .collect(joining()))
                .migrate();
    }

    @Tag("slow")
    @Test
    void aDroppedTableSpoilsNoOthersResult() {
        migrate("dropped", "sound");
        it.snowflake("DROP TABLE $S.DROPPED");

        Result verified = it.thaw("verify").exits(3);
        assertThat(verified.out()).contains("SOUND: equal, 1 row");
        assertThat(verified.err()).contains("DROPPED", "Snowflake has no table");

        Result cutover = it.thaw("cutover", "--yes", "--json").exits(1);
        assertThat(cutover.table().get("phase").asText()).isEqualTo("CUT_OVER");
        assertThat(cutover.json().get("failures").get(0).get("source").asText()).endsWith("DROPPED");
        assertThat(it.thaw("complete", "--yes").exits(1).out()).contains("SOUND is in COMPLETE");
        assertThat(it.clickhouse("SELECT count() FROM $C.dropped FINAL")).isEqualTo("1");
    }

    @Test
    void aTableThatChangesWhileAnotherIsComparedIsNotFlipped() {
        migrate("first", "second");
        StringWriter progress = new StringWriter() {
            @Override
            public void write(String text, int offset, int length) {
                super.write(text, offset, length);
                if (text.matches("Comparing every row of .*SECOND.")) {
                    it.damage("$C.first UPDATE note = 'damaged' WHERE id = 1");
                }
            }
        };
        Terminal terminal = new Terminal(
                it.environment,
                new BufferedReader(new StringReader("")),
                new PrintWriter(new StringWriter()),
                new PrintWriter(progress, true),
                false);
        eventually()
                .until(() -> it.context().tables(List.of()).stream()
                        .allMatch(table -> it.context().status(table).gate().open()));

        int code = Thaw.run(terminal, "-c", it.configFile.toString(), "cutover", "--yes");

        assertThat(it.context().tables(List.of()))
                .extracting(table -> it.context().control(table).phase())
                .containsExactly(Phase.DUAL_WRITE, Phase.CUT_OVER);
        assertThat(code).isEqualTo(1);
        assertThat(progress.toString()).contains("should be old and is damaged");
    }

    @Test
    void aQueryThatClickHouseRefusesIsNotADifference() {
        migrate("broken", "sound");
        HttpProxy proxy = it.closeLater(new HttpProxy(
                it.environment,
                "CLICKHOUSE_URL",
                (request, clickhouse) -> clickhouse.apply(
                        request.body().contains("`broken`")
                                ? request.withBody(request.body().replace("halfMD5", "noSuchFunction"))
                                : request)));

        Result verified = it.thaw(proxy.environment(), "", "verify").exits(3);

        assertThat(verified.out()).contains("SOUND: equal, 1 row");
        assertThat(verified.err()).contains("BROKEN could not be compared", "noSuchFunction");
    }
}
