package dev.thaw.core.role;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.Failures;
import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.Health;
import dev.thaw.core.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a role on this instance's share of the tables.
 *
 * <p>The instances of a role form a consumer group on the tables' state topics, which they never read through it: being
 * assigned a table's topic is the lease on that table. The lease only spreads the work. Safety comes from fencing.
 */
public final class RoleRunner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RoleRunner.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration GRACE = Duration.ofSeconds(10);
    private static final String INSTANCE = UUID.randomUUID().toString().substring(0, 8);

    private final Migration migration;
    private final RoleName name;
    private final Role role;
    private final Map<String, Table> byTopic;
    private final Map<String, Worker> workers = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> ended;
    private volatile boolean stopping;

    public RoleRunner(Migration migration, RoleName name, Role role, List<Table> tables) {
        this.migration = migration;
        this.name = name;
        this.role = role;
        this.byTopic = tables.stream()
                .collect(Collectors.toMap(table -> migration.topics(table).state(), table -> table));
        this.ended = CompletableFuture.runAsync(this::run, task -> {
            Thread thread = new Thread(task, name + " lease");
            thread.setDaemon(true);
            thread.start();
        });
    }

    public RoleName name() {
        return name;
    }

    /** The health of each table that this instance works on now. */
    public Map<Table, Health> health() {
        return workers.values().stream().collect(Collectors.toMap(Worker::table, worker -> worker.health(INSTANCE)));
    }

    private void run() {
        while (!stopping) {
            try {
                lease();
            } catch (RuntimeException e) {
                LOG.warn(
                        "{} cannot join its group: {}",
                        name,
                        Failures.explain(e).getMessage());
                Waiting.until(GRACE, () -> stopping);
            }
        }
    }

    private void lease() {
        KafkaConsumer<byte[], byte[]> group = migration
                .kafka()
                .consumer(
                        Map.of("session.timeout.ms", 10_000, "heartbeat.interval.ms", 500),
                        Map.of(
                                "group.id",
                                migration.name() + "." + name,
                                "group.protocol",
                                "classic",
                                "partition.assignment.strategy",
                                CooperativeStickyAssignor.class.getName()));
        try {
            group.subscribe(byTopic.keySet(), new Leases(group));
            long beatAt = System.nanoTime();
            while (!stopping) {
                group.poll(Duration.ofMillis(100));
                if (System.nanoTime() >= beatAt && !workers.isEmpty()) {
                    workers.values().forEach(this::beat);
                    beatAt = System.nanoTime() + HEARTBEAT.toNanos();
                }
            }
        } finally {
            Instant deadline = Instant.now().plus(GRACE);
            workers.values().forEach(Worker::stop);
            workers.values().forEach(worker -> worker.awaitEnd(deadline));
            workers.values().forEach(this::beat);
            workers.clear();
            group.close(CloseOptions.timeout(Duration.ofSeconds(2)));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost heartbeat shows as silence.
    private void beat(Worker worker) {
        migration.send(migration.board(worker.table()).record(Board.health(name), worker.health(INSTANCE)));
    }

    private final class Leases implements ConsumerRebalanceListener {
        private final KafkaConsumer<byte[], byte[]> group;

        Leases(KafkaConsumer<byte[], byte[]> group) {
            this.group = group;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            group.pause(partitions);
            for (TopicPartition partition : partitions) {
                Table table = requireNonNull(byTopic.get(partition.topic()));
                workers.computeIfAbsent(partition.topic(), topic -> new Worker(migration, name, role, table));
                LOG.info("{} takes {}", name, table);
            }
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            for (TopicPartition partition : partitions) {
                Optional.ofNullable(workers.remove(partition.topic())).ifPresent(Worker::stop);
            }
        }
    }

    /** Starts to stop, so that several runners can do so at the same time. */
    public void stop() {
        stopping = true;
    }

    @Override
    public void close() {
        stop();
        Waiting.until(GRACE.plusSeconds(3), ended::isDone);
    }
}
