package dev.thaw.bridge;

import static dev.thaw.simulated.SimulatedMigration.ELSEWHERE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.version.Version;
import dev.thaw.protocol.ruling.Ruling;
import dev.thaw.simulated.SimulatedMigration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Of the changes to a table with a key, the bridge ships those that only Snowflake knows. */
class KeyEchoFilterTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final SimulatedBridge bridge = new SimulatedBridge(it);

    @BeforeEach
    void migrate() {
        bridge.migrate(it.orders(3, "old"));
    }

    @Test
    void whatProducersWroteIsNotShippedAgain() {
        it.upsert(it.order(0, "earlier"));
        it.upsert(it.order(0, "kafka"));
        it.delete(it.order(1, "old"));
        it.update(it.order(2, "old"), it.order(2, ELSEWHERE, "moved"));
        it.upsert(it.order(3, "new"));
        it.mergeIntoSnowflake();

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(it.bridge().foreignWrites().count()).isZero();
    }

    @Test
    void whatAJobWroteIsShippedAndCounted() {
        it.writeInSnowflake(it.order(0, "job"), it.order(2, ELSEWHERE, "moved"), it.order(3, "new"));
        it.deleteInSnowflake(it.order(1, "old"));

        assertThat(bridge.catchUp()).containsExactlyInAnyOrder("0 job", "-1", "-2", "2 moved", "3 new");
        assertThat(it.bridge().foreignWrites().count()).isEqualTo(5);
        assertThat(it.inClickHouse()).containsExactly("0 job", "2 moved", "3 new");
    }

    @Test
    void aJobThatWritesAfterAProducerWins() {
        it.upsert(it.order(0, "kafka"));
        it.mergeIntoSnowflake();
        it.writeInSnowflake(it.order(0, "job"));

        assertThat(bridge.catchUp()).containsExactly("0 job");
        assertThat(it.inClickHouse()).contains("0 job");
    }

    @Test
    void aRecordThatSnowflakeHasYetToGetWinsOverAJob() {
        it.upsert(it.order(0, "kafka"));
        it.storeInClickHouse();
        it.writeInSnowflake(it.order(0, "job"));

        assertThat(bridge.catchUp()).containsExactly("0 job");
        assertThat(it.inClickHouse()).contains("0 kafka");
    }

    @Test
    void aJobThatUndoesAProducersWriteIsSeenThoughSnowflakeListsNoChange() {
        it.upsert(it.order(0, "undone"));
        it.upsert(it.order(3, "deleted"));
        it.mergeIntoSnowflake();
        it.writeInSnowflake(it.order(0, "old"));
        it.deleteInSnowflake(it.order(3, "deleted"));

        assertThat(bridge.catchUp()).containsExactlyInAnyOrder("0 old", "-3");
        assertThat(it.inClickHouse()).containsExactly("0 old", "1 old", "2 old");
    }

    @Test
    void aRowThatIsDeletedAndPutBackIsCountedAndNotShipped() {
        it.deleteInSnowflake(it.order(0, "old"));
        it.writeInSnowflake(it.order(0, "old"));

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(it.bridge().foreignWrites().count()).isOne();
    }

    @Test
    void aSortingColumnChangedWithoutTheOldRowLeavesOneRowAndIsNoForeignWrite() {
        it.upsert(it.order(1, ELSEWHERE, "moved"));
        it.mergeIntoSnowflake();

        assertThat(bridge.catchUp()).containsExactly("-1");
        assertThat(it.inClickHouse()).containsExactly("0 old", "1 moved", "2 old");
        assertThat(it.bridge().foreignWrites().count()).isZero();
    }

    @Test
    void aKeyThatAJobMovesBackWithinOneWindowKeepsItsRow() {
        it.upsert(it.order(0, ELSEWHERE, "old"));
        it.mergeIntoSnowflake();
        it.storeInClickHouse();
        it.writeInSnowflake(it.order(0, "old"));

        bridge.catchUp();

        assertThat(it.clickhouse.rowsOfKey(0L)).containsExactly(it.order(0, "old"));
    }

    @Test
    void aRecordThatSnowflakeRefusedIsTakenOutOfClickHouseAgain() {
        Version refused = it.upsert(it.order(0, "rude"));
        it.storeInClickHouse();
        it.migration.rulings().append(new Ruling.Refused(it.table.target(), refused));
        it.mergeIntoSnowflake();

        assertThat(bridge.catchUp()).containsExactly("0 old");
        assertThat(it.inClickHouse()).containsExactly("0 old", "1 old", "2 old");
        assertThat(it.bridge().foreignWrites().count()).isZero();
    }
}
