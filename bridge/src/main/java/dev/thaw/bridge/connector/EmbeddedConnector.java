package dev.thaw.bridge.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.thaw.bridge.source.ChangeStream;
import dev.thaw.bridge.source.ReadPlan;
import dev.thaw.bridge.source.SourceEvent;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.SourceName;
import dev.thaw.protocol.Json;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs the connector in Debezium's engine, inside the bridge. */
public record EmbeddedConnector(
        Environment environment, String queryTag, @Nullable SourceName positions) implements ChangeStream {
    private static final String OFFSET = "offset.storage.start";

    /** Gives the connector the offset that the bridge committed with its last rows. Connect's own commits go unused. */
    public static final class CommittedOffset extends MemoryOffsetBackingStore {
        private byte[] offset = {};

        @Override
        public void configure(WorkerConfig config) {
            offset = requireNonNull(config.originalsStrings().get(OFFSET)).getBytes(UTF_8);
        }

        @Override
        public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
            return CompletableFuture.completedFuture(
                    keys.stream().collect(toMap(key -> key, key -> ByteBuffer.wrap(offset))));
        }

        @Override
        public Set<Map<String, Object>> connectorPartitions(String connector) {
            return Set.of();
        }
    }

    @Override
    public void run(BooleanSupplier active, ReadPlan plan, Consumer<SourceEvent> consumer) {
        Properties properties = new Properties();
        properties.putAll(ConnectorSettings.of(plan, positions, queryTag, environment));
        properties.put("name", "thaw-" + UUID.randomUUID());
        properties.put("connector.class", SnowflakeSourceConnector.class.getName());
        properties.put("offset.storage", CommittedOffset.class.getName());
        // A resumed window is read whole again, since its echoes and its minutes are not stored.
        ConnectorOffset start = new ConnectorOffset(requireNonNull(plan.from()), plan.to(), 0);
        properties.put(OFFSET, Json.MAPPER.valueToTree(start.toMap()).toString());
        properties.put("record.processing.threads", "1");
        properties.put("errors.max.retries", "0");
        ConnectorRecords records = new ConnectorRecords(plan, properties.getProperty("topic"), 0);
        CompletableFuture<Void> ended = new CompletableFuture<>();
        DebeziumEngine<RecordChangeEvent<SourceRecord>> engine = DebeziumEngine.create(
                        ChangeEventFormat.of(Connect.class))
                .using(properties)
                .notifying((polled, committer) -> consumer.accept(records.read(
                        polled.stream().map(RecordChangeEvent::record).toList())))
                .using((success, message, failure) ->
                        ended.completeExceptionally(requireNonNullElse(failure, new IllegalStateException(message))))
                .build();
        Waiting.daemon("debezium " + plan.table().target()).execute(engine);
        try {
            Waiting.until(() -> !active.getAsBoolean() || ended.isDone());
            if (active.getAsBoolean()) {
                Waiting.result(ended);
            }
        } finally {
            stop(engine, ended);
        }
    }

    /** The engine refuses to close while it is starting, so this asks until it has ended. */
    private static void stop(DebeziumEngine<?> engine, CompletableFuture<Void> ended) {
        Waiting.until(Duration.ofSeconds(30), () -> {
            try {
                if (!ended.isDone()) {
                    engine.close();
                }
            } catch (IOException | IllegalStateException e) {
                LoggerFactory.getLogger(EmbeddedConnector.class).debug("The engine is not ready to close", e);
            }
            return ended.isDone();
        });
    }
}
