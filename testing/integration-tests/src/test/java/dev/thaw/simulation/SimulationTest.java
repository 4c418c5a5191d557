package dev.thaw.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** One schedule again: {@code -Dsimulation.seed=N -Dsimulation.schedules=1}. */
@Isolated
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 0);
    private static final long SCHEDULES = Long.getLong("simulation.schedules", 1_000);

    @Test
    void noScheduleBreaksAPromise() {
        runAll(SCHEDULES, seed -> new Simulation(seed).run(), Simulation.Seen.values());
    }

    @Test
    void noScheduleLosesOrRepeatsARowOfATableWithNoKey() {
        runAll(
                Math.max(1, SCHEDULES / 2),
                seed -> new MultisetSimulation(seed).run(),
                MultisetSimulation.Seen.values());
    }

    @Test
    void noDdlLosesARecordOverwritesAValueOrLeaksASecret() {
        runAll(Math.max(1, SCHEDULES / 4), seed -> new SchemaSimulation(seed).run(), SchemaSimulation.Seen.values());
    }

    private static <T> void runAll(long schedules, LongFunction<Set<T>> schedule, T[] hardCases) {
        Map<T, Long> seen = LongStream.range(FIRST_SEED, FIRST_SEED + schedules)
                .parallel()
                .mapToObj(seed -> run(seed, schedule))
                .flatMap(Set::stream)
                .collect(Collectors.groupingBy(event -> event, Collectors.counting()));

        assertThat(hardCases)
                .as("schedules that came across each hard case: %s", seen)
                .allMatch(event -> seen.getOrDefault(event, 0L) >= schedules / 100);
    }

    private static <T> Set<T> run(long seed, LongFunction<Set<T>> schedule) {
        try {
            return schedule.apply(seed);
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("With -Dsimulation.seed=" + seed + ": " + e.getMessage(), e);
        }
    }
}
