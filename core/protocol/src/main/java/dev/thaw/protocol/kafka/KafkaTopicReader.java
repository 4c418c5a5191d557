package dev.thaw.protocol.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.thaw.core.ThawException;
import dev.thaw.liveness.Liveness;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Borrows its consumer when it first has to ask Kafka. */
final class KafkaTopicReader implements TopicReader {

    private final ConsumerPool pool;
    private final Duration patience;
    private final Map<TopicPartition, ConsumerRecord<byte[], byte[]>> lastRead = new HashMap<>();
    private final Stopwatch sinceTimeout;

    private Map<TopicPartition, Long> assigned = Map.of();
    private @Nullable KafkaConsumer<byte[], byte[]> borrowed;
    private boolean closed;

    /** A consumer whose poll has failed may still hold the failed fetch. */
    private boolean reusable = true;

    KafkaTopicReader(ConsumerPool pool, Clock clock, Duration patience) {
        this.pool = pool;
        this.patience = patience;
        this.sinceTimeout = new Stopwatch(clock);
    }

    @Override
    public Duration longestStall() {
        return Collections.max(List.of(STALL, patience));
    }

    private KafkaConsumer<byte[], byte[]> consumer() {
        if (closed) {
            throw new IllegalStateException("The reader is closed.");
        } else if (borrowed == null) {
            borrowed = pool.take(assigned.keySet());
            assign(assigned);
        }
        return requireNonNull(borrowed);
    }

    @Override
    public Set<TopicPartition> assignment() {
        return assigned.keySet();
    }

    @Override
    public void assign(Map<TopicPartition, Long> offsets) {
        assigned = Map.copyOf(offsets);
        if (borrowed != null) {
            borrowed.assign(offsets.keySet());
            borrowed.resume(offsets.keySet());
            offsets.forEach(borrowed::seek);
        }
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        Liveness.progressed();
        if (assigned.isEmpty()) {
            Waiting.sleep(timeout);
            return ConsumerRecords.empty();
        }
        try {
            reusable = false;
            ConsumerRecords<byte[], byte[]> polled = consumer().poll(timeout);
            reusable = true;
            for (TopicPartition partition : polled.partitions()) {
                List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
                lastRead.put(partition, records.get(records.size() - 1));
            }
            return polled;
        } catch (OffsetOutOfRangeException e) {
            throw gap(e.offsetOutOfRangePartitions().entrySet().iterator().next());
        }
    }

    @Override
    public List<LastRecord> takeLastRecords() {
        List<LastRecord> lastRecords =
                lastRead.values().stream().map(LastRecord::of).toList();
        lastRead.clear();
        return lastRecords;
    }

    @Override
    public void requireIntact(List<LastRecord> lastRecords) {
        var beginnings = consumer()
                .beginningOffsets(
                        lastRecords.stream().map(LastRecord::topicPartition).toList());
        List<LastRecord> unchecked = new ArrayList<>(lastRecords);
        unchecked.removeIf(last -> last.offset() < requireNonNull(beginnings.get(last.topicPartition())));
        assign(unchecked.stream().collect(toMap(LastRecord::topicPartition, LastRecord::offset)));
        drive(() -> check(unchecked), left -> left == 0);
    }

    /** Polls once, removes the records that are found again, and returns how many are left. */
    private int check(List<LastRecord> unchecked) {
        ConsumerRecords<byte[], byte[]> polled = poll(POLL);
        for (LastRecord last : List.copyOf(unchecked)) {
            TopicPartition partition = last.topicPartition();
            if (position(partition) > last.offset()) {
                List<ConsumerRecord<byte[], byte[]>> found = polled.records(partition);
                if (found.isEmpty() || !LastRecord.of(found.get(0)).equals(last)) {
                    throw lostTail(partition, last.offset());
                }
                unchecked.remove(last);
                consumer().pause(List.of(partition));
            }
        }
        return unchecked.size();
    }

    private static ThawException lostTail(TopicPartition partition, long offset) {
        return stopped("Kafka has lost records of " + partition + " that were read before, up to offset " + offset
                + ": the topic was cut short or created again");
    }

    private static ThawException stopped(String cause) {
        return ThawException.refused(cause + ". Thaw does not skip records. See docs/failures.md for the way on.");
    }

    private ThawException gap(Map.Entry<TopicPartition, Long> wanted) {
        long start = beginning(wanted.getKey());
        return start > wanted.getValue()
                ? stopped("Kafka no longer has offsets " + wanted.getValue() + " to " + (start - 1) + " of "
                        + wanted.getKey() + ": retention has passed them")
                : lostTail(wanted.getKey(), wanted.getValue());
    }

    @Override
    public long position(TopicPartition partition) {
        return consumer().position(partition);
    }

    @Override
    public long beginning(TopicPartition partition) {
        return requireNonNull(consumer().beginningOffsets(List.of(partition)).get(partition));
    }

    @Override
    public long end(String topic) {
        if (!sinceTimeout.hasRun(Duration.ofMillis(500))) {
            throw new TimeoutException("No answer a moment ago for " + topic);
        }
        TopicPartition partition = new TopicPartition(topic, 0);
        try {
            return requireNonNull(consumer().endOffsets(List.of(partition)).get(partition));
        } catch (TimeoutException e) {
            // Threads that have queued for this reader would otherwise each wait out a timeout of their own.
            sinceTimeout.restart();
            throw e;
        }
    }

    @Override
    public void stop(TopicPartition partition, long offset) {
        consumer().seek(partition, offset);
        consumer().pause(List.of(partition));
    }

    @Override
    public int stopped() {
        return borrowed == null ? 0 : borrowed.paused().size();
    }

    @Override
    public void close() {
        if (borrowed != null && reusable) {
            pool.giveBack(borrowed);
        } else if (borrowed != null) {
            ConsumerPool.discard(borrowed);
        }
        borrowed = null;
        closed = true;
    }
}
