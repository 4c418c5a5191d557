package dev.thaw.monitor;

import static java.util.Map.entry;

import dev.thaw.core.ThawException;
import dev.thaw.liveness.Liveness;
import dev.thaw.model.Formats;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Positions;
import dev.thaw.monitor.ParityTopology.LiveTopic;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.runtime.role.RoleRunner;
import dev.thaw.runtime.role.Supervisor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;

/** Keeps the topology running. It is built anew after a failure, and when a table's definition changes. */
public final class StreamsRunner implements AutoCloseable {
    private static final Duration LOOK_EVERY = Duration.ofMillis(500);

    private final Migration migration;
    private final Duration maxLag;
    private final KafkaClients kafka;
    private final Supervisor supervisor;

    public StreamsRunner(Migration migration, KafkaClients kafka, Duration maxLag) {
        this.kafka = kafka;
        this.supervisor = new Supervisor("parity-monitor", "its topology", migration.clock(), this::run);
        this.migration = migration;
        this.maxLag = maxLag;
    }

    /** It is the consumer group too. */
    public static String applicationId(String migration) {
        return migration + ".topology";
    }

    /** The topics that Kafka Streams makes for the stores. */
    public static List<String> ownTopics(String migration) {
        return Stream.of(LedgerProcessor.STORE, MinuteCounter.STORE)
                .map(store -> applicationId(migration) + "-" + store + "-changelog")
                .toList();
    }

    /** Does nothing if it has started before. */
    public void start() {
        supervisor.start();
    }

    /** Why the topology is not working. */
    public Optional<String> problem() {
        return supervisor.problem();
    }

    /** Keeps the prober from reading while nothing would take its readings. */
    void requireRunning() {
        problem().ifPresent(problem -> {
            throw ThawException.unavailable(problem);
        });
    }

    private void run() {
        try {
            Path state = Files.createTempDirectory("thaw-monitor");
            try {
                runOnce(state);
            } finally {
                Utils.delete(state.toFile());
            }
        } catch (IOException e) {
            throw ThawException.unavailable(
                    "The monitor cannot use a temporary directory (" + e.getMessage() + "). Check that "
                            + System.getProperty("java.io.tmpdir") + " is writable and has room.",
                    e);
        }
    }

    private void runOnce(Path state) {
        List<TableControl> tables = tables();
        List<LiveTopic> live = new ArrayList<>();
        for (TableControl control : tables) {
            Topics topics = migration.topics(control.table());
            live.add(new LiveTopic(topics.dual(), 0, control.table(), () -> migration.decoder(control)));
            live.add(new LiveTopic(topics.main(), Positions.MAIN, control.table(), () -> migration.decoder(control)));
        }
        Set<String> existing =
                kafka.topicIds(live.stream().map(LiveTopic::name).toList()).keySet();
        live.removeIf(topic -> !existing.contains(topic.name()));

        CompletableFuture<Void> failed = new CompletableFuture<>();
        KafkaStreams streams = new KafkaStreams(
                ParityTopology.build(migration.name(), live, maxLag), new StreamsConfig(properties(state)));
        try {
            streams.setUncaughtExceptionHandler(thrown -> {
                failed.completeExceptionally(thrown);
                return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
            });
            streams.start();
            Stopwatch sinceCheck = new Stopwatch(migration.clock());
            while (!supervisor.isStopping() && definitions(tables).equals(definitions(tables()))) {
                supervisor.alive();
                if (failed.isDone() || streams.state().hasCompletedShutdown()) {
                    failed.getNow(null);
                    return;
                }
                if (sinceCheck.hasRun(Duration.ofSeconds(5))) {
                    requirePolling(streams);
                    sinceCheck.restart();
                }
                if (streams.state() == KafkaStreams.State.RUNNING) {
                    supervisor.worked();
                }
                Waiting.until(LOOK_EVERY, supervisor::isStopping);
            }
        } finally {
            streams.close(CloseOptions.timeout(RoleRunner.GRACE)
                    .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        }
    }

    /** Kafka Streams calls itself running while its thread hangs, but that thread's consumer then stops polling. */
    private static void requirePolling(KafkaStreams streams) {
        streams.metrics().forEach((metric, value) -> {
            if (metric.name().equals("last-poll-seconds-ago")
                    && metric.tags().getOrDefault("client-id", "").matches(".*StreamThread-\\d+-consumer")
                    && ((Number) value.metricValue()).longValue() >= Liveness.STUCK.toSeconds()) {
                throw ThawException.unavailable("The monitor's topology has been stuck for "
                        + Formats.duration(Liveness.STUCK) + ", and is started again. Check that Kafka and the schema"
                        + " registry are up.");
            }
        });
    }

    private List<TableControl> tables() {
        return migration.controlLog().tables(LOOK_EVERY).values().stream()
                .filter(control ->
                        control.table().writers() == Writers.KAFKA && RoleName.PARITY_MONITOR.serves(control))
                .toList();
    }

    private static List<ControlRecord.Defined> definitions(List<TableControl> tables) {
        return tables.stream().map(TableControl::defined).toList();
    }

    private Map<String, Object> properties(Path state) {
        Map<String, Object> properties = kafka.properties(
                Map.ofEntries(
                        entry("commit.interval.ms", 100),
                        entry("consumer.session.timeout.ms", 10_000),
                        entry("consumer.heartbeat.interval.ms", RoleRunner.GROUP_HEARTBEAT_MILLIS),
                        entry("producer.compression.type", "lz4"),
                        entry("producer.linger.ms", 5),
                        // A busy broker refuses a transaction's first batch, and then those behind it as out of order.
                        entry("producer.max.in.flight.requests.per.connection", 1),
                        entry("retry.backoff.ms", 10),
                        // The stores are small, so a new instance need not warm up before it gets tasks.
                        entry("acceptable.recovery.lag", Long.MAX_VALUE),
                        entry("max.task.idle.ms", -1)),
                Map.ofEntries(
                        entry("application.id", applicationId(migration.name())),
                        entry("processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2),
                        entry("state.dir", state.toString())));
        // Compaction never touches a changelog's open segment. `init` has found out if the cluster takes this.
        Optional.ofNullable(kafka.ownSettings(Topics.verdicts(migration.name())).get("segment.ms"))
                .ifPresent(age -> properties.putIfAbsent("topic.segment.ms", age));
        return properties;
    }

    /** Starts to stop, so that the other roles can do so at the same time. */
    public void stop() {
        supervisor.stop();
    }

    @Override
    public void close() {
        stop();
        supervisor.awaitEnd(migration.clock().instant().plus(RoleRunner.GRACE).plusSeconds(1));
    }
}
