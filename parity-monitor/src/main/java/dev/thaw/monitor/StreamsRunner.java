package dev.thaw.monitor;

import dev.thaw.core.Failures;
import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.control.ControlRecord;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.table.Writers;
import dev.thaw.monitor.ParityTopology.LiveTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the topology running. It is built anew after a failure, and when a table's definition changes. */
public final class StreamsRunner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StreamsRunner.class);
    private static final Duration PAUSE = Duration.ofSeconds(2);

    private final Migration migration;
    private final Duration maxLag;
    private final Thread thread = new Thread(this::run, "parity topology");
    private volatile boolean stopping;
    private volatile @Nullable Throwable failure;

    public StreamsRunner(Migration migration, Duration maxLag) {
        this.migration = migration;
        this.maxLag = maxLag;
        thread.setDaemon(true);
        thread.start();
    }

    /** Lets the prober show the topology's trouble in {@code status}. */
    void requireRunning() {
        Throwable last = failure;
        if (last != null) {
            throw Failures.explain(last);
        }
    }

    private void run() {
        while (!stopping) {
            try {
                runOnce();
            } catch (RuntimeException | IOException e) {
                failure = e;
            }
            if (failure != null && !stopping) {
                LOG.debug("The topology failed", failure);
                Waiting.until(PAUSE, () -> stopping);
            }
        }
    }

    private void runOnce() throws IOException {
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

        Path state = Files.createTempDirectory("thaw-monitor");
        KafkaStreams streams = new KafkaStreams(
                ParityTopology.build(migration.name(), live, maxLag), new StreamsConfig(properties(state)));
        try {
            streams.setUncaughtExceptionHandler(thrown -> {
                failure = thrown;
                return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
            });
            streams.start();
            while (!stopping
                    && !streams.state().hasCompletedShutdown()
                    && definitions(tables).equals(definitions(tables()))) {
                if (streams.state() == KafkaStreams.State.RUNNING) {
                    failure = null;
                }
                Waiting.until(Duration.ofMillis(500), () -> stopping);
            }
        } finally {
            streams.close(CloseOptions.timeout(Duration.ofSeconds(8))
                    .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
            Utils.delete(state.toFile());
        }
    }

    private List<TableControl> tables() {
        return migration.controlLog().tables(PAUSE.dividedBy(4)).values().stream()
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
                                "commit.interval.ms", 100,
                                "consumer.session.timeout.ms", 10_000,
                                "consumer.heartbeat.interval.ms", 500,
                                "producer.compression.type", "lz4",
                                "producer.linger.ms", 5,
                                "retry.backoff.ms", 10,
                                // The stores are small, so a new instance need not warm up before it gets tasks.
                                "acceptable.recovery.lag", Long.MAX_VALUE,
                                "max.task.idle.ms", -1),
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
        stopping = true;
    }

    @Override
    public void close() {
        stop();
        Waiting.until(Duration.ofSeconds(10), () -> !thread.isAlive());
    }
}
