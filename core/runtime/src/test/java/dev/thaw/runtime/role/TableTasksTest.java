package dev.thaw.runtime.role;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.ThawException;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.Heartbeat;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** One instance of a role on Kafka in memory, and what the other processes learn of it. */
class TableTasksTest {
    private static final RoleName ROLE = RoleName.BRIDGE;
    private static final long EVIDENCE = 7;

    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final Deque<Runnable> started = new ArrayDeque<>();
    private final Warehouse warehouse = new Warehouse();
    private final List<Boolean> leases = new ArrayList<>();
    private Role work = (lease, control) -> leases.add(lease.isActive());
    private final TableTasks tasks = instance();

    private final class Warehouse implements Probe {
        boolean down;
        boolean changed;
        Instant lookedAt = Instant.EPOCH;

        @Override
        public void look(Survey survey, List<TableControl> tables) {
            if (down) {
                throw ThawException.unavailable("The warehouse is down.");
            }
            lookedAt = it.world.instant();
        }

        @Override
        public Goal goal(Survey survey, TableControl control) {
            return store -> !changed;
        }

        @Override
        public Optional<Long> unchanged(Survey survey, TableControl control) {
            return changed ? Optional.empty() : Optional.of(EVIDENCE);
        }

        @Override
        public Instant unchangedAt() {
            return lookedAt;
        }
    }

    @Test
    void theHeartbeatKeepsAnIdleTableFreshWithNoRecordOfItsOwn() {
        second(tasks);
        long end = it.kafka.end(it.topics.state());

        for (int i = 0; i < 60; i++) {
            second(tasks);
        }

        assertThat(it.kafka.end(it.topics.state())).isEqualTo(end);
        assertThat(health().isRunning(it.world.instant())).isTrue();
        assertThat(heldUntil(EVIDENCE)).contains(it.world.instant());
        assertThat(heldUntil(EVIDENCE - 1)).isEmpty();
    }

    @Test
    void evidenceHoldsOnlyUntilTheLastLookThatFoundNoChange() {
        second(tasks);
        Instant last = it.world.instant();

        warehouse.changed = true;
        second(tasks);
        second(tasks);

        assertThat(heldUntil(EVIDENCE)).contains(last);
    }

    @Test
    void aProbeThatFailsSaysNothingIsUnchangedAndHoldsUpNoTaskThatHasALane() {
        warehouse.changed = true;
        second(tasks);
        warehouse.changed = false;
        second(tasks);
        Instant last = it.world.instant();

        warehouse.down = true;
        it.world.pass(Duration.ofSeconds(1));
        assertThatThrownBy(() -> tasks.look(Duration.ZERO)).hasMessage("The warehouse is down.");
        tasks.beat(Optional.of("The warehouse is down."));

        assertThat(heldUntil(EVIDENCE)).contains(last);
        assertThat(health().problem()).isEqualTo("The warehouse is down.");
        assertThat(tasks.working()).containsExactly(it.table);
    }

    @Test
    void aFailureIsInTheTablesHealthUntilARunHasWorked() {
        warehouse.changed = true;
        work = (lease, control) -> {
            throw ThawException.unavailable("The server is down.");
        };
        second(tasks);
        started.remove().run();
        second(tasks);
        assertThat(health().problem()).isEqualTo("The server is down.");

        work = (lease, control) -> lease.worked();
        started.remove().run();
        second(tasks);

        assertThat(health().problem()).isNull();
    }

    @Test
    void aTableThatIsLostStopsItsRunAndCountsAsServedOnlyForAFewSeconds() {
        warehouse.changed = true;
        second(tasks);

        tasks.remove(it.table);
        started.remove().run();
        second(tasks);

        assertThat(leases).containsExactly(false);
        assertThat(started).isEmpty();
        assertThat(health().isRunning(it.world.instant())).isTrue();
        for (int i = 0; i < 30; i++) {
            second(tasks);
        }
        assertThat(health().isRunning(it.world.instant())).isFalse();
        assertThat(heldUntil(EVIDENCE)).isEmpty();
    }

    @Test
    void theNextInstanceWritesItsHealthAgainIfTheFormerOneHadTheLastWord() {
        second(tasks);
        TableTasks next = instance();
        second(next);
        String instance = health().instance();
        tasks.remove(it.table);
        assertThat(health().instance()).isNotEqualTo(instance);

        for (int i = 0; i < 6; i++) {
            second(next);
        }

        assertThat(health().instance()).isEqualTo(instance);
    }

    @Test
    void aTableThatNoLongerNeedsTheRoleLosesItsTask() {
        warehouse.changed = true;
        work = (lease, control) -> {
            leases.add(lease.isActive());
            it.moveTo(Phase.ABORTED);
            it.world.pass(Duration.ofSeconds(1));
            leases.add(lease.isActive());
        };
        second(tasks);

        started.remove().run();
        // Until the next look it is still started, and then does not reach the role.
        started.remove().run();
        second(tasks);

        assertThat(leases).containsExactly(true, false);
        assertThat(started).isEmpty();
    }

    @Test
    void aStopShowsAtOnce() {
        warehouse.changed = true;
        second(tasks);

        tasks.removeAll();
        started.remove().run();
        tasks.sayStopped();
        it.world.pass(Duration.ofSeconds(1));

        assertThat(leases).containsExactly(false);
        assertThat(health().isRunning(it.world.instant())).isFalse();
    }

    @Test
    void theHeartbeatOfAnInstanceOfAnEarlierReleaseIsRead() {
        store(it.topics.state(), "bridge.health", """
                {"instance":"old","at":"2024-01-01T00:00:00Z","workedAt":"2024-01-01T00:00:00Z","stopped":false,"problem":null,"takesTurns":true}""");
        store(Topics.verdicts("test"), "bridge old roster", """
                {"tables":["d.orders"],"unchanged":{"d.orders":{"number":7}}}""");
        store(Topics.verdicts("test"), "bridge old beat", """
                {"at":"2025-01-01T00:00:00Z","stopped":false,"problem":null,"unchangedAt":"2024-12-31T23:59:50Z"}""");

        assertThat(health().isRunning(it.world.instant())).isTrue();
        assertThat(heldUntil(7)).contains(Instant.parse("2024-12-31T23:59:50Z"));
    }

    private void store(String topic, String key, String value) {
        byte[] versioned = ("{\"format\":1,\"value\":" + value + "}").getBytes(UTF_8);
        Waiting.result(it.kafka.send(new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), versioned)));
    }

    private TableTasks instance() {
        TableTasks instance = new TableTasks(
                it.connect(id -> Optional.empty()),
                ROLE,
                (lease, control) -> work.run(lease, control),
                warehouse,
                1,
                started::add);
        instance.add(it.table);
        return instance;
    }

    private void second(TableTasks instance) {
        it.world.pass(Duration.ofSeconds(1));
        instance.look(Duration.ZERO);
        instance.beat(Optional.empty());
    }

    private Health health() {
        return heartbeat().map(found -> found.beat().extend(stored())).orElse(stored());
    }

    private Optional<Instant> heldUntil(long evidence) {
        return heartbeat().flatMap(found -> found.heldUntil(it.table.target(), evidence));
    }

    private Optional<Heartbeat> heartbeat() {
        return Heartbeat.of(it.migration.verdicts(), ROLE, stored(), it.table.target());
    }

    private Health stored() {
        return it.progress.get(ProgressStore.health(ROLE)).orElseThrow();
    }
}
