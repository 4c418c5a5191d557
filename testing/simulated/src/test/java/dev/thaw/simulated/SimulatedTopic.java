package dev.thaw.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.TopicView;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** A user's topic and its groups. */
public final class SimulatedTopic implements TopicView {
    public final Map<String, Map<Integer, Long>> commits = new TreeMap<>();
    public final Set<String> reading = new HashSet<>();
    public final Set<String> everJoined = new HashSet<>();

    /** What each record is said to take, or 0 for its true size. */
    public int recordBytes;

    private final SimulatedKafka kafka;
    private final String name;
    private final Map<Integer, TopicPartition> partitions = new TreeMap<>();
    private final IntSupplier recordsPerPoll;

    public SimulatedTopic() {
        this(new SimulatedKafka(new World(0, null)), "events", () -> 100);
    }

    /** A poll gets a few records of some partitions, as a consumer's may. */
    public SimulatedTopic(long seed) {
        this(new SimulatedKafka(new World(0, null)), "events", few(new Random(seed)));
    }

    SimulatedTopic(SimulatedKafka kafka, String name, IntSupplier recordsPerPoll) {
        this.kafka = kafka;
        this.name = name;
        this.recordsPerPoll = recordsPerPoll;
    }

    private static IntSupplier few(Random random) {
        return () -> random.nextInt(3) * random.nextInt(5);
    }

    /** A partition is added by its first record. The JSON may have single quotes. */
    public ConsumerRecord<byte[], byte[]> send(int partition, long timestamp, String key, String json) {
        partitions.put(partition, new TopicPartition(name(), partition));
        byte[] value = json == null ? null : json.replace('\'', '"').getBytes(UTF_8);
        return kafka.send(
                new ProducerRecord<>(name(), partition, timestamp, key.getBytes(UTF_8), value),
                Math.max(recordBytes, SimulatedKafka.size(value)));
    }

    public long fetched() {
        return kafka.fetched();
    }

    @Override
    public String name() {
        return name;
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
        partitions.forEach((number, partition) -> ends.put(number, kafka.stableEnd(partition)));
        return ends;
    }

    @Override
    public Map<Integer, Long> offsetsAt(long timestamp) {
        Map<Integer, Long> offsets = new TreeMap<>();
        partitions.forEach((number, partition) -> kafka.records(partition).stream()
                .filter(record -> record.timestamp() >= timestamp)
                .findFirst()
                .ifPresent(record -> offsets.put(number, record.offset())));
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
        return kafka.reader(recordsPerPoll);
    }
}
