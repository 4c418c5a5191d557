package dev.thaw.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** One schedule again, with the roles' log: {@code -Dsimulation.seed=N -Dsimulation.schedules=1}. */
@Isolated
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 0);
    private static final long SCHEDULES = Long.getLong("simulation.schedules", 300);
    private static final PrintStream LOG = System.err;

    /** The scheduler warns of each failure, and the schedules have thousands. */
    @BeforeAll
    static void dropTheLog() {
        if (SCHEDULES > 1) {
            System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        }
    }

    @AfterAll
    static void restoreTheLog() {
        System.setErr(LOG);
    }

    @Test
    void noScheduleBreaksAPromise() {
        runAll(SCHEDULES, Simulation::new, Simulation.Seen.values(), SimulatedRoles.Seen.values());
    }

    @Test
    void noScheduleLosesOrRepeatsARowOfATableWithNoKey() {
        runAll(
                Math.max(1, SCHEDULES / 2),
                MultisetSimulation::new,
                MultisetSimulation.Seen.values(),
                SimulatedRoles.Seen.values());
    }

    @Test
    void noDdlLosesARecordOverwritesAValueOrLeaksASecret() {
        runAll(Math.max(1, SCHEDULES / 4), SchemaSimulation::new, SchemaSimulation.Seen.values());
    }

    @Test
    void noReaderOfAMirrorSeesAStateThatSnowflakeNeverHad() {
        runAll(Math.max(1, SCHEDULES / 4), MirrorSimulation::new, MirrorSimulation.Seen.values());
    }

    private static void runAll(long schedules, Function<SimulatedRoles, TableSchedule> kind, Enum<?>[]... hardCases) {
        Map<Enum<?>, Long> seen = LongStream.range(FIRST_SEED, FIRST_SEED + schedules)
                .parallel()
                .mapToObj(seed -> run(seed, kind))
                .flatMap(Set::stream)
                .collect(Collectors.groupingBy(event -> event, Collectors.counting()));

        assertThat(Stream.of(hardCases).<Enum<?>>flatMap(Stream::of))
                .as("schedules that came across each hard case: %s", seen)
                .allMatch(event -> seen.getOrDefault(event, 0L) >= Math.round(schedules / 100.0));
    }

    private static Set<Enum<?>> run(long seed, Function<SimulatedRoles, TableSchedule> kind) {
        try {
            return TableSchedule.run(seed, kind);
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("With -Dsimulation.seed=" + seed + ": " + e.getMessage(), e);
        }
    }
}
