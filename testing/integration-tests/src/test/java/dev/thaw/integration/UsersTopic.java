package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.snowflake.Snowflake;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/** A topic that was there before Thaw, with a producer and a consumer that know nothing of it. */
final class UsersTopic {
    static final int PARTITIONS = 3;

    final String name;
    private final Scenario it;
    private final KafkaClients kafka;
    private final KafkaProducer<byte[], byte[]> producer;

    UsersTopic(Scenario it) {
        this.it = it;
        this.name = it.name + "-events";
        this.kafka = it.closeLater(new KafkaClients(it.environment, Map.of(), Clock.systemUTC()));
        this.producer = it.closeLater(kafka.producer());
        Waiting.result(kafka.admin()
                .createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 1)))
                .all());
    }

    CompletableFuture<RecordMetadata> send(int partition, String value) {
        return send(partition, value == null ? null : value.getBytes(UTF_8));
    }

    CompletableFuture<RecordMetadata> send(int partition, byte[] value) {
        CompletableFuture<RecordMetadata> sent = new CompletableFuture<>();
        producer.send(new ProducerRecord<>(name, partition, "any".getBytes(UTF_8), value), (metadata, failure) -> {
            if (failure == null) {
                sent.complete(metadata);
            } else {
                sent.completeExceptionally(failure);
            }
        });
        return sent;
    }

    /** As retention does. */
    void expire(int partition, long before) {
        Waiting.result(kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(before)))
                .all());
    }

    /** As Flink does, which joins no group. */
    void commit(String group, Map<Integer, Long> offsets) {
        try (KafkaConsumer<byte[], byte[]> consumer = kafka.consumer(Map.of(), Map.of("group.id", group))) {
            offsets.forEach((partition, offset) ->
                    consumer.commitSync(Map.of(new TopicPartition(name, partition), new OffsetAndMetadata(offset))));
        }
    }

    void addPartition() {
        Waiting.result(kafka.admin()
                .createPartitions(Map.of(name, NewPartitions.increaseTo(PARTITIONS + 1)))
                .all());
    }

    /**
     * Inserts the records into Snowflake until it is closed, and commits after each batch.
     *
     * @param insert has {@code %s} for the rows, each a partition, an offset and a value
     */
    AutoCloseable consume(String group, String insert) {
        AtomicBoolean stopped = new AtomicBoolean();
        CompletableFuture<Void> consuming = CompletableFuture.runAsync(
                () -> {
                    try (KafkaConsumer<byte[], byte[]> consumer =
                                    kafka.consumer(Map.of("auto.offset.reset", "earliest"), Map.of("group.id", group));
                            Snowflake snowflake = new Snowflake(it.environment, "sql")) {
                        consumer.subscribe(List.of(name));
                        while (!stopped.get()) {
                            List<String> rows = new ArrayList<>();
                            consumer.poll(Duration.ofMillis(100))
                                    .forEach(record -> rows.add("(%s, %s, '%s')"
                                            .formatted(
                                                    record.partition(),
                                                    record.offset(),
                                                    new String(record.value(), UTF_8))));
                            if (!rows.isEmpty()) {
                                snowflake.execute(it.expand(insert).formatted(String.join(", ", rows)));
                                consumer.commitSync();
                                Waiting.until(Duration.ofMillis(300), stopped::get);
                            }
                        }
                    }
                },
                Waiting.daemon("old consumer"));
        return it.closeLater(() -> {
            stopped.set(true);
            consuming.join();
        });
    }
}
