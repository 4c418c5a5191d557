package dev.thaw.sandbox;

import static dev.thaw.sandbox.SharedSandbox.SANDBOX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.thaw.sandbox.Sandbox.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

class KafkaTest {
    @Test
    void keepsCommittedTransactionsThroughAKill() throws Exception {
        try (Admin admin = Admin.create(config(Map.of()))) {
            admin.createTopics(List.of(new NewTopic("trips", 1, (short) 1)))
                    .all()
                    .get();
        }
        try (var producer = new KafkaProducer<>(
                config(Map.of("transactional.id", "test")), new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("trips", "aborted")).get();
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("trips", "committed"));
            producer.commitTransaction();
        }

        SANDBOX.kill(Service.KAFKA);
        SANDBOX.restart(Service.KAFKA);

        var reading = Map.of("group.id", "test", "isolation.level", "read_committed", "auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(config(reading), new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of("trips"));
            List<String> values = new ArrayList<>();
            await().pollInSameThread().untilAsserted(() -> {
                consumer.poll(Duration.ofMillis(200)).forEach(record -> values.add(record.value()));
                assertThat(values).containsExactly("committed");
            });
        }
    }

    private static Map<String, Object> config(Map<String, String> more) {
        Map<String, Object> config = new HashMap<>(more);
        config.put("bootstrap.servers", SharedSandbox.variable("KAFKA_BOOTSTRAP_SERVERS"));
        return config;
    }
}
