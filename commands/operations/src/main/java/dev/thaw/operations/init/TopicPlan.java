package dev.thaw.operations.init;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.TopicSpec;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.runtime.config.Config;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.NewTopic;

/** The topics that a migration needs, with the settings that Thaw would like them to have. */
public final class TopicPlan {
    /** Compaction never touches the open segment, so a small one keeps a topic quick to read. */
    static final String SEGMENT_BYTES = "segment.bytes";

    static final String SEGMENT_MS = "segment.ms";

    private TopicPlan() {}

    public static List<NewTopic> shared(Config config) {
        return TopicSpec.shared(config.name()).stream()
                .map(spec -> topic(spec, config))
                .toList();
    }

    static List<NewTopic> of(Config config, Table table) {
        return TopicSpec.of(new Topics(config.name(), table.target()), table).stream()
                .map(spec -> topic(spec, config))
                .toList();
    }

    /** A mirror gets its dead-letter topic with its first dead letter. Most never have one, and clusters limit their partitions. */
    static List<NewTopic> neededAtOnce(Config config, Table table) {
        String deadLetters = new Topics(config.name(), table.target()).deadLetter();
        return of(config, table).stream()
                .filter(topic ->
                        table.writers() != Writers.SNOWFLAKE || !topic.name().equals(deadLetters))
                .toList();
    }

    private static NewTopic topic(TopicSpec spec, Config config) {
        Map<String, String> configs = new TreeMap<>(spec.retention().requiredSettings());
        configs.putAll(
                switch (spec.retention()) {
                    case EVERY_RECORD -> Map.of("max.message.bytes", Integer.toString(KafkaClients.MAX_MESSAGE_BYTES));
                    case LAST_OF_EACH_KEY -> Map.of(SEGMENT_BYTES, Integer.toString(64 << 20));
                    case RECENT_RECORDS ->
                        Map.of("retention.ms", Long.toString(Duration.ofDays(7).toMillis()));
                });
        if (!Set.of(Topics.control(config.name()), Topics.rulings(config.name()))
                .contains(spec.name())) {
            configs.put(SEGMENT_MS, Long.toString(config.segmentAge().toMillis()));
        }
        return topic(spec.name(), spec.partitions(), configs);
    }

    static NewTopic topic(String name, int partitions, Map<String, String> configs) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(configs);
    }

    static String createCommand(NewTopic topic) {
        return "kafka-topics --bootstrap-server \"$KAFKA_BOOTSTRAP_SERVERS\" --create --if-not-exists --topic "
                + topic.name() + " --partitions " + topic.numPartitions()
                + (topic.replicationFactor() > 0 ? " --replication-factor " + topic.replicationFactor() : "")
                + topic.configs().entrySet().stream()
                        .map(config -> " --config " + config.getKey() + "=" + config.getValue())
                        .collect(joining());
    }
}
