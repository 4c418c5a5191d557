package dev.thaw.protocol.kafka;

import static java.util.stream.Collectors.toMap;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** What the relay asks about a topic of the user's. Offsets are by partition. {@link SourceTopic} is the real one. */
public interface TopicView {
    String name();

    /** It changes when the topic is created again. */
    String id();

    Map<Integer, Long> beginnings();

    /** As far as a committed reader can get now. */
    Map<Integer, Long> ends();

    /** The first record whose timestamp is at least this, in each partition that has one. */
    Map<Integer, Long> offsetsAt(long timestamp);

    /** What a consumer group has committed for it. */
    Map<Integer, Long> committed(String group);

    /** Whether a member of the group has one of its partitions, or may be about to get one. */
    boolean isReadBy(String group);

    /** False for a group that has only been committed to, by consumers that choose their own partitions. */
    boolean hasHadMembers(String group);

    /** The groups of Kafka Connect's sinks that the user may see, whatever they read. */
    List<String> sinkGroups();

    /** For reading a known range. */
    TopicReader reader();

    default Map<TopicPartition, Long> at(Map<Integer, Long> offsets) {
        return offsets.entrySet().stream()
                .collect(toMap(offset -> new TopicPartition(name(), offset.getKey()), Map.Entry::getValue));
    }

    /**
     * Visits what Kafka still has between two sets of offsets, in the partitions that are in both.
     *
     * @param goOn says whether the rest of the record's partition is wanted
     */
    default void read(Map<Integer, Long> from, Map<Integer, Long> to, Predicate<ConsumerRecord<byte[], byte[]>> goOn) {
        Map<Integer, Long> left = new HashMap<>(from);
        beginnings().forEach((partition, first) -> left.computeIfPresent(partition, (key, at) -> Math.max(at, first)));
        Map<Integer, Long> ends = new HashMap<>(ends());
        ends.replaceAll((partition, end) -> Math.min(end, to.getOrDefault(partition, 0L)));
        left.entrySet().removeIf(at -> at.getValue() >= ends.getOrDefault(at.getKey(), 0L));
        if (left.isEmpty()) {
            return;
        }
        try (TopicReader reader = reader()) {
            reader.assign(at(left));
            reader.drive(() -> poll(reader, left, ends, goOn), Map::isEmpty);
        }
    }

    /** Returns the positions in the partitions that are not done. */
    private Map<Integer, Long> poll(
            TopicReader reader,
            Map<Integer, Long> left,
            Map<Integer, Long> ends,
            Predicate<ConsumerRecord<byte[], byte[]>> goOn) {
        var polled = reader.poll(TopicReader.POLL);
        for (TopicPartition partition : at(left).keySet()) {
            long end = ends.getOrDefault(partition.partition(), 0L);
            long position = reader.position(partition);
            if (polled.records(partition).stream().allMatch(record -> record.offset() < end && goOn.test(record))
                    && position < end) {
                left.put(partition.partition(), position);
            } else {
                left.remove(partition.partition());
                reader.stop(partition, position);
            }
        }
        return Map.copyOf(left);
    }
}
