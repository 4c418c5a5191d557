package dev.thaw.protocol.kafka;

import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A topic that a migration needs, and how long its records must stay. */
public record TopicSpec(String name, int partitions, Retention retention) {
    /** Which records Kafka must keep. */
    public enum Retention {
        EVERY_RECORD,
        LAST_OF_EACH_KEY,
        RECENT_RECORDS;

        /** The topic settings without which Kafka may drop those records. */
        public Map<String, String> requiredSettings() {
            return new TreeMap<>(
                    switch (this) {
                        case EVERY_RECORD ->
                            Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1");
                        case LAST_OF_EACH_KEY -> Map.of("cleanup.policy", "compact");
                        case RECENT_RECORDS -> Map.<String, String>of();
                    });
        }
    }

    /** The topics that all tables of a migration share. */
    public static List<TopicSpec> shared(String migration) {
        return List.of(
                new TopicSpec(Topics.control(migration), 1, Retention.EVERY_RECORD),
                new TopicSpec(Topics.rulings(migration), 1, Retention.EVERY_RECORD),
                new TopicSpec(Topics.parity(migration), 1, Retention.RECENT_RECORDS),
                new TopicSpec(Topics.verdicts(migration), 1, Retention.LAST_OF_EACH_KEY));
    }

    /** The topics of one table. */
    public static List<TopicSpec> of(Topics topics, Table table) {
        List<TopicSpec> all = new ArrayList<>(List.of(
                new TopicSpec(topics.backlog(), 1, Retention.EVERY_RECORD),
                new TopicSpec(topics.deadLetter(), 1, Retention.EVERY_RECORD),
                new TopicSpec(topics.state(), 1, Retention.LAST_OF_EACH_KEY)));
        if (table.writers() == Writers.KAFKA) {
            all.add(new TopicSpec(topics.dual(), table.partitions(), Retention.EVERY_RECORD));
            all.add(new TopicSpec(topics.main(), table.partitions(), Retention.EVERY_RECORD));
        }
        return all;
    }
}
