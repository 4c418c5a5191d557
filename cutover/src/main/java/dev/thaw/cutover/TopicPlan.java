package dev.thaw.cutover;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.Words;
import dev.thaw.core.kafka.KafkaClients;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Writers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.LoggerFactory;

/** The topics that a migration needs. Replication is left to the brokers' defaults. */
final class TopicPlan {
    private static final Map<String, String> KEPT = Map.of(
            "cleanup.policy", "delete",
            "retention.ms", "-1",
            "retention.bytes", "-1",
            "max.message.bytes", Integer.toString(KafkaClients.MAX_MESSAGE_BYTES));
    private static final Map<String, String> COMPACTED =
            Map.of("cleanup.policy", "compact", "segment.bytes", Integer.toString(64 << 20));

    private TopicPlan() {}

    static List<NewTopic> shared(String migration) {
        return List.of(
                topic(Topics.control(migration), 1, KEPT),
                topic(
                        Topics.parity(migration),
                        1,
                        Map.of("retention.ms", Long.toString(Duration.ofDays(7).toMillis()))),
                topic(Topics.verdicts(migration), 1, COMPACTED));
    }

    static List<NewTopic> of(Topics topics, Table table) {
        List<NewTopic> all = new ArrayList<>(List.of(
                topic(topics.backlog(), 1, KEPT),
                topic(topics.deadLetter(), 1, KEPT),
                topic(topics.state(), 1, COMPACTED)));
        if (table.writers() == Writers.KAFKA) {
            all.addAll(List.of(
                    topic(topics.dual(), table.partitions(), KEPT), topic(topics.main(), table.partitions(), KEPT)));
        }
        return all;
    }

    private static NewTopic topic(String name, int partitions, Map<String, String> configs) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(new TreeMap<>(configs));
    }

    /** Creates those that are missing, and returns the ids of all. */
    static Map<String, String> create(KafkaClients kafka, List<NewTopic> topics) {
        List<String> names = topics.stream().map(NewTopic::name).toList();
        Set<String> existing = kafka.topicIds(names).keySet();
        for (KafkaFuture<Void> created : kafka.admin()
                .createTopics(topics.stream()
                        .filter(topic -> !existing.contains(topic.name()))
                        .toList())
                .values()
                .values()) {
            try {
                Waiting.result(created);
            } catch (TopicExistsException e) {
                LoggerFactory.getLogger(TopicPlan.class).debug("Another init was faster", e);
            }
        }
        if (!Waiting.until(Duration.ofSeconds(30), () -> kafka.topicIds(names).size() == names.size())) {
            throw ThawException.unavailable("Kafka does not show the new topics yet. Run `thaw init` again.");
        }
        Waiting.result(kafka.admin().describeTopics(names).allTopicNames()).forEach((name, found) -> {
            int wanted = topics.get(names.indexOf(name)).numPartitions();
            if (found.partitions().size() != wanted) {
                throw ThawException.refused("The topic " + name + " has "
                        + Words.count(found.partitions().size(), "partition") + ", and Thaw needs " + wanted
                        + ". Create it again, or set `partitions`.");
            }
        });
        return kafka.topicIds(names);
    }

    static String createCommand(NewTopic topic) {
        return "kafka-topics --bootstrap-server \"$KAFKA_BOOTSTRAP_SERVERS\" --create --if-not-exists --topic "
                + topic.name() + " --partitions " + topic.numPartitions()
                + topic.configs().entrySet().stream()
                        .map(config -> " --config " + config.getKey() + "=" + config.getValue())
                        .collect(joining());
    }
}
