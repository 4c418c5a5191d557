package dev.thaw.simulated;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.ThawException;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.kafka.TopicReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.TimestampType;

/** Topics and transactions in memory. A polling reader gets a few records at a time, and sometimes none. */
public final class SimulatedKafka implements Broker {
    private final World world;
    private final Map<String, Writer> writers = new HashMap<>();
    private final Map<TopicPartition, List<Slot>> logs = new HashMap<>();
    private final Map<TopicPartition, Long> beginnings = new HashMap<>();
    private final Map<String, SimulatedTopic> topics = new HashMap<>();

    private long fetched;

    /** An offset. It has no record if it was aborted, or marks the end of a transaction. */
    private static final class Slot {
        ConsumerRecord<byte[], byte[]> record;
        boolean open;
    }

    public SimulatedKafka(World world) {
        this.world = world;
    }

    private List<Slot> log(TopicPartition partition) {
        return logs.computeIfAbsent(partition, key -> new ArrayList<>());
    }

    public String text() {
        return logs.values().stream()
                .flatMap(List::stream)
                .map(slot -> slot.record)
                .filter(Objects::nonNull)
                .flatMap(record -> Stream.concat(
                        Stream.of(record.key(), record.value()),
                        Stream.of(record.headers().toArray()).map(Header::value)))
                .filter(Objects::nonNull)
                .map(bytes -> new String(bytes, ISO_8859_1))
                .collect(joining());
    }

    /** How many records all readers have been given. */
    public long fetched() {
        return fetched;
    }

    /** What was ever committed, in order, even if it has been deleted since. */
    public List<ConsumerRecord<byte[], byte[]>> records(TopicPartition partition) {
        return records(partition, 0, stableEnd(partition));
    }

    private List<ConsumerRecord<byte[], byte[]>> records(TopicPartition partition, long from, long to) {
        return log(partition).subList((int) from, (int) to).stream()
                .map(slot -> slot.record)
                .filter(Objects::nonNull)
                .toList();
    }

    long stableEnd(TopicPartition partition) {
        List<Slot> log = log(partition);
        int end = log.size();
        while (end > 0 && log.get(end - 1).open) {
            end--;
        }
        return end;
    }

    /** Appends a record that is said to have a value of this size, which spares a test the memory. */
    ConsumerRecord<byte[], byte[]> send(ProducerRecord<byte[], byte[]> sent, int valueBytes) {
        return append(sent, valueBytes).record;
    }

    static int size(byte[] bytes) {
        return bytes == null ? -1 : bytes.length;
    }

    private Slot append(ProducerRecord<byte[], byte[]> sent) {
        return append(sent, size(sent.value()));
    }

    private Slot append(ProducerRecord<byte[], byte[]> sent, int valueBytes) {
        List<Slot> log = log(new TopicPartition(sent.topic(), sent.partition()));
        Slot slot = new Slot();
        long time = sent.timestamp() == null ? world.millis() : sent.timestamp();
        slot.record = new ConsumerRecord<>(
                sent.topic(),
                sent.partition(),
                log.size(),
                time,
                TimestampType.CREATE_TIME,
                size(sent.key()),
                valueBytes,
                sent.key(),
                sent.value(),
                sent.headers(),
                Optional.empty());
        log.add(slot);
        return slot;
    }

    private static Future<RecordMetadata> acknowledge(Slot slot) {
        TopicPartition partition = new TopicPartition(slot.record.topic(), slot.record.partition());
        return CompletableFuture.completedFuture(new RecordMetadata(partition, slot.record.offset(), 0, 0, 0, 0));
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        return acknowledge(append(record));
    }

    @Override
    public List<Long> ends(String topic, int partitions, IsolationLevel isolation) {
        return IntStream.range(0, partitions)
                .mapToObj(partition -> stableEnd(new TopicPartition(topic, partition)))
                .toList();
    }

    @Override
    public Map<TopicPartition, Long> readableEnds(Collection<TopicPartition> partitions) {
        return partitions.stream().collect(toMap(partition -> partition, this::stableEnd));
    }

    @Override
    public Map<String, String> topicIds(Collection<String> topics) {
        return topics.stream().collect(toMap(topic -> topic, topic -> topic));
    }

    @Override
    public void createLike(String topic, String model) {
        throw new AssertionError("Every topic exists.");
    }

    @Override
    public SimulatedTopic topic(String name) {
        return topics.computeIfAbsent(name, key -> new SimulatedTopic(this, name, () -> world.random.nextInt(5)));
    }

    @Override
    public void deleteBefore(Map<TopicPartition, Long> offsets) {
        offsets.forEach((partition, offset) ->
                assertThat(offset).as("the cut in %s", partition).isBetween(0L, stableEnd(partition)));
        world.call(() -> offsets.forEach((partition, offset) -> beginnings.merge(partition, offset, Math::max)));
    }

    /** The first offset that has not been deleted. */
    public long beginning(TopicPartition partition) {
        return beginnings.getOrDefault(partition, 0L);
    }

    @Override
    public TopicReader reader() {
        return reader(() -> world.random.nextInt(5));
    }

    TopicReader reader(IntSupplier offsetsPerPoll) {
        return new Reader(offsetsPerPoll);
    }

    @Override
    public TopicReader onDemandReader() {
        return new Reader(() -> Integer.MAX_VALUE);
    }

    @Override
    public FencedWriter fence(String transactionalId) {
        Writer writer = new Writer();
        Optional.ofNullable(writers.put(transactionalId, writer)).ifPresent(earlier -> earlier.fenced = true);
        return writer;
    }

    /** No role yields within a transaction, so one is open only while its own role runs. */
    private final class Writer implements FencedWriter {
        private final List<Slot> open = new ArrayList<>();
        private boolean fenced;

        @Override
        public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
            Slot slot = append(record);
            slot.open = true;
            open.add(slot);
            return acknowledge(slot);
        }

        @Override
        public void commit() {
            try {
                if (fenced) {
                    throw ThawException.unavailable("Another instance has taken over.");
                }
                world.call(this::end);
            } finally {
                abort();
            }
        }

        @Override
        public void abort() {
            open.forEach(slot -> slot.record = null);
            end();
        }

        @Override
        public void close() {
            abort();
        }

        private void end() {
            open.forEach(slot -> slot.open = false);
            open.stream()
                    .map(slot -> slot.record)
                    .filter(Objects::nonNull)
                    .map(record -> new TopicPartition(record.topic(), record.partition()))
                    .distinct()
                    .forEach(partition -> log(partition).add(new Slot()));
            open.clear();
        }
    }

    /** This Kafka loses no record from the end of a topic, so there are none to check again. */
    private final class Reader implements TopicReader {
        private final IntSupplier offsetsPerPoll;
        private final Map<TopicPartition, Long> positions = new HashMap<>();
        private final Set<TopicPartition> stopped = new HashSet<>();

        Reader(IntSupplier offsetsPerPoll) {
            this.offsetsPerPoll = offsetsPerPoll;
        }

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
                if (from < beginning(partition) && !stopped.contains(partition)) {
                    throw ThawException.refused("Kafka no longer has offset " + from + " of " + partition + ".");
                }
                long to = stopped.contains(partition)
                        ? from
                        : Math.max(from, Math.min(stableEnd(partition), from + offsetsPerPoll.getAsInt()));
                List<ConsumerRecord<byte[], byte[]>> records = records(partition, from, to);
                fetched += records.size();
                if (!records.isEmpty()) {
                    polled.put(partition, records);
                }
                return to;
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
        public long beginning(TopicPartition partition) {
            return SimulatedKafka.this.beginning(partition);
        }

        @Override
        public long end(String topic) {
            return stableEnd(new TopicPartition(topic, 0));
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
        public List<LastRecord> takeLastRecords() {
            return List.of();
        }

        @Override
        public void requireIntact(List<LastRecord> records) {
            assertThat(records).isEmpty();
        }

        @Override
        public void close() {
            positions.clear();
        }
    }
}
