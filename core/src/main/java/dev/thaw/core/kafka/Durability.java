package dev.thaw.core.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.thaw.core.Failures;
import dev.thaw.core.Waiting;
import dev.thaw.core.gate.Hazard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Finds the topics that can lose acknowledged writes, or drop records that Thaw still needs. Each call asks Kafka. */
public final class Durability {
    private final KafkaClients kafka;
    private final List<TopicSpec> topics;

    public Durability(KafkaClients kafka, List<TopicSpec> topics) {
        this.kafka = kafka;
        this.topics = List.copyOf(topics);
    }

    /** A topic that does not exist has no hazard. One that cannot be read is a hazard. */
    public List<Hazard> hazards() {
        var descriptions = kafka.admin()
                .describeTopics(topics.stream().map(TopicSpec::name).toList())
                .topicNameValues();
        var configs = kafka.admin()
                .describeConfigs(topics.stream().map(Durability::resource).toList())
                .values();
        List<Integer> brokers;
        try {
            brokers = brokers(kafka);
        } catch (KafkaException e) {
            return List.of(unread("the topics", e));
        }
        List<Hazard> hazards = new ArrayList<>();
        for (TopicSpec topic : topics) {
            try {
                hazards.addAll(new TopicState(
                                topic,
                                replicas(Waiting.result(requireNonNull(descriptions.get(topic.name())))),
                                settings(Waiting.result(requireNonNull(configs.get(resource(topic))))))
                        .hazards(brokers));
            } catch (KafkaException e) {
                if (!(e instanceof UnknownTopicOrPartitionException)) {
                    hazards.add(unread(topic.name(), e));
                }
            }
        }
        return hazards;
    }

    /** What is allowed, and still worth saying. Throws if Kafka does not answer. */
    public Optional<String> remark() {
        return brokers(kafka).size() == 1
                ? Optional.of("Kafka has a single broker, so records that no warehouse has yet are lost with its disk.")
                : Optional.empty();
    }

    /**
     * The topic to create in place of one that would get these defaults. It names only the settings whose defaults are
     * unsafe, since the managed services that refuse those settings have safe defaults.
     */
    public static NewTopic safer(NewTopic topic, int brokers, int defaultReplicas, Config defaults) {
        if (brokers < TopicState.SAFE_REPLICAS) {
            return topic;
        }
        Map<String, String> shown = settings(defaults);
        Map<String, String> configs = TopicState.saferSettings(shown);
        configs.keySet().retainAll(shown.keySet());
        configs.putAll(topic.configs());
        return new NewTopic(topic.name(), topic.numPartitions(), (short)
                        Math.max(defaultReplicas, TopicState.SAFE_REPLICAS))
                .configs(configs);
    }

    /** The ids of the brokers that are up. */
    public static List<Integer> brokers(KafkaClients kafka) {
        return Waiting.result(kafka.admin().describeCluster().nodes()).stream()
                .map(Node::id)
                .sorted()
                .toList();
    }

    private static Hazard unread(String subject, KafkaException failure) {
        return new Hazard(
                "Cannot tell whether " + subject + " can lose records. "
                        + Failures.explain(failure).getMessage(),
                null);
    }

    private static ConfigResource resource(TopicSpec topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    }

    private static List<List<Integer>> replicas(TopicDescription topic) {
        return topic.partitions().stream()
                .map(partition -> partition.replicas().stream().map(Node::id).toList())
                .toList();
    }

    private static Map<String, String> settings(Config config) {
        return config.entries().stream()
                .filter(entry -> entry.value() != null)
                .collect(toMap(ConfigEntry::name, ConfigEntry::value));
    }
}
