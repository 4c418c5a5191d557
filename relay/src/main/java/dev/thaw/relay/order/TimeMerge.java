package dev.thaw.relay.order;

import static java.util.Objects.requireNonNull;

import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.progress.RelayProgress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads a topic's partitions as one stream: each in its own order, and among them by timestamp. A record is given out only once all
 * that the other partitions had at the same {@link #look} has been fetched, so the order does not depend on which fetch came first.
 */
public final class TimeMerge {
    private static final int MAX_RECORDS = 10_000;
    private static final long FETCH_AHEAD_BYTES = 64 << 20;
    private static final int BYTES_AROUND_A_RECORD = 200;

    private final TopicView topic;
    private final TopicReader reader;
    private final Map<Integer, Partition> partitions = new TreeMap<>();
    private Map<Integer, Long> ends = Map.of();

    private final class Partition {
        final TopicPartition id;
        final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
        long position;
        long end;
        long bytes;
        boolean paused;

        Partition(int number, long position) {
            this.id = new TopicPartition(topic.name(), number);
            this.position = position;
        }

        boolean isAwaited() {
            return fetched.isEmpty() && position < end;
        }

        boolean isReady() {
            return !fetched.isEmpty() && next() < end;
        }

        long next() {
            return fetched.isEmpty() ? position : fetched.getFirst().offset();
        }

        long timestamp() {
            return fetched.getFirst().timestamp();
        }
    }

    public TimeMerge(TopicView topic, TopicReader reader, Map<Integer, Long> from) {
        this.topic = topic;
        this.reader = reader;
        from.forEach((number, offset) -> partitions.put(number, new Partition(number, offset)));
        assign();
    }

    /** Asks where the partitions end. One that is new is read from its start. */
    public void look() {
        ends = topic.ends();
        int known = partitions.size();
        ends.forEach((number, end) -> partitions.computeIfAbsent(number, key -> new Partition(number, 0)).end = end);
        if (partitions.size() > known) {
            assign();
        }
    }

    /** The next records, or none if they take longer than a poll. */
    public List<ConsumerRecord<byte[], byte[]>> poll() {
        if (partitions.values().stream().noneMatch(one -> one.isAwaited() || one.isReady())) {
            if (partitions.values().stream().allMatch(one -> one.fetched.isEmpty()) && !fetch()) {
                return List.of();
            }
            look();
        }
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        long bytes = 0;
        while (records.size() < MAX_RECORDS && bytes < FETCH_AHEAD_BYTES) {
            if (partitions.values().stream().anyMatch(Partition::isAwaited)) {
                if (!fetch() && partitions.values().stream().anyMatch(Partition::isAwaited)) {
                    break;
                }
            } else if (partitions.values().stream().anyMatch(Partition::isReady)) {
                bytes += merge(records);
            } else {
                break;
            }
        }
        return records;
    }

    /** Takes the oldest records until a partition has to be fetched again, and returns their size. */
    private long merge(List<ConsumerRecord<byte[], byte[]>> into) {
        PriorityQueue<Partition> oldest = new PriorityQueue<>(Comparator.comparingLong(Partition::timestamp));
        partitions.values().stream().filter(Partition::isReady).forEach(oldest::add);
        long bytes = 0;
        while (into.size() < MAX_RECORDS && !oldest.isEmpty()) {
            Partition partition = oldest.remove();
            ConsumerRecord<byte[], byte[]> record = partition.fetched.removeFirst();
            into.add(record);
            partition.bytes -= size(record);
            bytes += size(record);
            if (partition.isAwaited()) {
                break;
            } else if (partition.isReady()) {
                oldest.add(partition);
            }
        }
        return bytes;
    }

    /** Returns whether it got any record. A partition that is far ahead of the others is paused until it has been used up. */
    private boolean fetch() {
        if (partitions.values().stream().anyMatch(one -> one.paused && one.fetched.isEmpty())) {
            partitions.values().forEach(one -> one.paused &= !one.fetched.isEmpty());
            assign();
        }
        ConsumerRecords<byte[], byte[]> polled = reader.poll(TopicReader.POLL);
        for (Partition partition : partitions.values()) {
            if (!partition.paused) {
                for (ConsumerRecord<byte[], byte[]> record : polled.records(partition.id)) {
                    partition.fetched.addLast(record);
                    partition.bytes += size(record);
                }
                partition.position = reader.position(partition.id);
                if (partition.bytes > FETCH_AHEAD_BYTES / partitions.size()) {
                    partition.paused = true;
                    reader.stop(partition.id, partition.position);
                }
            }
        }
        return !polled.isEmpty();
    }

    private void assign() {
        Map<TopicPartition, Long> positions = new HashMap<>();
        partitions.values().stream().filter(one -> !one.paused).forEach(one -> positions.put(one.id, one.position));
        reader.assign(positions);
    }

    private static long size(ConsumerRecord<byte[], byte[]> record) {
        return (long) BYTES_AROUND_A_RECORD + record.serializedKeySize() + record.serializedValueSize();
    }

    /** Makes the last records of a poll the first of the next. */
    public void giveBack(List<ConsumerRecord<byte[], byte[]>> records) {
        for (int i = records.size() - 1; i >= 0; i--) {
            Partition partition = requireNonNull(partitions.get(records.get(i).partition()));
            partition.fetched.addFirst(records.get(i));
            partition.bytes += size(records.get(i));
        }
    }

    /** The offset in each partition of the first record that has not been given out. */
    public Map<Integer, Long> next() {
        Map<Integer, Long> next = new TreeMap<>();
        partitions.forEach((number, partition) -> next.put(number, partition.next()));
        return next;
    }

    /** About how many records were left at the last look. */
    public long lag() {
        return RelayProgress.behind(next(), ends);
    }
}
