package dev.thaw.runtime.role;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.progress.Health;
import dev.thaw.runtime.config.Config;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Runs a role on this instance's share of the tables.
 *
 * <p>The instances of a role form a consumer group on the tables' state topics, which they never read through it: being
 * assigned a table's topic is the lease on that table. The lease only spreads the work. Safety comes from fencing.
 */
public final class RoleRunner implements AutoCloseable {
    /** How long a step may go on after a stop. With leaving the group, it fits the 10 s that {@code run} has. */
    public static final Duration GRACE = Duration.ofSeconds(7);

    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration LEAVING = Duration.ofSeconds(2);
    private static final String ASSIGNOR = CooperativeStickyAssignor.class.getName();

    private final Migration migration;
    private final KafkaClients kafka;
    private final RoleName name;
    private final Role role;
    private final Map<String, Table> byTopic = new ConcurrentHashMap<>();
    private final Duty duty;
    private final Crew crew;
    private final Supervisor lease;
    private volatile Supplier<Optional<String>> dependency = Optional::empty;

    /** Gives each table a thread of its own. */
    public RoleRunner(Migration migration, KafkaClients kafka, RoleName name, Role role) {
        this(migration, kafka, name, role, DedicatedCrew::new);
    }

    /** Lets the tables take turns on so many threads. */
    public RoleRunner(Migration migration, KafkaClients kafka, RoleName name, Role role, Lookout lookout, int lanes) {
        this(migration, kafka, name, role, duty -> new LaneCrew(duty, lookout, lanes));
    }

    private RoleRunner(
            Migration migration, KafkaClients kafka, RoleName name, Role role, Function<Duty, Crew> crewFor) {
        this.duty = new Duty(migration, name, role, () -> dependency.get());
        this.crew = crewFor.apply(duty);
        this.kafka = kafka;
        this.migration = migration;
        this.name = name;
        this.role = role;
        this.lease = new Supervisor(name.toString(), "its consumer group", migration.clock(), this::lease);
    }

    /** Takes a share of these tables too. The work on the others goes on. */
    public void add(List<Table> tables) {
        tables.forEach(table -> byTopic.putIfAbsent(migration.topics(table).state(), table));
        if (!byTopic.isEmpty()) {
            lease.start();
        }
    }

    /** Makes the problem of something that the role needs, such as the monitor's topology, the role's own. */
    public void dependOn(Supplier<Optional<String>> problem) {
        dependency = problem;
    }

    public RoleName name() {
        return name;
    }

    /** The health of each table that this instance works on now. */
    public Map<Table, Health> health() {
        return crew.health();
    }

    /** Those of them that a thread is at work on. */
    public Set<Table> working() {
        return crew.working();
    }

    /** What is wrong with the role as a whole, even if it has no table. */
    public Optional<String> problem() {
        return lease.problem().or(dependency);
    }

    private void lease() {
        String id = migration.name() + "." + name;
        KafkaConsumer<byte[], byte[]> group = kafka.consumer(
                Map.of(
                        "session.timeout.ms",
                        10_000,
                        "heartbeat.interval.ms",
                        byTopic.size() > Config.FEW_TABLES ? 1_300 : 500),
                Map.of("group.id", id, "group.protocol", "classic", "partition.assignment.strategy", ASSIGNOR));
        try {
            Leases leases = new Leases(group);
            long beatAt = System.nanoTime();
            while (!lease.isStopping()) {
                lease.alive();
                if (group.subscription().size() != byTopic.size()) {
                    Set<String> topics = Set.copyOf(byTopic.keySet());
                    // The group takes seconds to give up on a killed instance, whose last heartbeat counts until then.
                    announce(kafka.topicIds(topics.stream()
                                    .filter(topic -> !group.subscription().contains(topic))
                                    .toList())
                            .keySet());
                    group.subscribe(topics, leases);
                }
                group.poll(byTopic.size() > Config.FEW_TABLES ? HEARTBEAT : POLL);
                if (System.nanoTime() - beatAt >= 0 && !group.assignment().isEmpty()) {
                    crew.beat();
                    beatAt = System.nanoTime() + HEARTBEAT.toNanos();
                }
            }
        } finally {
            try {
                crew.stop(migration.clock().instant().plus(GRACE));
            } finally {
                group.close(CloseOptions.timeout(LEAVING));
            }
        }
    }

    private void announce(Collection<String> topics) {
        topics.stream()
                .map(topic -> duty.postStart(requireNonNull(byTopic.get(topic))))
                .toList()
                .forEach(Waiting::result);
    }

    private final class Leases implements ConsumerRebalanceListener {
        private final KafkaConsumer<byte[], byte[]> group;

        Leases(KafkaConsumer<byte[], byte[]> group) {
            this.group = group;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            group.pause(partitions);
            announce(partitions.stream().map(TopicPartition::topic).toList());
            lease.worked();
            partitions.forEach(partition -> crew.add(requireNonNull(byTopic.get(partition.topic()))));
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            partitions.forEach(partition -> crew.remove(requireNonNull(byTopic.get(partition.topic()))));
        }
    }

    /** Starts to stop, so that several runners can do so at the same time. */
    public void stop() {
        lease.stop();
    }

    @Override
    public void close() {
        stop();
        lease.awaitEnd(migration.clock().instant().plus(GRACE).plus(LEAVING));
        crew.close();
        role.close();
    }
}
