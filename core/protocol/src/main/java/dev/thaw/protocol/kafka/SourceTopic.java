package dev.thaw.protocol.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.thaw.core.ThawException;
import dev.thaw.model.Waiting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** A topic of the user's. Thaw only ever reads it. Each call asks Kafka. */
public record SourceTopic(KafkaClients kafka, String name) implements TopicView {
    /** @throws ThawException if there is no such topic */
    public TopicDescription describe() {
        try {
            return requireNonNull(
                    Waiting.result(kafka.admin().describeTopics(List.of(name)).allTopicNames())
                            .get(name));
        } catch (UnknownTopicOrPartitionException e) {
            throw ThawException.misconfigured("Kafka has no topic " + name + ". Check `topic.name`.");
        }
    }

    @Override
    public String id() {
        return describe().topicId().toString();
    }

    @Override
    public Map<Integer, Long> beginnings() {
        return offsets(OffsetSpec.earliest());
    }

    @Override
    public Map<Integer, Long> ends() {
        return offsets(OffsetSpec.latest());
    }

    @Override
    public Map<Integer, Long> offsetsAt(long timestamp) {
        Map<Integer, Long> offsets = offsets(OffsetSpec.forTimestamp(timestamp));
        offsets.values().removeIf(offset -> offset < 0);
        return offsets;
    }

    private Map<Integer, Long> offsets(OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> wanted = describe().partitions().stream()
                .collect(toMap(partition -> new TopicPartition(name, partition.partition()), partition -> which));
        Map<Integer, Long> offsets = new TreeMap<>();
        Waiting.result(kafka.admin()
                        .listOffsets(wanted, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                        .all())
                .forEach((partition, found) -> offsets.put(partition.partition(), found.offset()));
        return offsets;
    }

    @Override
    public Map<Integer, Long> committed(String group) {
        Map<Integer, Long> offsets = new TreeMap<>();
        Waiting.result(kafka.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((partition, committed) -> {
                    if (partition.topic().equals(name) && committed != null) {
                        offsets.put(partition.partition(), committed.offset());
                    }
                });
        return offsets;
    }

    @Override
    public boolean isReadBy(String group) {
        return describe(group)
                .filter(found -> found.members().stream()
                        .anyMatch(member -> found.groupState() != GroupState.STABLE
                                || member.assignment().topicPartitions().stream()
                                        .anyMatch(partition -> partition.topic().equals(name))))
                .isPresent();
    }

    @Override
    public boolean hasHadMembers(String group) {
        return describe(group).filter(found -> !found.isSimpleConsumerGroup()).isPresent();
    }

    private Optional<ConsumerGroupDescription> describe(String group) {
        try {
            return Optional.ofNullable(Waiting.result(
                            kafka.admin().describeConsumerGroups(List.of(group)).all())
                    .get(group));
        } catch (GroupIdNotFoundException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<String> sinkGroups() {
        return Waiting.result(kafka.admin()
                        .listGroups(ListGroupsOptions.forConsumerGroups())
                        .all())
                .stream()
                .map(GroupListing::groupId)
                .filter(group -> group.startsWith("connect-"))
                .sorted()
                .toList();
    }

    @Override
    public TopicReader reader() {
        return kafka.onDemandReader();
    }
}
