package dev.thaw.bridge.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.thaw.bridge.source.ChangeStream;
import dev.thaw.bridge.source.ReadPlan;
import dev.thaw.bridge.source.SourceEvent;
import dev.thaw.core.ThawException;
import dev.thaw.json.Json;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.SourceName;
import dev.thaw.snowflake.Snowflake;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs the connector in Debezium's engine, inside the bridge. It lends the connector the bridge's session, so a start costs no login. */
public record EmbeddedConnector(Snowflake session, @Nullable SourceName positions) implements ChangeStream {
    private static final String OFFSET = "offset.storage.start";

    /** How long a step may take to notice that the run is over, before it is interrupted. */
    private static final Duration LAST_STEP = Duration.ofSeconds(2);

    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(50);

    /** By the engine's name. An engine makes its tasks itself, and gives them nothing but text. */
    private static final Map<String, Loan> LOANS = new ConcurrentHashMap<>();

    /**
     * What the connector's task has from the bridge.
     *
     * @param returned the task completes it between two steps, once {@code active} is false, and then reads no more
     */
    record Loan(Snowflake session, BooleanSupplier active, CompletableFuture<Void> returned) {}

    static Loan loan(String engine) {
        return requireNonNull(LOANS.get(engine));
    }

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
        String name = "thaw-" + UUID.randomUUID();
        properties.putAll(ConnectorSettings.of(plan, positions, name));
        properties.put("name", name);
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
        Loan loan = new Loan(session, active, new CompletableFuture<>());
        CompletableFuture<?> atRest = CompletableFuture.anyOf(loan.returned, ended);
        LOANS.put(name, loan);
        Waiting.daemon("debezium " + plan.table().target()).execute(engine);
        try {
            boolean goesOn = true;
            while (goesOn) {
                goesOn = !isDoneWithin(BETWEEN_CHECKS, atRest) && active.getAsBoolean();
            }
            if (!isDoneWithin(LAST_STEP, atRest)) {
                // Failing also closes the session, which the step may still be using.
                throw ThawException.unavailable(
                        "The bridge stopped in the middle of a step, which it will take again.");
            } else if (!loan.returned.isDone()) {
                Waiting.result(ended);
            }
        } finally {
            stop(engine, ended);
            LOANS.remove(name);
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
            return isDoneWithin(BETWEEN_CHECKS, ended);
        });
    }

    /** It returns the moment that the future is done, in either way, since another table may be waiting for the lane. */
    private static boolean isDoneWithin(Duration limit, CompletableFuture<?> future) {
        try {
            future.get(limit.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            return future.isDone();
        } catch (InterruptedException e) {
            throw ThawException.interrupted(e);
        }
    }
}
