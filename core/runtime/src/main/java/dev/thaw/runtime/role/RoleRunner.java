package dev.thaw.runtime.role;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.Formats;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/**
 * Runs a role on this instance's share of the tables.
 *
 * <p>The instances of a role form a consumer group on the tables' state topics, which they never read through it: being
 * assigned a table's topic is the lease on that table. The lease only spreads the work. Safety comes from fencing.
 */
public final class RoleRunner implements AutoCloseable {
    /** How long a step may go on after a stop. With leaving the group, it fits the 10 s that {@code run} has. */
    public static final Duration GRACE = Duration.ofSeconds(7);

    /** Each costs the consumer a pass over all of its partitions, so they are no closer than a session of 4 s needs. */
    public static final int GROUP_HEARTBEAT_MILLIS = 1_300;

    /** The time between two looks and two heartbeats, and the same once no table has had work for a while. */
    private static final Duration BUSY = Duration.ofSeconds(1);

    private static final Duration IDLE = Duration.ofSeconds(3);
    private static final Duration IDLE_AFTER = Duration.ofSeconds(10);

    private static final Duration BETWEEN_DISPATCHES = Duration.ofMillis(200);
    private static final Duration LEAVING = Duration.ofSeconds(2);
    private static final String ASSIGNOR = CooperativeStickyAssignor.class.getName();

    private final Migration migration;
    private final KafkaClients kafka;
    private final RoleName name;
    private final Role role;
    private final Probe probe;
    private final TableTasks tasks;
    private final Map<String, Table> byTopic = new ConcurrentHashMap<>();
    private final Set<String> cleaned = ConcurrentHashMap.newKeySet();
    private final Supervisor lease;
    private final Supervisor looking;
    private final Stopwatch sinceWork;
    private final AtomicBoolean hasNewTables = new AtomicBoolean();
    private volatile Supplier<Optional<String>> dependency = Optional::empty;
    private volatile Runnable wakeUp = () -> {};

    /** @param lanes how many tables it works on at a time */
    public RoleRunner(Migration migration, KafkaClients kafka, RoleName name, Role role, Probe probe, int lanes) {
        this.migration = migration;
        this.kafka = kafka;
        this.name = name;
        this.role = role;
        this.probe = probe;
        this.tasks = new TableTasks(migration, name, role, probe, lanes, Waiting.daemon(name.toString()));
        this.lease = new Supervisor(name.toString(), "its consumer group", migration.clock(), this::lease);
        this.looking = new Supervisor(name.toString(), "looking at its tables", migration.clock(), this::keepLooking);
        this.sinceWork = new Stopwatch(migration.clock());
    }

    /** Takes a share of these tables too. The work on the others goes on. */
    public void add(List<Table> tables) {
        noteCleaned();
        tables.forEach(table -> byTopic.putIfAbsent(migration.topics(table).state(), table));
        if (!byTopic.isEmpty()) {
            lease.start();
        }
    }

    /** {@code clean} deletes a table's topics only once every instance has let go of it. */
    private void noteCleaned() {
        migration.controlLog().tables(IDLE).values().stream()
                .filter(TableControl::isCleaned)
                .forEach(
                        control -> cleaned.add(migration.topics(control.table()).state()));
    }

    /** Makes the problem of something that the role needs, such as the monitor's topology, the role's own. */
    public void dependOn(Supplier<Optional<String>> problem) {
        dependency = problem;
    }

    public static String groupId(String migration, RoleName role) {
        return migration + "." + role;
    }

    public RoleName name() {
        return name;
    }

    /** The health of each table that this instance works on now. */
    public Map<Table, Health> health() {
        Optional<String> shared = sharedProblem();
        Map<Table, Health> health = new HashMap<>(tasks.health());
        health.replaceAll((table, own) -> own.orProblem(shared.orElse(null)));
        return health;
    }

    /** Those of them that a thread is at work on. */
    public Set<Table> working() {
        return tasks.working();
    }

    /** What is wrong with the role as a whole, even if it has no table. */
    public Optional<String> problem() {
        return lease.problem().or(dependency);
    }

    private Optional<String> sharedProblem() {
        return looking.problem().or(dependency);
    }

    private Duration pace() {
        return sinceWork.hasRun(IDLE_AFTER) ? IDLE : BUSY;
    }

    /** It has a thread of its own, so that a warehouse that does not answer costs neither the leases nor the heartbeat. */
    private void keepLooking() {
        while (!looking.isStopping()) {
            tasks.look(
                    hasNewTables.getAndSet(false)
                            ? Duration.ZERO
                            : pace().multipliedBy(2).dividedBy(3));
            noteCleaned();
            looking.worked();
            looking.alive();
            Stopwatch sinceLook = new Stopwatch(migration.clock()).restart();
            do {
                if (tasks.scheduler().hasWork()) {
                    sinceWork.restart();
                }
                Waiting.sleep(BETWEEN_DISPATCHES);
                if (!sinceWork.hasRun(IDLE_AFTER)) {
                    tasks.scheduler().dispatch();
                }
            } while (!sinceLook.hasRun(pace()) && !hasNewTables.get());
        }
    }

    private void lease() {
        String id = groupId(migration.name(), name);
        KafkaConsumer<byte[], byte[]> group = kafka.consumer(
                Map.of("session.timeout.ms", 10_000, "heartbeat.interval.ms", GROUP_HEARTBEAT_MILLIS),
                Map.of("group.id", id, "group.protocol", "classic", "partition.assignment.strategy", ASSIGNOR));
        wakeUp = group::wakeup;
        try {
            Leases leases = new Leases(group);
            Stopwatch sinceBeat = new Stopwatch(migration.clock());
            while (!lease.isStopping()) {
                lease.alive();
                Set<String> topics = new HashSet<>(byTopic.keySet());
                topics.removeAll(cleaned);
                if (!group.subscription().equals(topics)) {
                    // The group takes seconds to give up on a killed instance, whose last heartbeat counts until then.
                    announce(kafka.topicIds(topics.stream()
                                    .filter(topic -> !group.subscription().contains(topic))
                                    .toList())
                            .keySet());
                    group.subscribe(topics, leases);
                }
                if (topics.isEmpty()) {
                    lease.worked();
                    Waiting.until(BUSY, lease::isStopping);
                    continue;
                }
                group.poll(BUSY);
                if (sinceBeat.hasRun(pace().minus(BUSY.dividedBy(2)))
                        && !group.assignment().isEmpty()) {
                    sinceBeat.restart();
                    beat();
                }
            }
        } finally {
            leave(group);
        }
    }

    /** It also starts the tasks whose pause is over, in case the probe fails or hangs. */
    private void beat() {
        tasks.scheduler().dispatch();
        tasks.beat(sharedProblem());
    }

    /** Lets the steps that are under way finish, and says that the role has stopped. */
    private void leave(KafkaConsumer<byte[], byte[]> group) {
        try {
            tasks.removeAll();
            Waiting.until(GRACE, tasks.scheduler()::isQuiet);
            tasks.sayStopped();
        } finally {
            group.close(CloseOptions.timeout(LEAVING));
        }
    }

    /** Tells the gate that these tables may have gone unwatched until now. */
    private void announce(Collection<String> topics) {
        topics.stream()
                .map(topic -> migration.progress(requireNonNull(byTopic.get(topic))))
                .map(store -> kafka.send(store.record(
                        ProgressStore.started(name), migration.clock().instant())))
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
            if (!partitions.isEmpty()) {
                partitions.forEach(partition -> tasks.add(requireNonNull(byTopic.get(partition.topic()))));
                LoggerFactory.getLogger(RoleRunner.class)
                        .info("{} takes {}", name, Formats.count(partitions.size(), "table"));
                sinceWork.restart();
                hasNewTables.set(true);
                looking.start();
                beat();
            }
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            partitions.forEach(partition -> tasks.remove(requireNonNull(byTopic.get(partition.topic()))));
        }
    }

    /** Starts to stop, so that several runners can do so at the same time. */
    public void stop() {
        looking.stop();
        lease.stop();
        wakeUp.run();
    }

    @Override
    public void close() {
        stop();
        lease.awaitEnd(migration.clock().instant().plus(GRACE).plus(LEAVING));
        probe.close();
        role.close();
    }
}
