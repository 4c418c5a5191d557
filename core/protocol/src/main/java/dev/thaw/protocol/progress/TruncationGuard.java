package dev.thaw.protocol.progress;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.thaw.model.control.RoleName;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.kafka.TopicReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Stops a role for good once Kafka has lost records that the role had read. Not safe for several threads. */
public final class TruncationGuard {
    private final Broker kafka;
    private final ProgressStore store;
    private final ProgressStore.Entry<Saved> entry;
    private final Map<TopicPartition, LastRecord> latest = new HashMap<>();
    private final Map<String, Boolean> withoutId = new HashMap<>();

    record Saved(@JsonProperty("anchors") List<LastRecord> records) {}

    /** @throws ThawException if a record that the role last read is gone */
    public TruncationGuard(Broker kafka, ProgressStore store, RoleName role) {
        this.kafka = kafka;
        this.store = store;
        this.entry = new ProgressStore.Entry<>(role + ".anchors", Saved.class);
        List<LastRecord> saved = store.getSettled(entry).map(Saved::records).orElse(List.of());
        // The backlog is deleted when a migration ends.
        Set<String> topics = kafka.topicIds(
                        saved.stream().map(LastRecord::topic).distinct().toList())
                .keySet();
        saved.stream()
                .filter(last -> topics.contains(last.topic()))
                .forEach(last -> latest.put(last.topicPartition(), last));
        requireIntact(List.copyOf(latest.values()));
    }

    /** Moves on to these records. Call it before anything is done with them, and commit the result with the role's progress. */
    public ProducerRecord<byte[], byte[]> advance(List<LastRecord> read) {
        requireIntact(read.stream()
                .flatMap(last -> Stream.ofNullable(latest.get(last.topicPartition()))
                        .filter(old -> old.leaderEpoch() < last.leaderEpoch() || hasNoId(old.topic())))
                .toList());
        read.forEach(last ->
                latest.merge(last.topicPartition(), last, (old, next) -> next.offset() > old.offset() ? next : old));
        return store.record(entry, new Saved(List.copyOf(latest.values())));
    }

    /** Nothing else shows that such a topic was created again. */
    private boolean hasNoId(String topic) {
        return withoutId.computeIfAbsent(
                topic, name -> kafka.topicIds(List.of(name)).containsValue(Uuid.ZERO_UUID.toString()));
    }

    private void requireIntact(List<LastRecord> records) {
        if (!records.isEmpty()) {
            try (TopicReader reader = kafka.reader()) {
                reader.requireIntact(records);
            }
        }
    }
}
