package dev.thaw.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** One schedule again: {@code -Dsimulation.seed=N -Dsimulation.schedules=1}. */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 0);
    private static final long SCHEDULES = Long.getLong("simulation.schedules", 5_000);

    @Test
    void noScheduleBreaksAPromise() {
        long cutovers = LongStream.range(FIRST_SEED, FIRST_SEED + SCHEDULES)
                .parallel()
                .map(SimulationTest::run)
                .sum();

        assertThat(cutovers)
                .as("cutovers, without which the schedules prove little")
                .isGreaterThanOrEqualTo(SCHEDULES / 2);
    }

    private static long run(long seed) {
        try {
            return new Simulation(seed).run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("With -Dsimulation.seed=" + seed + ": " + e.getMessage(), e);
        }
    }
}
