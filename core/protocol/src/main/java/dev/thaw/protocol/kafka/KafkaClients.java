package dev.thaw.protocol.kafka;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.thaw.core.config.Environment;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes Kafka clients. The user's properties override Thaw's defaults, but never those that the promises rest on. */
public final class KafkaClients implements Broker, AutoCloseable {
    /** The largest record that Thaw sends. With headers it stays under {@link #MAX_MESSAGE_BYTES}. */
    public static final int MAX_RECORD_BYTES = 8_000_000;

    public static final int MAX_MESSAGE_BYTES = 8 << 20;

    /** How long a request is tried, unless a command was told to wait for longer. */
    private static final Duration USUAL_PATIENCE = Duration.ofSeconds(15);

    private static final int SURVEY_MILLIS = 3_000;

    private final Map<String, Object> common = new HashMap<>(Map.of(
            "request.timeout.ms",
            "10000",
            "enable.metrics.push",
            "false",
            // The connection by which a client found the brokers would otherwise stay for nine minutes.
            "connections.max.idle.ms",
            "30000",
            "metric.reporters",
            ""));
    private final Admin admin;
    private final ConsumerPool polling = new ConsumerPool(this, 200);
    private final ConsumerPool onDemand = new ConsumerPool(this, 5);
    private final Clock clock;
    private final Duration patience;
    private @Nullable KafkaProducer<byte[], byte[]> shared;

    public KafkaClients(Environment environment, Map<String, String> properties, Clock clock) {
        this(environment, properties, clock, Duration.ZERO);
    }

    /** @param patience for how long at least the clients try a request that gets no answer */
    public KafkaClients(Environment environment, Map<String, String> properties, Clock clock, Duration patience) {
        this.clock = clock;
        this.patience = patience;
        common.put("default.api.timeout.ms", timeout(USUAL_PATIENCE));
        common.putAll(KafkaLogin.addTo(properties, environment));
        common.computeIfAbsent("bootstrap.servers", key -> environment.require("KAFKA_BOOTSTRAP_SERVERS"));
        admin = Admin.create(common);
    }

    private String timeout(Duration usual) {
        return Long.toString(Math.min(Integer.MAX_VALUE, Math.max(usual.toMillis(), patience.toMillis())));
    }

    public static void requireSendable(int rowBytes) {
        if (rowBytes > MAX_RECORD_BYTES) {
            throw new UnfitException("the row takes " + Formats.count(rowBytes, "byte") + ", and the limit is "
                    + Formats.number(MAX_RECORD_BYTES));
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

    /** The fetch wait is short, since a seek has to wait for the fetch that is under way. */
    @Override
    public TopicReader reader() {
        return new KafkaTopicReader(polling, clock, patience);
    }

    /** The broker answers a connection's requests in order, so a question would wait behind a fetch that waits for records. */
    @Override
    public TopicReader onDemandReader() {
        return new KafkaTopicReader(onDemand, clock, patience);
    }

    @Override
    public FencedWriter fence(String transactionalId) {
        return new KafkaFencedWriter(producer(transactionalId));
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        return sharedProducer().send(record);
    }

    private synchronized KafkaProducer<byte[], byte[]> sharedProducer() {
        if (shared == null) {
            shared = producer();
        }
        return shared;
    }

    public KafkaProducer<byte[], byte[]> producer() {
        return producer(null);
    }

    private KafkaProducer<byte[], byte[]> producer(@Nullable String transactionalId) {
        Map<String, Object> properties = properties(
                Map.ofEntries(
                        entry("compression.type", "lz4"),
                        entry("batch.size", 256 << 10),
                        entry("transaction.timeout.ms", 30_000),
                        entry("retry.backoff.ms", 10),
                        entry("max.block.ms", timeout(Duration.ofMinutes(1))),
                        // The limit is checked before compression, and a record that reached a topic must be passed on.
                        entry("max.request.size", 64 << 20),
                        entry("buffer.memory", 64 << 20)),
                Map.of("acks", "all", "enable.idempotence", true));
        // Left alone otherwise, since the client then fits it to the user's own timeouts.
        if (patience.compareTo(Duration.ofMinutes(2)) > 0) {
            properties.putIfAbsent("delivery.timeout.ms", timeout(patience));
        }
        properties.put("transactional.id", transactionalId);
        return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public KafkaConsumer<byte[], byte[]> consumer(Map<String, ?> defaults, Map<String, ?> fixed) {
        Map<String, Object> properties = properties(defaults, fixed);
        properties.putAll(Map.of(
                "isolation.level", "read_committed", "enable.auto.commit", false, "allow.auto.create.topics", false));
        return new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public List<Long> ends(String topic, int partitions, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> wanted = new LinkedHashMap<>();
        IntStream.range(0, partitions).forEach(i -> wanted.put(new TopicPartition(topic, i), OffsetSpec.latest()));
        ListOffsetsResult ends = admin.listOffsets(wanted, new ListOffsetsOptions(isolation));
        return wanted.keySet().stream()
                .map(each -> Waiting.result(ends.partitionResult(each)).offset())
                .toList();
    }

    @Override
    public Map<TopicPartition, Long> readableEnds(Collection<TopicPartition> partitions) {
        ListOffsetsResult result = admin.listOffsets(
                partitions.stream().collect(toMap(partition -> partition, partition -> OffsetSpec.latest())),
                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(SURVEY_MILLIS));
        Map<TopicPartition, Long> ends = new HashMap<>();
        for (TopicPartition partition : partitions) {
            try {
                ends.put(
                        partition,
                        Waiting.result(result.partitionResult(partition)).offset());
            } catch (KafkaException e) {
                LoggerFactory.getLogger(KafkaClients.class).debug("No answer for {}", partition, e);
            }
        }
        return ends;
    }

    @Override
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

    /** Those that are set on the topic itself. */
    public Map<String, String> ownSettings(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return requireNonNull(
                        Waiting.result(admin.describeConfigs(List.of(resource)).all())
                                .get(resource))
                .entries()
                .stream()
                .filter(setting -> setting.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .collect(toMap(ConfigEntry::name, ConfigEntry::value));
    }

    @Override
    public void createLike(String topic, String model) {
        int replicas = new SourceTopic(this, model)
                .describe()
                .partitions()
                .get(0)
                .replicas()
                .size();
        Waiting.result(admin.createTopics(List.of(new NewTopic(topic, 1, (short) replicas).configs(ownSettings(model))))
                .all());
    }

    @Override
    public TopicView topic(String name) {
        return new SourceTopic(this, name);
    }

    @Override
    public void deleteBefore(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, RecordsToDelete> records = new HashMap<>();
        offsets.forEach((partition, offset) -> records.put(partition, RecordsToDelete.beforeOffset(offset)));
        Waiting.result(admin.deleteRecords(records).all());
    }

    @Override
    public synchronized void close() {
        if (shared != null) {
            shared.close(Duration.ofSeconds(2));
        }
        polling.close();
        onDemand.close();
        admin.close(Duration.ZERO);
    }
}
