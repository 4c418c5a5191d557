package dev.thaw.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.Stored;
import dev.thaw.core.kafka.CompactedTopic;
import dev.thaw.core.kafka.KafkaClients;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.role.RoleName;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A table's state topic: where each role posts its progress and health for the others. */
public final class Board implements AutoCloseable {
    public static final Entry<BridgeProgress> BRIDGE = new Entry<>("bridge", BridgeProgress.class);
    public static final Entry<ClickHouseProgress> CLICKHOUSE = new Entry<>("sink-clickhouse", ClickHouseProgress.class);
    public static final Entry<SnowflakeProgress> SNOWFLAKE = new Entry<>("sink-snowflake", SnowflakeProgress.class);
    public static final Entry<ForwarderProgress> FORWARDER = new Entry<>("forwarder", ForwarderProgress.class);

    public static final Entry<TargetWatch> TARGET = new Entry<>("target", TargetWatch.class);
    public static final Entry<Hazards> HAZARDS = new Entry<>("hazards", Hazards.class);

    /** Until when a command wants checkpoints as fast as they come, whatever the interval. */
    public static final Entry<Instant> HURRY = new Entry<>("hurry", Instant.class);

    private static final Duration RECENT = Duration.ofMillis(90);

    private final String topic;
    private final CompactedTopic values;

    public record Entry<T>(String key, Class<T> type) {}

    public Board(KafkaClients kafka, Topics topics) {
        this.topic = topics.state();
        this.values = new CompactedTopic(kafka, topic);
    }

    public static Entry<Health> health(RoleName role) {
        return new Entry<>(role + ".health", Health.class);
    }

    public <T> Optional<T> get(Entry<T> entry) {
        return values.get(entry.key, entry.type, RECENT);
    }

    /** Whether a command is waiting for fresh evidence. */
    public boolean isHurried() {
        return get(HURRY).filter(Instant.now()::isBefore).isPresent();
    }

    /** Includes all that was committed before the call, and may have to wait for it. */
    public <T> Optional<T> getSettled(Entry<T> entry) {
        return values.getSettled(entry.key, entry.type);
    }

    public <T> ProducerRecord<byte[], byte[]> record(Entry<T> entry, T value) {
        return new ProducerRecord<>(topic, 0, entry.key.getBytes(UTF_8), Stored.write(value));
    }

    @Override
    public void close() {
        values.close();
    }
}
