package dev.thaw.protocol.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.thaw.model.Hazard;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.Failures;
import java.util.LinkedHashMap;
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
public record Durability(KafkaClients kafka, List<TopicSpec> topics) {

    /** A topic that does not exist has no hazard. One that cannot be read is a hazard. */
    public List<Hazard> hazards() {
        return hazardsByTopic().values().stream()
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    public Map<String, List<Hazard>> hazardsByTopic() {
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
            return topics.stream().collect(toMap(TopicSpec::name, topic -> List.of(unread("the topics", e))));
        }
        Map<String, List<Hazard>> hazards = new LinkedHashMap<>();
        for (TopicSpec topic : topics) {
            try {
                TopicDescription description = Waiting.result(requireNonNull(descriptions.get(topic.name())));
                Config config = Waiting.result(requireNonNull(configs.get(resource(topic))));
                hazards.put(
                        topic.name(), new TopicState(topic, replicas(description), settings(config)).hazards(brokers));
            } catch (KafkaException e) {
                if (!(e instanceof UnknownTopicOrPartitionException)) {
                    hazards.put(topic.name(), List.of(unread(topic.name(), e)));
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
        short replicas = (short) Math.max(defaultReplicas, TopicState.SAFE_REPLICAS);
        return new NewTopic(topic.name(), topic.numPartitions(), replicas).configs(configs);
    }

    /** The ids of the brokers that are up. */
    public static List<Integer> brokers(KafkaClients kafka) {
        return Waiting.result(kafka.admin().describeCluster().nodes()).stream()
                .map(Node::id)
                .sorted()
                .toList();
    }

    private static Hazard unread(String subject, KafkaException failure) {
        String cause = Failures.explain(failure).getMessage();
        return new Hazard("Cannot tell whether " + subject + " can lose records. " + cause);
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
