package dev.thaw.monitor;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.core.table.UnfitException;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Positions;
import dev.thaw.monitor.ParityTopology.LiveTopic;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.wire.ChangeDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** Counts one partition of every live log by event-time minute, and reports what is new up to twice a second. */
final class MinuteCounter extends ContextualProcessor<byte[], byte[], String, byte[]> {
    static final String STORE = "tallies";
    static final Duration REPORT = Duration.ofMillis(500);

    /** Stands for the minute of a record that is not counted, and whose position must still be proven. */
    private static final long UNCOUNTED = Minutes.END;

    private final Map<String, LiveTopic> topics;
    private final Map<String, ChangeDecoder> decoders = new HashMap<>();
    private final DelayedFlush flush;

    /** The unreported records of one topic and minute. */
    private record Count(long records, long oldestMillis, long end) {
        static Count read(byte[] bytes) {
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            VersionedJson.requireKnown(buffer.get(), "tally");
            return new Count(buffer.getLong(), buffer.getLong(), buffer.getLong());
        }

        byte[] write() {
            return ByteBuffer.allocate(25)
                    .put((byte) VersionedJson.FORMAT)
                    .putLong(records)
                    .putLong(oldestMillis)
                    .putLong(end)
                    .array();
        }

        Count plus(Count other) {
            return new Count(
                    records + other.records, Math.min(oldestMillis, other.oldestMillis), Math.max(end, other.end));
        }
    }

    MinuteCounter(List<LiveTopic> topics) {
        this.topics = topics.stream().collect(Collectors.toMap(LiveTopic::name, topic -> topic));
        this.flush = new DelayedFlush(period(topics.size()), this::report);
    }

    /** Each report rewrites a ledger, so with many topics they come less often. */
    static Duration period(int topics) {
        return REPORT.multipliedBy(Math.min(20, 1 + topics / 20));
    }

    @Override
    public void init(ProcessorContext<String, byte[]> context) {
        super.init(context);
        // The store may have counts that the last instance did not report.
        flush.request(context);
    }

    @Override
    public void close() {
        flush.cancel();
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        if (Markers.revision(record.headers()).isPresent()) {
            return;
        }
        RecordMetadata source = context().recordMetadata().orElseThrow();
        LiveTopic topic = requireNonNull(topics.get(source.topic()));
        // A forwarded record was counted in dual.
        long minute = Markers.isForwarded(record.headers()) ? UNCOUNTED : minute(topic, record);
        Count count = new Count(
                1,
                Math.min(record.timestamp(), context().currentSystemTimeMs()),
                topic.firstPosition() + source.offset() + 1);
        String key = topic.name() + " " + minute;
        byte[] old = store().get(key);
        store().put(key, (old == null ? count : count.plus(Count.read(old))).write());
        flush.request(context());
    }

    /** A record that cannot be decoded, now or ever, is the sinks' to report. It must not stop the other tables. */
    private long minute(LiveTopic topic, Record<byte[], byte[]> record) {
        try {
            Change change = decoders.computeIfAbsent(
                            topic.name(), name -> topic.decoder().get())
                    .decode(record.value(), record.headers());
            Row row = change.after();
            return row == null
                    ? topic.table().minuteOf(requireNonNull(change.before()), null)
                    : topic.table().minuteOf(row);
        } catch (UnfitException | ThawException e) {
            return UNCOUNTED;
        }
    }

    private void report(long now) {
        Map<String, Map<Long, Count>> byTopic = new HashMap<>();
        List<KeyValue<String, byte[]>> entries = new ArrayList<>();
        try (KeyValueIterator<String, byte[]> all = store().all()) {
            all.forEachRemaining(entries::add);
        }
        for (KeyValue<String, byte[]> entry : entries) {
            String[] key = entry.key.split(" ", -1);
            byTopic.computeIfAbsent(key[0], topic -> new HashMap<>())
                    .put(Long.parseLong(key[1]), Count.read(entry.value));
            store().delete(entry.key);
        }
        byTopic.keySet().retainAll(topics.keySet());
        byTopic.forEach((topic, counts) -> {
            Table table = requireNonNull(topics.get(topic)).table();
            Count all = counts.values().stream().reduce(Count::plus).orElseThrow();
            counts.remove(UNCOUNTED);
            ParityEvent tally = new ParityEvent.Tally(
                    Positions.start(table.partitions()).with(context().taskId().partition(), all.end),
                    Instant.ofEpochMilli(all.oldestMillis),
                    counts.entrySet().stream()
                            .collect(Collectors.toMap(Map.Entry::getKey, count -> count.getValue().records)));
            context().forward(new Record<>(table.target().toString(), VersionedJson.write(tally), now));
        });
    }

    private KeyValueStore<String, byte[]> store() {
        return context().getStateStore(STORE);
    }
}
