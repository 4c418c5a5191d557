package dev.thaw.relay.order;

import dev.thaw.core.table.UnfitException;
import dev.thaw.protocol.kafka.TopicView;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Catches the write that {@link TimeMerge} cannot put in its place, since a later write of its key has been taken from another partition
 * already. It remembers where the latest keys were written. What came before this run, it reads from the topic itself when a record is old
 * enough to need that, so a restart and a handover forget nothing.
 */
public final class KeyOrder {
    public static final int KEYS_REMEMBERED = 100_000;

    private final TopicView topic;
    private final Function<ConsumerRecord<byte[], byte[]>, Optional<String>> keyOf;
    private final Map<String, Place> latest = new LinkedHashMap<>(16, 0.75f, true);

    /** In each partition, where this began to remember, and from where on it has read what came before that. */
    private Map<Integer, Long> began;

    private Map<Integer, Long> recalledFrom;
    private long recalledSince = Long.MAX_VALUE;
    private int partitions;

    private record Place(int partition, long offset, long timestamp) {}

    /** A record that may be older than a write of its key that has been applied. */
    public static final class Overtaken extends UnfitException {
        private Overtaken(String reason) {
            super(reason);
        }
    }

    public KeyOrder(
            TopicView topic,
            Map<Integer, Long> from,
            Function<ConsumerRecord<byte[], byte[]>, Optional<String>> keyOf) {
        this.topic = topic;
        this.keyOf = keyOf;
        this.began = from;
        this.recalledFrom = new HashMap<>(from);
    }

    /** Call it before the records of a batch are admitted, with the offsets from which the batch was read. */
    public void prepare(List<ConsumerRecord<byte[], byte[]>> batch, Map<Integer, Long> from, int partitionsNow) {
        if (partitions == 1) {
            // Nothing was remembered, since one partition has one order.
            began = from;
            recalledFrom = new HashMap<>(from);
        }
        partitions = partitionsNow;
        long oldest = batch.stream()
                .mapToLong(ConsumerRecord::timestamp)
                .filter(time -> time >= 0)
                .min()
                .orElse(Long.MAX_VALUE);
        if (partitions > 1 && oldest < recalledSince) {
            recall(oldest);
        }
    }

    private void recall(long since) {
        Map<Integer, Long> from = new HashMap<>(topic.offsetsAt(since));
        from.entrySet().removeIf(first -> first.getValue() >= recalledFrom.getOrDefault(first.getKey(), 0L));
        from.replaceAll((partition, first) ->
                Math.max(first, began.getOrDefault(partition, 0L) - KEYS_REMEMBERED / from.size()));
        if (!from.isEmpty()) {
            topic.read(from, recalledFrom, record -> {
                keyOf.apply(record).ifPresent(key -> remember(key, record));
                return true;
            });
        }
        from.forEach((partition, first) -> recalledFrom.merge(partition, first, Math::min));
        recalledSince = since;
    }

    /** @throws Overtaken unless the record is known to come after the last write of each of its keys */
    public void admit(ConsumerRecord<byte[], byte[]> record, List<String> keys) {
        if (partitions == 1) {
            return;
        }
        for (String key : keys) {
            Place last = latest.get(key);
            if (last != null && last.partition != record.partition() && last.timestamp >= record.timestamp()) {
                throw new Overtaken(
                        "its key has a write in another partition, " + topic.name() + "-" + last.partition + "@"
                                + last.offset
                                + ", whose timestamp is "
                                + (last.timestamp == record.timestamp() ? "the same" : "later")
                                + ". If this record is the right one, have its producer send it again. Give a row's records one Kafka key");
            }
        }
        keys.forEach(key -> remember(key, record));
    }

    private void remember(String key, ConsumerRecord<byte[], byte[]> record) {
        latest.merge(
                key,
                new Place(record.partition(), record.offset(), record.timestamp()),
                (known, next) -> next.timestamp >= known.timestamp ? next : known);
        if (latest.size() > KEYS_REMEMBERED) {
            latest.remove(latest.keySet().iterator().next());
        }
    }
}
