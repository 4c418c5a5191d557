package dev.thaw.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Row;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Write;
import dev.thaw.simulated.SimulatedMigration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** In a table with no key, only how often a row occurs can differ. */
class MultisetComparatorTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS_WITHOUT_KEY);
    private final Row a = it.order(1, "a");
    private final Row b = it.order(1, "b");
    private final List<Write> repairs = new ArrayList<>();

    @Test
    void aRowThatIsLostIsNotMadeUpForByAnotherThatIsDoubled() {
        it.writeInSnowflake(a, a, a, b);
        for (Row row : List.of(a, b, b, b)) {
            it.upsert(row);
        }
        it.ship();
        it.storeInClickHouse();
        it.snowflake.commit(Map.of(), it.logEnd());

        assertThat(compare().examples()).map(found -> found.kind().name()).containsOnly("MISSING", "EXTRA");
        assertThat(repairs)
                .map(write -> write.row() == null ? "-" + it.text(write.ended()) : "+" + it.text(write.row()))
                .containsExactlyInAnyOrder("+1 a", "+1 a", "-1 b", "-1 b");
    }

    @Test
    void aCopyThatSnowflakeHasYetToGetIsNoDifference() {
        it.ship();
        it.upsert(a);
        it.mergeIntoSnowflake();
        it.upsert(a);
        it.storeInClickHouse();

        assertThat(it.inClickHouse()).hasSize(2);
        assertThat(compare().total()).isZero();
    }

    private Findings compare() {
        Checkpoint checkpoint = it.ship();
        repairs.clear();
        try (Reconciler reconciler =
                new Reconciler(it.migration, it.control(), it.snowflake.session(it.table), it.clickhouse)) {
            return reconciler
                    .at(checkpoint)
                    .repairWith(repairs::add)
                    .everything(it.logEnd())
                    .findings();
        }
    }
}
