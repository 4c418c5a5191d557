package dev.thaw.core.state;

import dev.thaw.core.Migration;
import dev.thaw.core.ThawException;
import dev.thaw.core.kafka.Anchor;
import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Stops a role for good once Kafka has lost records that the role had read. Not safe for several threads. */
public final class Anchors {
    private final Migration migration;
    private final Board board;
    private final Board.Entry<Saved> entry;
    private final Map<TopicPartition, Anchor> latest = new HashMap<>();

    record Saved(List<Anchor> anchors) {}

    /** @throws ThawException if a record that the role last read is gone */
    public Anchors(Migration migration, Table table, RoleName role) {
        this.migration = migration;
        this.board = migration.board(table);
        this.entry = new Board.Entry<>(role + ".anchors", Saved.class);
        List<Anchor> saved = board.getSettled(entry).map(Saved::anchors).orElse(List.of());
        // The backlog is deleted when a migration ends.
        Set<String> topics = migration
                .kafka()
                .topicIds(saved.stream().map(Anchor::topic).distinct().toList())
                .keySet();
        saved.stream()
                .filter(anchor -> topics.contains(anchor.topic()))
                .forEach(anchor -> latest.put(anchor.topicPartition(), anchor));
        requireIntact(List.copyOf(latest.values()));
    }

    /** Moves on to these records. Call it before anything is done with them, and commit the result with the role's progress. */
    public ProducerRecord<byte[], byte[]> advance(List<Anchor> read) {
        requireIntact(read.stream()
                .flatMap(anchor -> Stream.ofNullable(latest.get(anchor.topicPartition()))
                        .filter(old -> old.leaderEpoch() < anchor.leaderEpoch()))
                .toList());
        read.forEach(anchor -> latest.merge(
                anchor.topicPartition(), anchor, (old, next) -> next.offset() > old.offset() ? next : old));
        return board.record(entry, new Saved(List.copyOf(latest.values())));
    }

    private void requireIntact(List<Anchor> anchors) {
        if (!anchors.isEmpty()) {
            try (TopicReader reader = new TopicReader(migration.kafka())) {
                reader.requireIntact(anchors);
            }
        }
    }
}
