package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.monitor.page.Browser;
import org.junit.jupiter.api.Test;

class PageTest extends ScenarioTest {
    private static final String MARKUP = "<img src=x onerror=document.title=1>";

    @Test
    void theGateFollowsDamageAndRepairWithNoReloadAndDataStaysText() {
        Browser browser = it.closeLater(new Browser());
        it.snowflake("CREATE TABLE $S.NOTES (ID VARCHAR NOT NULL, SEEN TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR);"
                + " INSERT INTO $S.NOTES VALUES ('" + MARKUP + "', '2024-01-01 10:00:00', 'kept'),"
                + " ('plain', '2024-01-01 10:05:00', 'kept')");
        it.config("tables: [{source: $S.NOTES, target: $C.notes, key: [ID], time: SEEN}]")
                .init()
                .start(RoleName.PARITY_MONITOR);
        browser.open(it.address(RoleName.PARITY_MONITOR));
        browser.run("window.firstLoad = true");
        browser.awaitText("#gate", "Gate closed", "bridge is not running");
        browser.awaitText(".checks", "The backfill is not done.");

        it.start();
        browser.awaitText("#gate", "Gate open", "thaw cutover");
        browser.awaitText(".history", "Backfill", "Dual write");

        it.damage("$C.notes UPDATE note = '<b>bold</b>' WHERE id != 'plain'");
        browser.awaitText("#gate", "Gate closed", MARKUP, "thaw repair");
        browser.awaitText(".cells .different", "✕");
        browser.click(".cells .equal");
        browser.awaitText(".opened", "2024-01-01 10:05", "Snowflake 1", "ClickHouse 1");
        browser.click(".cells .different");
        browser.awaitText(".opened", "2024-01-01 10:00", MARKUP, "NOTE", "kept", "note", "<b>bold</b>");
        assertThat(browser.run("return document.querySelectorAll('main img').length"))
                .isEqualTo(0L);

        it.thaw("repair").exits(0);
        browser.awaitText("#gate", "Gate open");

        it.send(it.topics().dual(), 0, new byte[] {7});
        browser.awaitText(".letters", it.topics().dual() + "-0@0");
        assertThat(browser.complaints()).isEmpty();

        it.stop(RoleName.PARITY_MONITOR);
        browser.awaitText("#gate", "Gate unknown", "The monitor does not answer.");
        browser.awaitText("#pulse", "Stale");
        assertThat(browser.run("return window.firstLoad")).isEqualTo(true);
    }
}
