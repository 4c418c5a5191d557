package dev.thaw.monitor;

import dev.thaw.core.Migration;
import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.Words;
import dev.thaw.core.control.ControlRecord;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.role.Liveness;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.role.RoleRunner;
import dev.thaw.core.role.Supervisor;
import dev.thaw.core.table.Writers;
import dev.thaw.monitor.ParityTopology.LiveTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
    private final Supervisor supervisor = new Supervisor("parity-monitor", "its topology", this::run);

    public StreamsRunner(Migration migration, Duration maxLag) {
        this.migration = migration;
        this.maxLag = maxLag;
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
            throw new ThawException(
                    ThawException.Kind.UNAVAILABLE,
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
            live.add(new LiveTopic(topics.dual(), false, control.table(), () -> migration.decoder(control)));
            live.add(new LiveTopic(topics.main(), true, control.table(), () -> migration.decoder(control)));
        }
        Set<String> existing = migration
                .kafka()
                .topicIds(live.stream().map(LiveTopic::name).toList())
                .keySet();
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
            while (!supervisor.isStopping() && definitions(tables).equals(definitions(tables()))) {
                supervisor.alive();
                if (failed.isDone() || streams.state().hasCompletedShutdown()) {
                    failed.getNow(null);
                    return;
                }
                requirePolling(streams);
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
                        + Words.duration(Liveness.STUCK) + ", and is started again. Check that Kafka and the schema"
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
        return migration
                .kafka()
                .properties(
                        Map.of(
                                "commit.interval.ms",
                                100,
                                "consumer.session.timeout.ms",
                                10_000,
                                "consumer.heartbeat.interval.ms",
                                500,
                                "producer.compression.type",
                                "lz4",
                                "producer.linger.ms",
                                5,
                                // A busy broker refuses a transaction's first batch, and then those behind it as out of
                                // order.
                                "producer.max.in.flight.requests.per.connection",
                                1,
                                "retry.backoff.ms",
                                10,
                                // The stores are small, so a new instance need not warm up before it gets tasks.
                                "acceptable.recovery.lag",
                                Long.MAX_VALUE,
                                "max.task.idle.ms",
                                -1),
                        Map.of(
                                "application.id",
                                migration.name() + ".topology",
                                "processing.guarantee",
                                StreamsConfig.EXACTLY_ONCE_V2,
                                "state.dir",
                                state.toString()));
    }

    /** Starts to stop, so that the other roles can do so at the same time. */
    public void stop() {
        supervisor.stop();
    }

    @Override
    public void close() {
        stop();
        supervisor.awaitEnd(Instant.now().plus(RoleRunner.GRACE).plusSeconds(1));
    }
}
