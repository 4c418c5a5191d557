package dev.thaw.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Restarts, gaps in Snowflake's history, DDL and repairs, while Snowflake is the authority. */
class BridgeLoopTest {
    private static final int NOTE = 2;

    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final SimulatedBridge bridge = new SimulatedBridge(it);

    @BeforeEach
    void migrate() {
        bridge.migrate(it.orders(3, "old"));
    }

    @Test
    void aResumedWindowEndsWhereItWasToEndAndShipsNoRowTwice() {
        it.writeInSnowflake(it.order(0, "first"));
        bridge.stopWithinTheWindow();
        it.writeInSnowflake(it.order(1, "second"));

        assertThat(bridge.catchUp()).containsExactly("1 second");
        assertThat(it.inClickHouse()).containsExactly("0 first", "1 second", "2 old");
    }

    @Test
    void aMirrorsWindowIsShippedAgainIfTheTableMayHaveBeenRebuiltMeanwhile() {
        SimulatedMigration mirror = new SimulatedMigration(SimulatedMigration.MIRRORED_ORDERS);
        SimulatedBridge own = new SimulatedBridge(mirror);
        own.migrate(mirror.orders(3, "old"));
        mirror.writeInSnowflake(mirror.order(0, "first"));
        own.stopWithinTheWindow();

        mirror.migration.controlLog().requestOwnRepair(mirror.table.target());

        assertThat(own.catchUp()).containsExactly("0 first");
    }

    @Test
    void aResumedWindowIsFinishedBeforeDdlEndsTheRun() {
        it.writeInSnowflake(it.order(0, "first"));
        bridge.stopWithinTheWindow();
        Instant end = it.bridge().window().target().time();
        it.snowflake.schema.touch();

        bridge.runUntil(() -> it.bridge().window() == null);

        assertThat(it.bridge().checkpoint().time()).isEqualTo(end);
    }

    @Test
    void aReplacedTableIsCaughtUpWithOnlyWhatDiffers() {
        it.snowflake.replace(Map.of(0L, it.order(0, "old"), 1L, it.order(1, "other"), 3L, it.order(3, "new")));

        bridge.runUntil(() -> it.bridge().notice() != null);
        assertThat(it.bridge().notice()).contains("was replaced in Snowflake");

        assertThat(bridge.catchUp()).containsExactlyInAnyOrder("1 other", "-2", "3 new");
        assertThat(it.bridge().foreignWrites().count()).isEqualTo(3);
        assertThat(it.bridge().notice()).isNull();
    }

    static IntStream statements() {
        return IntStream.range(0, 25);
    }

    @ParameterizedTest
    @MethodSource("statements")
    void aReplacementIsCalledThatWhicheverStatementItPrecedes(int statement) {
        it.writeInSnowflake(it.order(0, "job"));
        before(statement, () -> it.snowflake.replace(Map.of()));

        bridge.runUntil(() -> it.bridge().notice() != null);

        assertThat(it.bridge().notice()).contains("was replaced in Snowflake");
    }

    /** A record that does not fit is given up on once a checkpoint is later than it. */
    @ParameterizedTest
    @MethodSource("statements")
    void noCheckpointPassesANewColumnWhicheverStatementItPrecedes(int statement) {
        // A last column without values cannot be told from a new one, so any DDL is a gap.
        it.writeInSnowflake(it.orders(3, null));
        bridge.catchUp();
        it.writeInSnowflake(it.order(3, null));
        before(statement, () -> {
            it.snowflake.schema.add(CatalogColumn.of("CITY", "VARCHAR", true), null);
            it.world.pass(Duration.ofSeconds(1));
        });

        assertThatThrownBy(() -> bridge.runUntil(() -> false))
                .isInstanceOf(ThawException.class)
                .hasMessageContaining("CITY");

        assertThat(it.bridge().checkpoint().time()).isBeforeOrEqualTo(it.snowflake.schema.lastDdl());
    }

    private void before(int statement, Runnable ddl) {
        AtomicInteger sent = new AtomicInteger();
        it.snowflake.betweenStatements = oneIn -> {
            if (sent.getAndIncrement() == statement) {
                ddl.run();
            }
        };
    }

    @Test
    void changesThatSnowflakeRefusesToListAreFoundByComparing() {
        it.writeInSnowflake(it.order(0, "job"));
        it.snowflake.refusesChanges = true;

        assertThat(bridge.catchUp()).containsExactly("0 job");
    }

    @Test
    void aDroppedTableStopsTheBridgeAndEndsNoRow() {
        it.snowflake.drop();

        assertThatThrownBy(bridge::catchUp).isInstanceOf(ThawException.class).hasMessageContaining("does not exist");
        it.storeInClickHouse();
        assertThat(it.inClickHouse()).hasSize(3);
    }

    @Test
    void aColumnThatIsDroppedAndAddedUnderAnIdleBridgeIsFollowed() {
        Instant idle = it.world.instant().plusSeconds(5);
        AtomicBoolean altered = new AtomicBoolean();

        bridge.runUntil(() -> {
            if (it.bridge().checkpoint().time().isAfter(idle) && !altered.getAndSet(true)) {
                CatalogColumn note = it.snowflake.schema.column(NOTE);
                it.snowflake.schema.set(NOTE, null);
                it.snowflake.schema.add(note, null);
            }
            return it.bridge().checkpoint().time().isAfter(idle.plusSeconds(5));
        });

        assertThat(it.inClickHouse()).containsExactly("0 null", "1 null", "2 null");
    }

    @Test
    void aRepairShipsOnlyWhatIsDamaged() {
        it.clickhouse.mutate(it.table.identityOf(it.order(0, "old")), it.order(0, "damaged"));
        it.clickhouse.mutate(it.table.identityOf(it.order(1, "old")), null);

        assertThat(bridge.repair()).containsExactlyInAnyOrder("0 old", "1 old");
        assertThat(it.inClickHouse()).containsExactly("0 old", "1 old", "2 old");
        assertThat(bridge.repair()).isEmpty();
    }
}
