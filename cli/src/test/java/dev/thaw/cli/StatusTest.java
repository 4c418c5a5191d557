package dev.thaw.cli;

import static dev.thaw.monitor.page.StagedTable.live;
import static dev.thaw.monitor.page.StagedTable.mirrored;
import static dev.thaw.monitor.page.StagedTable.snapshot;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.json.Json;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Writers;
import dev.thaw.monitor.page.PageServer;
import dev.thaw.monitor.page.StagedTable;
import dev.thaw.monitor.view.LagHistory;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.TableView;
import dev.thaw.protocol.deadletter.Hold;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.reconcile.gate.Assessment;
import dev.thaw.reconcile.gate.Trouble;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@code status}, {@code status --watch} and the metrics make of evidence that is staged. */
class StatusTest {
    @Test
    void aStalledTablesLagIsUnknown() {
        StagedTable trips = live("TRIPS");
        assertThat(status(snapshot(trips))).contains("lag 0s, 0 different minutes");
        assertThat(PageServer.metrics(snapshot(trips))).contains("thaw_parity_lag_seconds{");

        Snapshot stalled = snapshot(trips.stall(Duration.ofMinutes(8)));

        assertThat(List.of(status(stalled), screen(stalled), piped(stalled)))
                .allSatisfy(text -> assertThat(text).contains("lag unknown, differences unknown", "8m old"));
        assertThat(json(trips).get("parityLagSeconds").isNull()).isTrue();
        assertThat(json(trips).findValuesAsText("verdict")).containsOnly("unknown");
        assertThat(PageServer.metrics(stalled))
                .doesNotContain("thaw_parity_lag_seconds")
                .containsPattern("thaw_table_state\\{.*state=\"unknown\".*} 1.0");
    }

    @Test
    void everyOutputGivesEveryTroubleWithItsNextStep() {
        Snapshot snapshot = snapshot(
                live("TRIPS").tamper(),
                mirrored("ZONES").waiting(RoleName.BRIDGE, "ZONES has a new column. Run `thaw init`."),
                mirrored("VENDORS").differ(0, "2").endanger("The view v can count a row twice. Run: ALTER TABLE v"),
                live("RIDERS").moveTo(Phase.CUT_OVER).hold(Hold.Extent.COUNTED, 1_000_000, "It was truncated."));
        List<Trouble> troubles = snapshot.headline().troubles().stream()
                .map(shared -> shared.trouble())
                .toList();

        assertThat(troubles)
                .extracting(Trouble::summary)
                .containsExactlyInAnyOrder(
                        "ClickHouse may have changed",
                        "bridge is waiting",
                        "1 row in 1 different minute",
                        "Rows are at risk",
                        "1,000,000 held changes");
        assertThat(troubles).extracting(Trouble::next).contains("Run `thaw init`.", "Run: ALTER TABLE v");
        for (Trouble trouble : troubles) {
            assertThat(List.of(status(snapshot), screen(snapshot), piped(snapshot)))
                    .allSatisfy(text -> assertThat(text).contains(trouble.detail(), trouble.next()));
        }
        assertThat(status(snapshot)).doesNotContain("thaw complete", "thaw cutover");
        assertThat(PageServer.metrics(snapshot)).containsPattern("thaw_held_changes\\{.*riders.*} 1000000.0");
    }

    @Test
    void aTableThatOnlyNeedsTimeHasNoTrouble() {
        StagedTable copying = new StagedTable("TRIPS", Writers.KAFKA);
        assertThat(status(snapshot(copying))).contains("Wait for the backfill.").doesNotContain("0 of 0", "Trouble");

        Assessment uncompared = assessment(new StagedTable("ZONES", Writers.SNOWFLAKE).moveTo(Phase.DUAL_WRITE));
        assertThat(uncompared.state()).isEqualTo(Assessment.State.WAITING);
        assertThat(uncompared.progress()).isEqualTo("Not compared yet");
    }

    @Test
    void aMirrorThatIsBeingWrittenIsHealthy() {
        StagedTable zones = mirrored("ZONES").writeInSnowflake();

        assertThat(json(zones).at("/gate/reasons").toString())
                .contains("changed in Snowflake")
                .doesNotContain("Someone wrote");
        assertThat(assessment(zones).state()).isEqualTo(Assessment.State.HEALTHY);
        assertThat(status(snapshot(zones))).doesNotContain("changed in Snowflake");
    }

    @Test
    void aMirrorsPhaseIsMirroredInTextAndUnchangedForScripts() {
        StagedTable zones = mirrored("ZONES");
        Snapshot snapshot = snapshot(zones);

        assertThat(List.of(status(snapshot), screen(snapshot), piped(snapshot)))
                .allSatisfy(text -> assertThat(text).contains("MIRRORED").doesNotContain("DUAL_WRITE"));
        assertThat(json(zones).get("phase").asText()).isEqualTo("DUAL_WRITE");
        assertThat(PageServer.metrics(snapshot)).containsPattern("(?i)thaw_phase\\{.*dual_write.*} 1.0");
    }

    @Test
    void anEmptiedTableIsCountedInRows() {
        StagedTable zones = mirrored("ZONES").differ(265, difference(Difference.Kind.MISSING, null));

        assertThat(status(snapshot(zones)))
                .contains("265 different rows, 0 dead letters", "differ in 265 rows", "thaw repair")
                .doesNotContain("minute");
        assertThat(assessment(zones).summary()).isEqualTo("265 different rows");
        assertThat(json(zones).get("differentMinutes").asInt()).isEqualTo(1);
    }

    @Test
    void aRepairIsNotAdvisedWhereItCannotHelp() {
        String wider = "FARE cannot hold 1000. Give the column a wider `type`, and run `thaw rebuild`.";
        Map<Difference, String> cures = Map.of(
                difference(Difference.Kind.MISSING, wider), "thaw rebuild",
                difference(Difference.Kind.DUPLICATE_KEY, null), "in Snowflake",
                difference(Difference.Kind.NULL_KEY, null), "in Snowflake",
                difference(Difference.Kind.FORGED, "DELETE FROM t"), "DELETE FROM t");

        cures.forEach((row, cure) -> {
            StagedTable trips = live("TRIPS").differ(1, row);
            assertThat(assessment(trips).next()).contains(cure);
            assertThat(json(trips).toString()).doesNotContain("thaw repair");
        });
    }

    @Test
    void aBackfillOfUnknownSizeCountsItsRowsAndPromisesNoEnd() {
        StagedTable view = new StagedTable("REPORT", Writers.SNOWFLAKE).copyWithNoEstimate(5_000);

        assertThat(status(snapshot(view))).contains("5,000 rows so far").doesNotContain("of 5,000", "left", "█");
    }

    @Test
    void aKeyCannotCommandTheTerminal() {
        assertThat(status(snapshot(live("TRIPS").differ(0, "\033[2Jgone"))))
                .contains("gone")
                .doesNotContain("\033");
    }

    @Test
    void theJsonKeepsItsReleasedFields() {
        assertThat(json(live("TRIPS")).fieldNames())
                .toIterable()
                .contains(("source target mirrored phase phaseSince gate backfill parityLagSeconds differentMinutes"
                                + " deadLetters foreignWrites forwardedRecords roles minutes differences notes next")
                        .split(" "));
    }

    @Test
    void aLagHistoryWithNoRowsStillOpens() {
        byte[] stored = "{\"format\":1,\"value\":{\"points\":[{\"at\":5,\"seconds\":1.5}]}}".getBytes(UTF_8);

        assertThat(VersionedJson.read(stored, LagHistory.class).points())
                .containsExactly(new LagHistory.Point(5, 1.5, null));
    }

    private static Difference difference(Difference.Kind kind, String fix) {
        return new Difference(kind, "7", Minutes.NONE, List.of(), fix);
    }

    private static Assessment assessment(StagedTable table) {
        return table.view().status().assessment();
    }

    private static JsonNode json(StagedTable table) {
        return Json.MAPPER.valueToTree(table.view().status());
    }

    private static String status(Snapshot snapshot) {
        return String.join(
                "\n",
                StatusText.lines(
                        snapshot.tables().stream().map(TableView::status).toList()));
    }

    private static String screen(Snapshot snapshot) {
        return StatusWatch.screen(snapshot, Instant.EPOCH);
    }

    private static String piped(Snapshot snapshot) {
        return String.join("\n", StatusWatch.lines(snapshot, Instant.EPOCH));
    }
}
