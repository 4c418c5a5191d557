package dev.thaw.core.kafka;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.Waiting;
import dev.thaw.core.Words;
import dev.thaw.core.config.Environment;
import dev.thaw.core.table.UnfitException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Makes Kafka clients. The user's properties override Thaw's defaults, but never those that the promises rest on. */
public final class KafkaClients implements AutoCloseable {
    /** The largest record that Thaw sends. With headers it stays under {@link #MAX_MESSAGE_BYTES}. */
    private static final int MAX_RECORD_BYTES = 8_000_000;

    public static final int MAX_MESSAGE_BYTES = 8 << 20;

    private final Map<String, Object> common = new HashMap<>(Map.of(
            "default.api.timeout.ms", "15000",
            "request.timeout.ms", "10000",
            "enable.metrics.push", "false",
            "metric.reporters", ""));
    private final Admin admin;

    public KafkaClients(Environment environment, Map<String, String> properties) {
        common.putAll(KafkaLogin.addTo(properties, environment));
        common.computeIfAbsent("bootstrap.servers", key -> environment.require("KAFKA_BOOTSTRAP_SERVERS"));
        admin = Admin.create(common);
    }

    public static void requireSendable(int rowBytes) {
        if (rowBytes > MAX_RECORD_BYTES) {
            throw new UnfitException("the row takes " + Words.count(rowBytes, "byte") + ", and the limit is "
                    + Words.number(MAX_RECORD_BYTES));
        }
    }

    public Admin admin() {
        return admin;
    }

    public Map<String, Object> properties(Map<String, ?> defaults, Map<String, ?> fixed) {
        Map<String, Object> properties = new HashMap<>(defaults);
        properties.putAll(common);
        properties.putAll(fixed);
        return properties;
    }

    public KafkaProducer<byte[], byte[]> producer() {
        return producer(null);
    }

    KafkaProducer<byte[], byte[]> producer(@Nullable String transactionalId) {
        Map<String, Object> properties = properties(
                Map.of(
                        "compression.type",
                        "lz4",
                        "batch.size",
                        256 << 10,
                        "transaction.timeout.ms",
                        30_000,
                        "retry.backoff.ms",
                        10,
                        // The limit is checked before compression, and a record that reached a topic must be passed on.
                        "max.request.size",
                        64 << 20,
                        "buffer.memory",
                        64 << 20),
                Map.of("acks", "all", "enable.idempotence", true));
        properties.put("transactional.id", transactionalId);
        return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public KafkaConsumer<byte[], byte[]> consumer(Map<String, ?> defaults, Map<String, ?> fixed) {
        Map<String, Object> properties = properties(defaults, fixed);
        properties.putAll(Map.of(
                "isolation.level", "read_committed", "enable.auto.commit", false, "allow.auto.create.topics", false));
        return new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** The end of each partition: past open transactions too, or as far as a committed reader can get now. */
    public List<Long> ends(String topic, int partitions, IsolationLevel isolation) {
        List<TopicPartition> all = IntStream.range(0, partitions)
                .mapToObj(i -> new TopicPartition(topic, i))
                .toList();
        var ends = Waiting.result(admin.listOffsets(
                        all.stream()
                                .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest())),
                        new ListOffsetsOptions(isolation))
                .all());
        return all.stream()
                .map(partition -> requireNonNull(ends.get(partition)).offset())
                .toList();
    }

    /** The id of each of these topics that exists. A topic gets a new one when it is created again. */
    public Map<String, String> topicIds(Collection<String> topics) {
        Map<String, String> ids = new TreeMap<>();
        admin.describeTopics(topics).topicNameValues().forEach((topic, description) -> {
            try {
                ids.put(topic, Waiting.result(description).topicId().toString());
            } catch (UnknownTopicOrPartitionException e) {
                ids.remove(topic);
            }
        });
        return ids;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
