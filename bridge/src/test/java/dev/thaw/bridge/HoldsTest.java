package dev.thaw.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Row;
import dev.thaw.model.version.RowChange;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.deadletter.Hold;
import dev.thaw.simulated.SimulatedMigration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What happens in Snowflake after the cutover changes nothing in ClickHouse unless the operator asks. */
class HoldsTest {
    private static final int ROWS = 100;

    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final SimulatedBridge bridge = new SimulatedBridge(it);

    @BeforeEach
    void cutOver() {
        bridge.migrate(it.orders(ROWS, "old"));
        it.moveTo(Phase.CUT_OVER);
    }

    @Test
    void theChangesOfOneWindowAreOneDeadLetterThatListsThem() {
        it.writeInSnowflake(it.order(0, "late"), it.order(ROWS, "new"));
        it.deleteInSnowflake(it.order(1, "old"));

        assertThat(bridge.catchUp()).isEmpty();

        assertThat(onlyLetter().reason())
                .contains("3 rows changed straight in Snowflake", "add 1, change 1 and remove 1 row");
        assertThat(onlyLetter().held().orElseThrow().changes(it.table))
                .extracting(RowChange::before, RowChange::after)
                .containsExactlyInAnyOrder(
                        tuple(it.order(0, "old"), it.order(0, "late")),
                        tuple(it.order(1, "old"), null),
                        tuple(null, it.order(ROWS, "new")));
    }

    @Test
    void whatTheSnowflakeSinkStillWritesIsNotHeld() {
        it.upsert(it.order(0, "kafka"));
        it.mergeIntoSnowflake();

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(it.deadLetters()).isEmpty();
    }

    @Test
    void aRepairRestoresTheRowFromBeforeAHeldChange() {
        it.writeInSnowflake(it.order(0, "late"));
        bridge.catchUp();
        lose(0);

        assertThat(bridge.repair()).containsExactly("0 old");
    }

    @Test
    void aChangeThatTheOperatorAppliesLosesOnlyToAProducer() {
        it.upsert(it.order(0, "producer"));
        it.writeInSnowflake(it.order(0, "late"), it.order(1, "late"));
        bridge.catchUp();

        apply();

        assertThat(it.inClickHouse()).contains("0 producer", "1 late").hasSize(ROWS);
    }

    @Test
    void moreChangesThanCanBeListedAreOneEntryAndAreProvenByTimeTravel() {
        it.deleteInSnowflake(it.orders(ROWS, "old"));

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(onlyLetter().hold().extent()).isEqualTo(Hold.Extent.COUNTED);
        assertThat(onlyLetter().reason()).contains("remove 100 rows");

        lose(7);
        assertThat(bridge.repair()).containsExactly("7 old");
        assertThat(it.inClickHouse()).hasSize(ROWS).allMatch(row -> row.endsWith("old"));

        apply();
        assertThat(it.inClickHouse()).isEmpty();
    }

    @Test
    void aChangeThatSnowflakeRefusesToListIsHeldAndNoRepairShipsIt() {
        it.writeInSnowflake(it.order(0, "late"));
        it.snowflake.refusesChanges = true;

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(onlyLetter().reason()).contains("refuses to list");
        assertThat(onlyLetter().hold().extent()).isEqualTo(Hold.Extent.UNKNOWN);
        assertThat(bridge.repair()).isEmpty();
    }

    @Test
    void aTableThatIsReplacedByAnEqualOneNeedsNoDeadLetter() {
        it.snowflake.replace(it.snowflake.byKey(0));

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(it.deadLetters()).isEmpty();
    }

    @Test
    void aDroppedTableIsOneDeadLetterUntilItIsRestored() {
        Map<Object, Row> rows = it.snowflake.byKey(0);
        it.snowflake.drop();
        bridge.catchUp();

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(onlyLetter().reason()).contains("dropped");
        assertThat(it.control().resolvedDeadLetters()).isEmpty();

        it.snowflake.replace(rows);
        assertThat(bridge.catchUp()).isEmpty();
        assertThat(it.control().deadLettersThatWere(Resolved.RESTORED))
                .containsExactly(onlyLetter().id());
    }

    @Test
    void aRepairThatThawAsksForItselfIsHeldWhereItWouldOverwriteAValue() {
        it.clickhouse.mutate(it.table.identityOf(it.order(0, "old")), it.order(0, "other"));
        it.migration.controlLog().requestOwnRepair(it.table.target());

        assertThat(bridge.catchUp()).isEmpty();
        assertThat(onlyLetter().reason()).contains("Snowflake has other values than ClickHouse");
    }

    private DeadLetter onlyLetter() {
        assertThat(it.deadLetters()).hasSize(1);
        return it.deadLetters().get(0);
    }

    private void lose(long id) {
        it.clickhouse.mutate(it.table.identityOf(it.order(id, "old")), null);
    }

    /** What {@code dead-letters retry} does. */
    private void apply() {
        it.migration
                .controlLog()
                .resolve(it.table.target(), List.of(onlyLetter().id()), Resolved.APPLIED);
        bridge.catchUp();
    }
}
