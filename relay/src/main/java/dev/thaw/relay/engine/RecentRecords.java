package dev.thaw.relay.engine;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.wire.Framing;
import dev.thaw.protocol.wire.SchemaRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;

/**
 * What the last records of a topic have in common with those to come.
 *
 * @param schemas those of their values, if the topic's format is Avro
 * @param timestampType Kafka's name for what their timestamps mean
 */
public record RecentRecords(List<Schema> schemas, String timestampType, boolean hasKeyInSeveralPartitions) {
    private static final int PER_PARTITION = 1_000;

    /** @param keyOf the key of the row that a record writes, if the table has one */
    public static RecentRecords of(
            TopicView topic,
            TopicConfig.Format format,
            SchemaRegistry registry,
            Function<ConsumerRecord<byte[], byte[]>, Optional<?>> keyOf) {
        Map<Integer, Long> ends = topic.ends();
        Map<Integer, Long> from = new HashMap<>(ends);
        from.replaceAll((partition, end) -> end - PER_PARTITION);
        Set<Object> ids = new LinkedHashSet<>();
        Set<TimestampType> timestamps = new LinkedHashSet<>();
        Map<Object, Set<Integer>> partitions = new HashMap<>();
        topic.read(from, ends, record -> {
            keyOf.apply(record)
                    .ifPresent(key -> partitions
                            .computeIfAbsent(key, added -> new HashSet<>())
                            .add(record.partition()));
            timestamps.add(record.timestampType());
            if (format == TopicConfig.Format.AVRO && record.value() != null) {
                Framing.of(record.value(), record.headers()).ifPresent(framing -> ids.add(framing.schemaId()));
            }
            return true;
        });
        return new RecentRecords(
                ids.stream().flatMap(id -> schema(registry, id).stream()).toList(),
                (timestamps.contains(TimestampType.LOG_APPEND_TIME)
                                ? TimestampType.LOG_APPEND_TIME
                                : TimestampType.CREATE_TIME)
                        .name,
                partitions.values().stream().anyMatch(ofKey -> ofKey.size() > 1));
    }

    private static Optional<Schema> schema(SchemaRegistry registry, Object id) {
        try {
            return registry.resolve(id).map(SchemaRegistry.AvroSchema::schema);
        } catch (UnfitException e) {
            // Its record was a dead letter.
            return Optional.empty();
        }
    }
}
