package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.TopicReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** The key, value and headers of each record in a migration's topics, as text. */
final class EveryRecord {
    private EveryRecord() {}

    static List<String> of(Scenario it) {
        KafkaClients kafka = it.context().kafka();
        List<String> topics = Waiting.result(kafka.admin().listTopics().names()).stream()
                .filter(topic -> topic.startsWith(it.name))
                .toList();
        List<String> records = new ArrayList<>();
        for (TopicDescription topic : Waiting.result(
                        kafka.admin().describeTopics(topics).allTopicNames())
                .values()) {
            List<Long> ends = kafka.ends(topic.name(), topic.partitions().size(), IsolationLevel.READ_COMMITTED);
            try (TopicReader reader = kafka.onDemandReader()) {
                for (int i = 0; i < ends.size(); i++) {
                    TopicPartition partition = new TopicPartition(topic.name(), i);
                    reader.assign(Map.of(partition, reader.beginning(partition)));
                    while (reader.position(partition) < ends.get(i)) {
                        reader.poll(TopicReader.POLL)
                                .forEach(record -> records.add(text(record.key())
                                        + text(record.value())
                                        + Stream.of(record.headers().toArray())
                                                .map(header -> text(header.value()))
                                                .collect(joining())));
                    }
                }
            }
        }
        return records;
    }

    private static String text(byte[] bytes) {
        return bytes == null ? "" : new String(bytes, ISO_8859_1);
    }
}
