package dev.thaw.operations.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.thaw.model.Formats;
import dev.thaw.model.Hazard;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.KafkaClients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds the partitions that no reader gets through, since a transaction on them never ends. A broker can drop a transaction's marker
 * while the partition has no leader. Thaw aborts none, since the marker may have been a commit.
 */
public record HangingTransactions(KafkaClients kafka, String migration) {
    /** Returns at once unless a transaction is open. One that is open for all of {@code limit} counts as hanging. */
    public List<Hazard> find(Duration limit) {
        List<TopicPartition> partitions = partitions();
        var ends = Waiting.result(kafka.admin()
                .listOffsets(
                        partitions.stream().collect(toMap(partition -> partition, partition -> OffsetSpec.latest())))
                .all());
        Waiting.until(limit, () -> {
            kafka.readableEnds(partitions).forEach((partition, readable) -> {
                if (readable >= requireNonNull(ends.get(partition)).offset()) {
                    partitions.remove(partition);
                }
            });
            return partitions.isEmpty();
        });
        return partitions.stream()
                .map(partition -> new Hazard(
                        "A transaction on " + partition + " has been open for " + Formats.duration(limit)
                                + " or more, and Thaw reads nothing past it. End the producer that holds it. If there is none, Kafka has lost"
                                + " its marker: find it with this command, and end it with `kafka-transactions abort`.",
                        "kafka-transactions --bootstrap-server \"$KAFKA_BOOTSTRAP_SERVERS\" find-hanging --topic "
                                + partition.topic() + " --partition " + partition.partition()))
                .toList();
    }

    private List<TopicPartition> partitions() {
        List<String> topics = Waiting.result(kafka.admin().listTopics().names()).stream()
                .filter(topic -> topic.startsWith(migration + "."))
                .toList();
        List<TopicPartition> partitions = new ArrayList<>();
        Waiting.result(kafka.admin().describeTopics(topics).allTopicNames())
                .forEach((topic, description) -> description
                        .partitions()
                        .forEach(one -> partitions.add(new TopicPartition(topic, one.partition()))));
        return partitions;
    }
}
