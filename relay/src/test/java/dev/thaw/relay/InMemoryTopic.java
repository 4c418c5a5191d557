package dev.thaw.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.TopicView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/** A user's topic and its groups. */
public final class InMemoryTopic implements TopicView {
    public final Map<String, Map<Integer, Long>> commits = new TreeMap<>();
    public final Set<String> reading = new HashSet<>();
    public final Set<String> everJoined = new HashSet<>();

    /** What each record is said to take, or 0 for its true size. */
    public int recordBytes;

    public long fetched;

    private final Map<Integer, List<ConsumerRecord<byte[], byte[]>>> partitions = new TreeMap<>();
    private final IntSupplier recordsPerPoll;

    public InMemoryTopic() {
        this.recordsPerPoll = () -> 100;
    }

    /** A poll gets a few records of some partitions, as a consumer's may. */
    public InMemoryTopic(long seed) {
        Random random = new Random(seed);
        this.recordsPerPoll = () -> random.nextInt(3) * random.nextInt(5);
    }

    /** A partition is added by its first record. The JSON may have single quotes. */
    public ConsumerRecord<byte[], byte[]> send(int partition, long timestamp, String key, String json) {
        List<ConsumerRecord<byte[], byte[]>> log = partitions.computeIfAbsent(partition, added -> new ArrayList<>());
        byte[] value = json == null ? null : json.replace('\'', '"').getBytes(UTF_8);
        log.add(new ConsumerRecord<>(
                name(),
                partition,
                log.size(),
                timestamp,
                TimestampType.CREATE_TIME,
                key.length(),
                Math.max(recordBytes, value == null ? -1 : value.length),
                key.getBytes(UTF_8),
                value,
                new RecordHeaders(),
                Optional.empty()));
        return log.get(log.size() - 1);
    }

    @Override
    public String name() {
        return "events";
    }

    @Override
    public String id() {
        return "id";
    }

    @Override
    public Map<Integer, Long> beginnings() {
        Map<Integer, Long> offsets = ends();
        offsets.replaceAll((partition, end) -> 0L);
        return offsets;
    }

    @Override
    public Map<Integer, Long> ends() {
        Map<Integer, Long> ends = new TreeMap<>();
        partitions.forEach((partition, log) -> ends.put(partition, (long) log.size()));
        return ends;
    }

    @Override
    public Map<Integer, Long> offsetsAt(long timestamp) {
        Map<Integer, Long> offsets = new TreeMap<>();
        partitions.forEach((partition, log) -> log.stream()
                .filter(record -> record.timestamp() >= timestamp)
                .findFirst()
                .ifPresent(record -> offsets.put(partition, record.offset())));
        return offsets;
    }

    @Override
    public Map<Integer, Long> committed(String group) {
        return new TreeMap<>(commits.getOrDefault(group, Map.of()));
    }

    @Override
    public boolean isReadBy(String group) {
        return reading.contains(group);
    }

    @Override
    public boolean hasHadMembers(String group) {
        return everJoined.contains(group);
    }

    @Override
    public List<String> sinkGroups() {
        return commits.keySet().stream()
                .filter(group -> group.startsWith("connect-"))
                .toList();
    }

    @Override
    public TopicReader reader() {
        return new Reader();
    }

    private final class Reader implements TopicReader {
        private final Map<TopicPartition, Long> positions = new HashMap<>();
        private final Set<TopicPartition> stopped = new HashSet<>();

        @Override
        public void assign(Map<TopicPartition, Long> offsets) {
            positions.clear();
            positions.putAll(offsets);
            stopped.clear();
        }

        @Override
        public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
            Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> polled = new HashMap<>();
            positions.replaceAll((partition, from) -> {
                List<ConsumerRecord<byte[], byte[]>> log = partitions.get(partition.partition());
                int to = (int)
                        Math.min(log.size(), from + (stopped.contains(partition) ? 0 : recordsPerPoll.getAsInt()));
                if (to > from) {
                    polled.put(partition, List.copyOf(log.subList(from.intValue(), to)));
                    fetched += to - from;
                }
                return (long) to;
            });
            return new ConsumerRecords<>(polled, Map.of());
        }

        @Override
        public Set<TopicPartition> assignment() {
            return positions.keySet();
        }

        @Override
        public long position(TopicPartition partition) {
            return positions.get(partition);
        }

        @Override
        public void stop(TopicPartition partition, long offset) {
            positions.put(partition, offset);
            stopped.add(partition);
        }

        @Override
        public int stopped() {
            return stopped.size();
        }

        @Override
        public long beginning(TopicPartition partition) {
            throw new AssertionError();
        }

        @Override
        public long end(String topic) {
            throw new AssertionError();
        }

        @Override
        public List<LastRecord> takeLastRecords() {
            throw new AssertionError();
        }

        @Override
        public void requireIntact(List<LastRecord> records) {
            throw new AssertionError();
        }

        @Override
        public void close() {
            positions.clear();
        }
    }
}
