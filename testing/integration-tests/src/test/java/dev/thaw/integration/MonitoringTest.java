package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.cli.Terminal;
import dev.thaw.cli.Thaw;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.operations.run.Roles;
import java.io.BufferedReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MonitoringTest extends ScenarioTest {
    private static final Pattern METRIC = Pattern.compile("\\b(thaw|jvm|process)_[a-z_]+");

    @Test
    void metricsWatchAndASecondMonitorTellTheSameStory() throws Exception {
        it.orders().insertOrders(100).init().start(RoleName.PARITY_MONITOR);
        URI monitor = it.address(RoleName.PARITY_MONITOR);
        String duringBackfill = awaitMetric(monitor, "thaw_gate_open", "0.0");
        it.start();
        String whenOpen = awaitMetric(monitor, "thaw_gate_open", "1.0");

        // The alert rules, the dashboard and the manual may name only metrics that exist.
        for (String file : List.of("compose/alerts.yaml", "compose/grafana/dashboard.json", "docs/monitoring.md")) {
            assertThat(names(Files.readString(Path.of(System.getProperty("thaw.home"), file))))
                    .as(file)
                    .isNotEmpty()
                    // Only a table with a relay or a rebuild has those.
                    .filteredOn(name -> !name.matches("thaw_(relay|rebuild)_.*"))
                    .isSubsetOf(names(duringBackfill + whenOpen));
        }
        assertThat(watch(false)).matches("\\S+Z \\S+ORDERS DUAL_WRITE, gate open, lag .*Run `thaw cutover`.\\R");

        it.damage("$C.orders UPDATE note = '\\e[2Jgone' WHERE id = 7");
        awaitMetric(monitor, "thaw_different_minutes", "1.0");
        awaitMetric(monitor, "thaw_gate_open", "0.0");
        assertThat(watch(true)).contains("Gate closed", "key 7", "gone").doesNotContain("\033[2Jgone");

        eventually().until(() -> !view(monitor).path("lag").isEmpty());
        JsonNode first = view(monitor);
        Roles second = it.closeLater(new Roles(it.context(), Set.of(RoleName.PARITY_MONITOR), List.of(it.table())));
        eventually().until(() -> !view(second.address()).isMissingNode());
        assertThat(view(second.address()).get("different")).isEqualTo(first.get("different"));
        assertThat(view(second.address()).at("/lag/0")).isEqualTo(first.at("/lag/0"));
    }

    @Test
    void aProcessThatHasYetToTakeUpItsTablesSaysThatItIsStarting() throws Exception {
        it.orders().init();
        Roles starting =
                it.closeLater(new Roles(it.context(), it.context().config().tables(), EnumSet.allOf(RoleName.class)));

        eventually().until(() -> !view(starting.address()).isMissingNode());
        assertThat(view(starting.address()).toString())
                .contains("Thaw is starting.")
                .doesNotContain("not running");
    }

    @Test
    void aTableThatCannotBeReadSpoilsNoOther() throws Exception {
        String table = "{source: $S.%s, target: $C.%<s, key: [ID]}";
        it.snowflake("CREATE TABLE $S.KEPT (ID INT NOT NULL); CREATE TABLE $S.GONE (ID INT NOT NULL)");
        String setUp = table.formatted("gone") + ", " + table.formatted("kept");
        it.config("tables: [" + setUp + "]").init();
        Waiting.result(it.context()
                .kafka()
                .admin()
                .deleteTopics(List.of(it.topics().dual()))
                .all());
        it.config("tables: [" + table.formatted("late") + ", " + setUp + "]");

        eventually()
                .untilAsserted(() -> assertThat(it.thaw("status").exits(2).out())
                        .containsSubsequence(
                                "LATE", "thaw init", "GONE", "was deleted", "KEPT", "BACKFILL", "Thaw is not running"));
        JsonNode tables = it.thaw("status", "--json").exits(2).json().get("tables");
        assertThat(tables).extracting(each -> each.hasNonNull("error")).containsExactly(true, true, false);
        assertThat(watch(false).lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("LATE", "thaw init"),
                        line -> assertThat(line).contains("GONE", "was deleted").doesNotContain("0 dead letters"),
                        line -> assertThat(line).contains("KEPT BACKFILL", "lag unknown"));
    }

    @Test
    void healthFailsWhileARoleCannotWork() throws Exception {
        it.orders().insertOrders(10).init().start(RoleName.BRIDGE);
        // The sink has no work until the snapshot is loaded.
        eventually().until(() -> it.context().evidence(it.table()).bridge().checkpoint() != null);
        it.clickhouse("RENAME TABLE $C.orders TO $C.away");
        URI sink = it.start(RoleName.SINK_CLICKHOUSE).address(RoleName.SINK_CLICKHOUSE);

        eventually()
                .untilAsserted(() -> assertThat(
                                Http.get(sink.resolve("health")).exits(503).out())
                        .isEqualTo("{\"sink-clickhouse\":\"waiting\"}"));
        awaitMetric(sink, "thaw_role_waiting", "1.0");

        it.clickhouse("RENAME TABLE $C.away TO $C.orders");
        eventually().untilAsserted(() -> Http.get(sink.resolve("health")).exits(200));
    }

    private static String awaitMetric(URI role, String name, String value) {
        Pattern line = Pattern.compile("^" + name + "\\{.*} " + Pattern.quote(value) + "$", Pattern.MULTILINE);
        return eventually()
                .until(
                        () -> Http.get(role.resolve("metrics")).exits(200).out(),
                        text -> line.matcher(text).find());
    }

    private static List<String> names(String text) {
        return METRIC.matcher(text).results().map(MatchResult::group).distinct().toList();
    }

    private static JsonNode view(URI monitor) throws Exception {
        return Http.get(monitor.resolve("status.json")).exits(200).json().at("/tables/0");
    }

    /** What {@code status --watch} prints to a reader that leaves after the first frame. */
    private String watch(boolean inTerminal) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text) {
            @Override
            public boolean checkError() {
                return text.toString().contains("\n");
            }
        };
        Terminal terminal = new Terminal(it.environment, new BufferedReader(Reader.nullReader()), out, out, inTerminal);
        assertThat(Thaw.run(terminal, "-c", it.configFile.toString(), "status", "--watch"))
                .isZero();
        return text.toString();
    }
}
