package dev.thaw.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.protocol.Survey;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TargetProbeTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final SimulatedSink sink = new SimulatedSink(it);
    private final TargetProbe probe = new TargetProbe(
            tables -> Map.of(it.table.target(), it.clickhouse.state()), it.world, SimulatedSink.MAX_LAG);

    @Test
    void theSinksLookHoldsUntilThePartsChange() {
        sink.migrate(it.order(1, "new"));
        assertThat(vouches()).as("before the sink has looked at these parts").isFalse();
        letTheSinkLook();
        assertThat(vouches()).isTrue();

        it.clickhouse.truncate();
        assertThat(vouches()).isFalse();
    }

    @Test
    void rowsThatAreStoredAndDroppedBetweenTwoListingsAreAChange() {
        sink.migrate();
        vouches();
        it.upsert(it.order(1, "new"));
        sink.catchUp();
        letTheSinkLook();

        it.clickhouse.truncate();
        assertThat(vouches()).isFalse();
    }

    @Test
    void oneLookIsEnoughAfterTheSnapshot() {
        assertThat(isIdle()).isTrue();
        sink.migrate(it.order(1, "old"));
        probe.look(it.migration.survey(Duration.ZERO), List.of(it.control()));

        letTheSinkLook();

        assertThat(vouches()).isTrue();
    }

    private boolean isIdle() {
        Survey survey = it.migration.survey(Duration.ZERO);
        probe.look(survey, List.of(it.control()));
        return probe.goal(survey, it.control()).isMet(it.progress);
    }

    private void letTheSinkLook() {
        sink.runFor(SimulatedSink.MAX_LAG, () -> {});
    }

    /** Lists the parts anew, and says whether the probe then calls the table unchanged and idle. */
    private boolean vouches() {
        it.world.pass(SimulatedSink.MAX_LAG);
        Survey survey = it.migration.survey(Duration.ZERO);
        probe.look(survey, List.of(it.control()));
        boolean unchanged = probe.unchanged(survey, it.control()).isPresent();
        assertThat(probe.goal(survey, it.control()).isMet(it.progress))
                .as("idle")
                .isEqualTo(unchanged);
        return unchanged;
    }
}
