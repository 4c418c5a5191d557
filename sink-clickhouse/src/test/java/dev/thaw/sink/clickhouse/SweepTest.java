package dev.thaw.sink.clickhouse;

import static dev.thaw.simulated.SimulatedMigration.ELSEWHERE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sweep ends the row that a write with other sorting values has left behind. */
class SweepTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final SimulatedSink sink = new SimulatedSink(it);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void wrongSortingValuesLeaveOneRowInEveryPhase(int transitions) {
        sink.migrate(it.orders(3, "old"));
        Stream.of(Phase.CUT_OVER, Phase.COMPLETE).limit(transitions).forEach(it::moveTo);
        it.delete(it.order(1, ELSEWHERE, ""));
        it.upsert(it.order(2, ELSEWHERE, "moved"));

        sink.catchUp();

        assertThat(it.inClickHouse()).containsExactly("0 old", "2 moved");
    }

    @Test
    void aKeyThatIsMovedBackKeepsItsLastRow() {
        sink.migrate(it.order(1, "old"));
        it.upsert(it.order(1, ELSEWHERE, "moved"));
        sink.catchUp();
        it.upsert(it.order(1, "back"));

        sink.catchUp();

        assertThat(it.inClickHouse()).containsExactly("1 back");
    }

    @Test
    void aBridgedRowThatLandsAfterItsKeyHasMovedIsEnded() {
        sink.migrate();
        it.upsert(it.order(1, ELSEWHERE, "moved"));
        sink.catchUp();
        it.ship(it.order(1, "from before the move"));

        sink.catchUp();

        assertThat(it.inClickHouse()).containsExactly("1 moved");
    }

    @Test
    void aRestartBetweenTheInsertAndTheSweepSkipsNoKey() {
        sink.migrate(it.order(1, "old"));
        it.upsert(it.order(1, ELSEWHERE, "moved"));
        sink.runUntil(() -> it.inClickHouse().size() == 2);
        assertThat(sink.hasCaughtUp()).isFalse();

        sink.catchUp();

        assertThat(it.inClickHouse()).containsExactly("1 moved");
    }

    @Test
    void tombstonesDoNotWaitForTheInterval() {
        sink.migrate(it.order(1, "old"));
        sink.insertInterval = Duration.ofSeconds(30);
        it.upsert(it.order(1, ELSEWHERE, "moved"));
        AtomicReference<Instant> doubled = new AtomicReference<>();

        sink.runUntil(() -> {
            if (it.inClickHouse().size() == 2) {
                doubled.compareAndSet(null, it.world.instant());
            }
            return it.inClickHouse().equals(List.of("1 moved"));
        });

        assertThat(it.world.instant()).isBefore(doubled.get().plusSeconds(2));
    }
}
