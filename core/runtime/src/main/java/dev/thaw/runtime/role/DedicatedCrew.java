package dev.thaw.runtime.role;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.progress.Health;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** Gives each table a thread of its own. */
final class DedicatedCrew implements Crew {
    private final Duty duty;
    private final Map<TargetName, Worker> workers = new ConcurrentHashMap<>();

    DedicatedCrew(Duty duty) {
        this.duty = duty;
    }

    @Override
    public void add(Table table) {
        workers.computeIfAbsent(
                table.target(), target -> new Worker(duty.migration(), duty.name(), duty.role(), table));
        LoggerFactory.getLogger(RoleRunner.class).info("{} takes {}", duty.name(), table);
    }

    @Override
    public void remove(Table table) {
        Optional.ofNullable(workers.remove(table.target()))
                .map(Worker::supervisor)
                .ifPresent(Supervisor::stop);
    }

    @Override
    public Map<Table, Health> health() {
        return workers.values().stream().collect(toMap(Worker::table, this::health));
    }

    private Health health(Worker worker) {
        Supervisor supervisor = worker.supervisor();
        return new Health(
                Duty.INSTANCE,
                duty.now(),
                supervisor.workedAt(),
                supervisor.isStopping(),
                supervisor.problem().or(duty.dependency()).orElse(null));
    }

    @Override
    public Set<Table> working() {
        return workers.values().stream().map(Worker::table).collect(toSet());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A lost heartbeat shows as silence.
    public void beat() {
        workers.values().forEach(worker -> duty.post(worker.table(), health(worker)));
    }

    @Override
    public void stop(Instant deadline) {
        try {
            workers.values().forEach(worker -> worker.supervisor().stop());
            workers.values().forEach(worker -> worker.supervisor().awaitEnd(deadline));
            beat();
        } finally {
            workers.clear();
        }
    }
}
