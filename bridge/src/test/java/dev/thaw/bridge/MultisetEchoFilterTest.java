package dev.thaw.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Row;
import dev.thaw.protocol.deadletter.Hold;
import dev.thaw.simulated.SimulatedMigration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In a table with no key, each live record explains one new row like its own. */
class MultisetEchoFilterTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS_WITHOUT_KEY);
    private final SimulatedBridge bridge = new SimulatedBridge(it);
    private final Row row = it.order(1, "same");

    @BeforeEach
    void migrate() {
        bridge.migrate(row, row);
    }

    @Test
    void onlyTheCopiesThatNoRecordExplainsAreShipped() {
        it.upsert(row);
        it.upsert(row);
        it.mergeIntoSnowflake();
        it.writeInSnowflake(row);

        assertThat(bridge.catchUp()).containsExactly("1 same");
        assertThat(it.inClickHouse()).hasSize(5);
        assertThat(it.bridge().foreignWrites().count()).isOne();
    }

    @Test
    void aDeletionEndsOneOfSeveralEqualRows() {
        it.deleteInSnowflake(row);

        assertThat(bridge.catchUp()).containsExactly("-1 same");
        assertThat(it.inClickHouse()).containsExactly("1 same");
    }

    @Test
    void aProducersRowThatAJobDeletesIsSeenThoughSnowflakeListsNoChange() {
        it.upsert(it.order(2, "deleted"));
        it.mergeIntoSnowflake();
        it.deleteInSnowflake(it.order(2, "deleted"));

        assertThat(bridge.catchUp()).containsExactly("-2 deleted");
        assertThat(it.inClickHouse()).containsExactly("1 same", "1 same");
    }

    @Test
    void aResumedWindowShipsNoRowTwice() {
        it.writeInSnowflake(row, row, row);
        bridge.stopWithinTheWindow();

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(it.inClickHouse()).hasSize(5);
    }

    @Test
    void aDeletionAfterTheCutoverIsHeldAndNoRepairFollowsIt() {
        it.moveTo(Phase.CUT_OVER);
        it.deleteInSnowflake(row);

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(it.deadLetters()).map(letter -> letter.hold().counts()).containsExactly(new Hold.Counts(0, 0, 1));
        assertThat(bridge.repair()).isEmpty();
    }
}
