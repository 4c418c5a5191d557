package dev.thaw.monitor.page;

import static dev.thaw.monitor.page.StagedTable.live;
import static dev.thaw.monitor.page.StagedTable.mirrored;
import static dev.thaw.monitor.page.StagedTable.snapshot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.TableView;
import dev.thaw.protocol.deadletter.Hold;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.reconcile.gate.TableReport;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.openqa.selenium.Keys;

/** The page in a browser, on evidence that is staged. */
@Execution(ExecutionMode.SAME_THREAD)
class PageStatesTest {
    private static final String KEY = "967becad-ef5d-aa39-c9a0-254d1f98d07f";

    private static Browser browser;
    private static PageServer server;

    @BeforeAll
    static void open() throws IOException {
        server = new PageServer();
        browser = new Browser();
    }

    @AfterAll
    static void close() {
        server.close();
        if (browser != null) {
            browser.close();
        }
    }

    @AfterEach
    void noScriptFailed() {
        assertThat(browser.complaints()).allMatch(complaint -> complaint.contains("503"));
    }

    @Test
    void aMirroredTableWhoseBridgeWaitsIsAtTheTop() {
        String problem = "DIM_VENDOR has the new column PHONE in Snowflake. Run `thaw init` to add it everywhere.";
        load(live("TRIPS"), mirrored("DIM_VENDOR").waiting(RoleName.BRIDGE, problem));

        browser.awaitText("#gate", "DIM_VENDOR", "new column PHONE", "thaw init");
        assertThat(browser.text("#gate")).doesNotContain("Gate open", "Every role is working");
    }

    @Test
    void aChangedRowOfAMirroredTableIsAtTheTopAndOpen() {
        load(live("TRIPS"), mirrored("DIM_VENDOR").differ(0, "vendor-2"));

        browser.awaitText("#gate", "DIM_VENDOR", "vendor-2", "thaw repair");
        assertThat(browser.text("#gate")).doesNotContain("Gate open", "No minute is different");
        browser.awaitText(".opened", "vendor-2");
    }

    @Test
    void aHangAfterTheCutoverSaysToCheckClickHouse() {
        StagedTable trips = live("TRIPS").moveTo(Phase.CUT_OVER).stall(Duration.ofMinutes(2));
        load(trips);
        browser.awaitText("#gate", "2m old");
        assertThat(browser.text("#gate")).contains("ClickHouse").doesNotContain("thaw complete");

        load(trips.waiting(RoleName.SINK_CLICKHOUSE, "ClickHouse has not answered for 2m. Check ClickHouse."));
        browser.awaitText("#gate", "Check ClickHouse.");
        assertThat(browser.text("#gate")).doesNotContain("thaw complete");
    }

    @Test
    void nothingIsCalledGoodWhileTheMonitorIsDown() {
        load(live("TRIPS"), mirrored("DIM_VENDOR"));
        browser.awaitText("#gate", "Gate open");

        server.fail();
        browser.awaitText("#gate", "unknown");
        assertThat(browser.text("main")).doesNotContain("✓", "Gate open", "Equal,", "has held", "thaw cutover");
    }

    @Test
    void aProcessThatIsStartingDoesNotCallItselfDown() {
        load(live("TRIPS").start(RoleName.values()));
        browser.awaitText("#gate", "Gate unknown", "Thaw is starting.");
        assertThat(browser.text("main")).doesNotContain("not running", "thaw run");
        assertThat(browser.text(".checks")).doesNotContain("✕");

        load(live("TRIPS").start(RoleName.PARITY_MONITOR));
        browser.awaitText("#gate", "Gate closed", "bridge is not running");
    }

    @Test
    void anEmptiedTableIsCountedInRows() {
        load(live("TRIPS").differ(265, new Difference(Difference.Kind.MISSING, "7", Minutes.NONE, List.of(), null)));

        browser.awaitText("#gate", "265 different rows");
        browser.awaitText(".figures", "Different rows", "265");
    }

    @Test
    void theRelaysLagAndARebuildsProgressAreShown() {
        load(live("TRIPS").relaying(4_321).rebuilding(300));

        browser.awaitText(".backfill", "Rebuild: 300 of about 1,200 rows copied", "taken from trips, 4,321 behind");
    }

    @Test
    void oldEvidenceProvesNothing() {
        load(live("TRIPS").stall(Duration.ofMinutes(4)));

        browser.awaitText("#gate", "4m old");
        assertThat(browser.text(".figures")).doesNotContain("0s").contains("Unknown");
        assertThat(browser.text("main")).doesNotContain("Gate open", "has held", "No minute is different", "Equal,");
        assertThat(browser.text(".cells")).contains("?").doesNotContain("✓");
    }

    @Test
    void rowsThatSnowflakeCanNoLongerVouchForAreNeverShownAsEqual() {
        load(live("TRIPS").moveTo(Phase.CUT_OVER).hold(Hold.Extent.UNKNOWN, 0, "The table was replaced."));

        browser.awaitText("#gate", "The table was replaced.", "can no longer be compared");
        assertThat(browser.text("main")).doesNotContain("Equal,", "Every row of the table was compared");
        assertThat(browser.text(".cells")).contains("?").doesNotContain("✓");
    }

    @Test
    void aTableThatCannotBeReadHasItsOwnLine() {
        ThawException cause = ThawException.misconfigured("db.late is not set up. Run `thaw init` first.");
        TableView late = TableView.of(
                TableReport.Unreadable.of(SourceName.parse("D.S.LATE"), TargetName.parse("db.late"), cause),
                Instant.EPOCH);
        server.show(Snapshot.of(
                "taxi", StagedTable.LIMITS, List.of(late, live("TRIPS").view()), Duration.ZERO, null));
        browser.open(server.address());

        browser.awaitText("#gate", "LATE", "is not set up", "thaw init");
        browser.awaitText("#overview", "Cannot be read", "Gate open");
        browser.click("#overview a");
        browser.awaitText(".table", "LATE", "is not set up");
        assertThat(browser.text(".table")).doesNotContain("Parity lag");
    }

    @Test
    void theFirstScreenHasALineForEachTable() {
        load(
                live("TRIPS"),
                new StagedTable("PAYMENTS", Writers.KAFKA),
                mirrored("DIM_ZONES"),
                mirrored("DIM_VENDOR").differ(0, "2"),
                live("RIDERS").moveTo(Phase.CUT_OVER));

        browser.awaitText("#overview tbody tr:nth-child(1)", "TRIPS", "Dual write", "Gate open");
        assertThat(browser.text("#overview tbody tr:nth-child(2)")).contains("PAYMENTS", "Backfill", "snapshot");
        assertThat(browser.text("#overview tbody tr:nth-child(3)")).contains("DIM_ZONES", "Mirrored", "Equal");
        assertThat(browser.text("#overview tbody tr:nth-child(4)")).contains("DIM_VENDOR", "1 different minute");
        assertThat(browser.text("#overview tbody tr:nth-child(5)")).contains("RIDERS", "Cut over");
        assertThat(browser.run("return document.querySelector('#overview').getBoundingClientRect().bottom < 700"))
                .isEqualTo(true);

        browser.click("#overview tbody tr:nth-child(3) a");
        browser.awaitText(".table h2", "DIM_ZONES");
    }

    @Test
    void rowsAreChartedAsTheyArriveAndEventTimeIsNamed() {
        load(live("TRIPS").arrive(148));

        browser.awaitText(".charts", "Rows written", "600 a minute", "by event time", "PICKUP", "still filling");
    }

    @Test
    void theStripIsOneStopForTheKeyboardWithArrowsWithinIt() {
        load(live("TRIPS").differ(142, KEY));
        browser.awaitText(".opened", KEY);

        int presses = 0;
        while (browser.run("return document.activeElement.matches('.cell.different')")
                        .equals(false)
                && presses < 8) {
            browser.press(Keys.TAB);
            presses++;
        }
        assertThat(presses).isLessThan(8);
        browser.press(Keys.ARROW_RIGHT);
        browser.awaitText(".opened", "09:53", "equal");
        browser.press(Keys.HOME);
        browser.awaitText(".opened", "07:30");
        browser.press(Keys.PAGE_DOWN);
        browser.awaitText(".opened", KEY);
        browser.press(Keys.TAB);
        assertThat(browser.run("return document.activeElement.matches('.cell')"))
                .isEqualTo(false);
    }

    @Test
    void aNewDifferenceOpensOverAnEqualMinute() {
        StagedTable trips = live("TRIPS");
        load(trips);
        browser.click(".cells .equal");
        browser.awaitText(".opened", "07:30", "equal");

        server.show(snapshot(trips.differ(142, KEY)));
        browser.awaitText(".opened", KEY);
    }

    @Test
    void aSelectedKeyOutlivesARedraw() {
        StagedTable trips = live("TRIPS").differ(142, KEY);
        load(trips);
        browser.awaitText(".opened", KEY, "Kafka 0");
        browser.run("getSelection().selectAllChildren(document.querySelector('.opened code'))");

        server.show(snapshot(trips.arrive(142)));
        browser.awaitText(".opened", "Kafka 1");
        assertThat(browser.run("return getSelection().toString()")).isEqualTo(KEY);
    }

    @Test
    void aBackfillWithNoSnapshotYetHasNoCountOfRows() {
        load(new StagedTable("TRIPS", Writers.KAFKA));

        browser.awaitText("#gate", "Gate closed");
        assertThat(browser.text("main")).doesNotContain("0 of 0").contains("snapshot");
    }

    @Test
    void theProofCoversMoreThanTheMinutesShown() {
        load(mirrored("DIM_DATE"));

        browser.awaitText(".minutes", "Every row of the table was compared");
    }

    @Test
    void eachValueStandsUnderItsOwnWarehousesNameForTheColumn() {
        load(live("TRIPS").differ(142, KEY));

        browser.awaitText(".opened td:last-child", "fare_usd", "13.69");
        assertThat(browser.text(".opened td:nth-last-child(2)")).contains("FARE", "13.68");
        assertThat(browser.text("#gate")).contains("fare_usd is 13.69");
    }

    @Test
    void aRawErrorIsFollowedByAStepToTake() {
        load(live("TRIPS").waiting(RoleName.SINK_CLICKHOUSE, "ClickHouse: Code: 241. DB::Exception: Memory limit"));

        browser.awaitText("#gate", "Code: 241");
        assertThat(browser.text("#gate .next")).contains("ClickHouse").doesNotContain("Exception");
    }

    @Test
    void aPhoneBreaksNamesOnlyBetweenWords() {
        browser.resize(360, 740);
        try {
            load(live("TRIPS_RAW").differ(142, KEY), mirrored("DIM_PAYMENT_TYPE_HISTORY"));
            browser.awaitText("#gate", KEY);

            assertThat(browser.brokenWords()).isEmpty();
            assertThat(browser.run("return document.documentElement.scrollWidth <= innerWidth"))
                    .isEqualTo(true);
        } finally {
            browser.resize(Browser.WIDTH, Browser.HEIGHT);
        }
    }

    private static void load(StagedTable... tables) {
        server.show(snapshot(tables));
        browser.open(server.address());
    }

    @Test
    void amongManyTablesTheOneInTroubleIsFirstAndAnyOtherCanBeFound() {
        load(IntStream.range(0, 200)
                .mapToObj(n -> n == 150 ? mirrored("T150").differ(0, "vendor-2") : mirrored("T" + n))
                .toArray(StagedTable[]::new));
        browser.awaitText("#overview tbody tr", "T150");
        browser.awaitText(".opened", "vendor-2");
        browser.awaitText("#listed", "50 of 200 tables");
        browser.run(
                "const box = document.getElementById('search'); box.value = 't177'; box.dispatchEvent(new Event('input'))");
        browser.awaitText("#listed", "1 of 200 tables");
        browser.click("#overview tbody a");
        browser.awaitText("#table", "T177");
    }

    @Test
    void aRelayAndARebuildHaveTheMetricsThatTheManualNames() {
        assertThat(PageServer.metrics(
                        StagedTable.snapshot(live("TRIPS").relaying(7).rebuilding(5))))
                .contains(
                        "thaw_relay_lag_records",
                        "thaw_relay_records_total",
                        "thaw_rebuild_copied_rows",
                        "thaw_rebuild_expected_rows");
    }
}
