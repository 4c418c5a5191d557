package dev.thaw.protocol.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.Stopwatch;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The latest value of each key in a topic with one partition. It searches from the end, only as far as it must, and holds no
 * connection in between. Safe for several threads.
 */
public final class CompactedTopic {
    private static final int FIRST_LOOK = 200;

    /** Reading on is cheaper than searching again for each key, up to so many records for each. */
    private static final int READ_ON_PER_KEY = 50;

    private static final Duration AFTER_TIMEOUT = Duration.ofMillis(500);

    private final Broker kafka;
    private final String topic;
    private final Map<String, Value> latest = new HashMap<>();
    private final Stopwatch sinceRefresh;
    private final Stopwatch sinceTimeout;
    private long readFrom;
    private long readTo;

    /** It is parsed when it is first asked for. */
    private static final class Value {
        private final byte[] bytes;
        private @Nullable Object parsed;

        Value(byte[] bytes) {
            this.bytes = bytes;
        }

        <T> T as(Class<T> type) {
            parsed = type.isInstance(parsed) ? parsed : VersionedJson.read(bytes, type);
            return type.cast(parsed);
        }
    }

    public CompactedTopic(Broker kafka, String topic, Clock clock) {
        this.sinceRefresh = new Stopwatch(clock);
        this.sinceTimeout = new Stopwatch(clock);
        this.kafka = kafka;
        this.topic = topic;
    }

    /** A value that was the latest at most {@code maxAge} ago, not counting what an open transaction holds back. */
    public synchronized <T> Optional<T> get(String key, Class<T> type, Duration maxAge) {
        if (sinceRefresh.hasRun(maxAge)) {
            advance(IsolationLevel.READ_COMMITTED);
        }
        return find(key, type);
    }

    /** Waits for open transactions to end, as a role must before it resumes from its own progress. */
    public synchronized <T> Optional<T> getSettled(String key, Class<T> type) {
        advance(IsolationLevel.READ_UNCOMMITTED);
        return find(key, type);
    }

    private void advance(IsolationLevel isolation) {
        // Threads that have queued for this topic would otherwise each wait out a timeout of their own.
        if (!sinceTimeout.hasRun(AFTER_TIMEOUT)) {
            throw new TimeoutException("No answer a moment ago for " + topic);
        }
        try {
            long end = kafka.ends(topic, 1, isolation).get(0);
            long from = startOfRead(end);
            take(from, end, read(from, end));
        } catch (TimeoutException e) {
            sinceTimeout.restart();
            throw e;
        }
    }

    private synchronized long startOfRead(long end) {
        return end - readTo > FIRST_LOOK + (long) READ_ON_PER_KEY * latest.size() ? end - FIRST_LOOK : readTo;
    }

    /** A range that another thread has passed meanwhile changes nothing. */
    private synchronized void take(long from, long end, Map<String, Value> values) {
        if (from > readTo) {
            latest.clear();
            readFrom = from;
        }
        if (end > readTo) {
            latest.putAll(values);
            readTo = end;
        }
        sinceRefresh.restart();
    }

    private <T> Optional<T> find(String key, Class<T> type) {
        while (!latest.containsKey(key) && readFrom > 0) {
            long from = Math.max(0, readFrom - 8 * (readTo - readFrom));
            read(from, readFrom).forEach(latest::putIfAbsent);
            readFrom = from;
        }
        return Optional.ofNullable(latest.get(key)).map(value -> value.as(type));
    }

    private Map<String, Value> read(long from, long to) {
        Map<String, Value> values = new HashMap<>();
        try (TopicReader reader = kafka.onDemandReader()) {
            reader.read(topic, from, to, record -> put(record, values));
        }
        return values;
    }

    private static void put(ConsumerRecord<byte[], byte[]> record, Map<String, Value> values) {
        values.put(new String(record.key(), UTF_8), new Value(record.value()));
    }

    /** Reads many topics up to these ends, all at once. One that has not been read before is read whole. */
    public static void advanceAll(Broker kafka, Map<CompactedTopic, Long> ends) {
        Map<TopicPartition, Long> from = new HashMap<>();
        Map<TopicPartition, Long> left = new HashMap<>();
        ends.forEach((one, end) -> {
            long start = one.readTo();
            from.put(one.partition(), start);
            if (start < end) {
                left.put(one.partition(), end);
            }
        });
        Map<String, Map<String, Value>> values = new HashMap<>();
        try (TopicReader reader = kafka.onDemandReader()) {
            reader.assign(left.keySet().stream().collect(toMap(partition -> partition, from::get)));
            if (!left.isEmpty()) {
                reader.drive(() -> poll(reader, left, values), behind -> left.isEmpty());
            }
        }
        ends.forEach((one, end) ->
                one.take(requireNonNull(from.get(one.partition())), end, values.getOrDefault(one.topic, Map.of())));
    }

    /** Returns how many offsets are left to read. */
    private static long poll(
            TopicReader reader, Map<TopicPartition, Long> left, Map<String, Map<String, Value>> values) {
        for (ConsumerRecord<byte[], byte[]> record : reader.poll(Duration.ofMillis(10))) {
            if (record.offset() < left.getOrDefault(new TopicPartition(record.topic(), 0), 0L)) {
                put(record, values.computeIfAbsent(record.topic(), topic -> new HashMap<>()));
            }
        }
        left.entrySet().removeIf(end -> reader.position(end.getKey()) >= end.getValue());
        return left.entrySet().stream()
                .mapToLong(end -> end.getValue() - reader.position(end.getKey()))
                .sum();
    }

    private synchronized long readTo() {
        return readTo;
    }

    public TopicPartition partition() {
        return new TopicPartition(topic, 0);
    }
}
