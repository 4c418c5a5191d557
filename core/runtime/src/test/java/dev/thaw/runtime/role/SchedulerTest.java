package dev.thaw.runtime.role;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.table.TargetName;
import dev.thaw.runtime.role.Scheduler.Lanes;
import dev.thaw.runtime.role.Scheduler.Need;
import dev.thaw.simulated.SimulatedClock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** There are no threads. A run holds its lane from its start, and its step is whatever the test passes to {@link #step}. */
class SchedulerTest {
    private static final Task A = task("a");
    private static final Task B = task("b");
    private static final Task C = task("c");
    private static final Need REACHED = new Need(() -> true, false);
    private static final Need ENDLESS = new Need(() -> false, false);

    private final SimulatedClock clock = new SimulatedClock();
    private final Deque<Runnable> started = new ArrayDeque<>();
    private final List<Task> stepped = new ArrayList<>();
    private Scheduler scheduler;
    private Step nextStep;

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 4, 2_000})
    void aTaskStartsWhenItHasWorkAndKeepsItsLaneUntilItHasBeenIdleForAMinute(int count) {
        begin(Lanes.withSpares(3), tasks(count));
        look(Map.of());
        assertThat(scheduler.isQuiet()).isTrue();

        look(Map.of(task("t0"), REACHED));
        assertThat(scheduler.hasWork()).isTrue();

        step(lease -> {
            clock.pass(Duration.ofHours(1));
            look(Map.of());
            pass(Duration.ofSeconds(59));
            assertThat(lease.isActive()).isTrue();
            assertThat(lease.isContended()).isFalse();
            assertThat(scheduler.running()).containsExactly(task("t0"));
            assertThat(scheduler.hasWork()).isFalse();
            pass(Duration.ofSeconds(1));
            assertThat(lease.isActive()).isFalse();
        });

        assertThat(scheduler.isQuiet()).isTrue();
    }

    @Test
    void aTaskGivesUpItsLaneToOneThatWaitsButOnlyAtItsGoal() {
        AtomicBoolean reached = new AtomicBoolean();
        Need need = new Need(reached::get, false);
        begin(Lanes.withSpares(1), A, B);
        look(Map.of(A, need));

        step(lease -> {
            look(Map.of(A, need, B, REACHED));
            assertThat(lease.isContended()).isTrue();
            assertThat(lease.isActive()).isTrue();
            reached.set(true);
            assertThat(lease.isActive()).isFalse();
        });

        assertThat(scheduler.running()).containsExactly(B);
    }

    @Test
    void tasksThatAlwaysHaveWorkRunEquallyOften() {
        Task[] all = tasks(7);
        begin(Lanes.withSpares(2), all);

        for (int i = 0; i < 3 * all.length; i++) {
            look(Stream.of(all).collect(toMap(task -> task, task -> REACHED)));
            assertThat(scheduler.running()).hasSize(2);
            step(lease -> assertThat(lease.isActive()).isFalse());
        }

        assertThat(stepped)
                .isEqualTo(Stream.of(all, all, all).flatMap(Stream::of).toList());
    }

    @Test
    void aTaskThatACommandWaitsForGoesFirst() {
        begin(Lanes.withSpares(1), A, B, C);

        look(Map.of(A, REACHED, B, REACHED, C, new Need(() -> true, true)));

        assertThat(scheduler.running()).containsExactly(C);
    }

    @Test
    void aLongRunMovesToASpareLane() {
        begin(Lanes.withSpares(1), A, B);
        look(Map.of(A, ENDLESS, B, REACHED));
        pass(Duration.ofSeconds(9));
        assertThat(scheduler.running()).containsExactly(A);

        pass(Duration.ofSeconds(1));

        assertThat(scheduler.running()).containsExactlyInAnyOrder(A, B);
    }

    @Test
    void aSpareLaneIsGivenBackOnceItsRunIsIdle() {
        begin(Lanes.withSpares(1), A, B);
        look(Map.of(A, REACHED));
        pass(Duration.ofSeconds(10));
        look(Map.of(A, REACHED, B, ENDLESS));

        step(lease -> {
            assertThat(lease.isActive()).isTrue();
            look(Map.of(B, ENDLESS));
            assertThat(lease.isActive()).isFalse();
        });

        assertThat(scheduler.running()).containsExactly(B);
    }

    @Test
    void whenTheSpareLanesAreFullTooARunIsCutShortAndItsNextGetsTwiceTheTime() {
        begin(new Lanes(1, 1), A, B, C);
        look(Map.of(A, ENDLESS, B, ENDLESS, C, ENDLESS));
        List<Long> secondsOfA = new ArrayList<>();

        while (secondsOfA.size() < 2) {
            step(lease -> {
                long seconds = 0;
                for (; lease.isActive() && seconds < 100; seconds++) {
                    pass(Duration.ofSeconds(1));
                }
                if (stepped.get(stepped.size() - 1).equals(A)) {
                    secondsOfA.add(seconds);
                }
            });
        }

        assertThat(stepped).containsExactly(A, B, C, A);
        // The second run of A began ten seconds into C's, which ended ten seconds later.
        assertThat(secondsOfA).containsExactly(20L, 30L);
    }

    @Test
    void splitsTakeTheirLanesInOrderAndNoneIsCutShort() {
        Task first = new Task(A.target(), 0);
        Task second = new Task(A.target(), 1);
        begin(Lanes.fixed(1), first, second);
        look(Map.of(first, ENDLESS, second, ENDLESS));

        step(lease -> {
            pass(Duration.ofHours(1));
            assertThat(lease.isActive()).isTrue();
            assertThat(scheduler.running()).containsExactly(first);
            lease.worked();
        });

        assertThat(scheduler.running()).containsExactly(second);
    }

    @Test
    void aTaskThatFailsIsRunAgainAfterPausesThatGrowUntilItHasWorked() {
        begin(Lanes.withSpares(1), A);
        look(Map.of(A, REACHED));
        List<Long> pauses = new ArrayList<>();

        for (int i = 0; i < 8; i++) {
            step(SchedulerTest::fail);
            pauses.add(millisUntilNextRun());
        }
        step(lease -> {
            lease.worked();
            fail(lease);
        });
        pauses.add(millisUntilNextRun());

        assertThat(pauses).containsExactly(200L, 400L, 800L, 1_600L, 3_200L, 6_400L, 10_000L, 10_000L, 200L);
    }

    @Test
    void aFailureHoldsUpNoOtherTaskAndStandsUntilItsOwnHasWorked() {
        begin(Lanes.withSpares(1), A, B);
        look(Map.of(A, REACHED, B, REACHED));
        step(SchedulerTest::fail);
        assertThat(scheduler.running()).containsExactly(B);
        look(Map.of());
        step(Lease::isActive);
        assertThat(problem(B)).isNull();

        // The probe finds no work for it any more, but only a run can clear its problem.
        pass(Duration.ofSeconds(1));
        step(lease -> {
            assertThat(problem(A)).isEqualTo("The server is down.");
            lease.worked();
            assertThat(scheduler.status().get(A)).isEqualTo(new Scheduler.Status(clock.instant(), null));
        });

        assertThat(stepped).containsExactly(A, B, A);
    }

    @Test
    void aStepThatReturnsAtOnceDoesNotSpin() {
        begin(Lanes.fixed(1), A);
        look(Map.of(A, ENDLESS));

        step(lease -> clock.pass(Duration.ofSeconds(1)));
        assertThat(millisUntilNextRun()).isZero();
        step(Lease::worked);
        assertThat(millisUntilNextRun()).isEqualTo(200);
    }

    @Test
    void aRunThatBeganWithNoKnownGoalEndsOnceTheProbeFindsNoWork() {
        begin(Lanes.withSpares(1), A, B);
        look(Map.of(A, Need.UNKNOWN));

        step(lease -> {
            look(Map.of(A, Need.UNKNOWN, B, REACHED));
            assertThat(lease.isActive()).isTrue();
            look(Map.of(B, REACHED));
            assertThat(lease.isActive()).isFalse();
        });
    }

    @Test
    void aTaskThatIsTakenAwayStopsAndFreesItsLaneAtOnce() {
        begin(Lanes.withSpares(1), A, B, C);
        look(Map.of(A, ENDLESS, B, ENDLESS));

        step(lease -> {
            scheduler.remove(A);
            assertThat(lease.isActive()).isFalse();
            look(Map.of(A, ENDLESS, B, ENDLESS));
            assertThat(scheduler.running()).containsExactly(B);
            fail(lease);
        });

        assertThat(scheduler.status()).containsOnlyKeys(B, C);
        assertThat(started).hasSize(1);
    }

    @Test
    void aStopEndsEveryRunAndIsOverWhenTheLastStepHasReturned() {
        begin(Lanes.withSpares(2), A, B, C);
        look(Map.of(A, ENDLESS, B, ENDLESS, C, ENDLESS));

        scheduler.assign(List.of());

        step(lease -> assertThat(lease.isActive()).isFalse());
        assertThat(scheduler.isQuiet()).isFalse();
        step(lease -> assertThat(lease.isActive()).isFalse());
        assertThat(scheduler.isQuiet()).isTrue();
        assertThat(started).isEmpty();
    }

    private void begin(Lanes lanes, Task... tasks) {
        scheduler = new Scheduler("role", lanes, (task, lease) -> nextStep.run(task, lease), clock, started::add);
        scheduler.assign(List.of(tasks));
    }

    private void look(Map<Task, Need> needs) {
        scheduler.update(needs);
        scheduler.dispatch();
    }

    private void pass(Duration time) {
        clock.pass(time);
        scheduler.dispatch();
    }

    /** Makes this the step of the oldest run. The scheduler would take a failed assertion in it for the task's problem. */
    private void step(Consumer<Lease> body) {
        List<AssertionError> failed = new ArrayList<>();
        nextStep = (task, lease) -> {
            stepped.add(task);
            try {
                body.accept(lease);
            } catch (AssertionError e) {
                failed.add(e);
            }
        };
        started.remove().run();
        if (!failed.isEmpty()) {
            throw failed.get(0);
        }
    }

    private long millisUntilNextRun() {
        long millis = 0;
        for (; started.isEmpty() && millis < 60_000; millis += 100) {
            pass(Duration.ofMillis(100));
        }
        return millis;
    }

    private String problem(Task task) {
        return scheduler.status().get(task).problem();
    }

    private static void fail(Lease lease) {
        throw ThawException.unavailable("The server is down.");
    }

    private static Task[] tasks(int count) {
        return IntStream.range(0, count).mapToObj(n -> task("t" + n)).toArray(Task[]::new);
    }

    private static Task task(String table) {
        return Task.of(new TargetName("db", table));
    }
}
