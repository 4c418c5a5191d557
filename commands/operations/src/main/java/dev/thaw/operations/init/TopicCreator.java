package dev.thaw.operations.init;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.Durability;
import dev.thaw.protocol.kafka.KafkaClients;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.ThrottlingQuotaExceededException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.LoggerFactory;

/** Creates topics as a cluster allows: without the settings that it refuses, and no faster than its quota. */
public final class TopicCreator {
    /** MSK Serverless counts new partitions over five minutes. */
    private static final Duration LONGEST_THROTTLE = Duration.ofMinutes(6);

    private final KafkaClients kafka;
    private final Consumer<String> progress;

    /** By the settings that were asked for. A dry run counts against the quota too, so there is one for all such topics. */
    private final Map<Map<String, String>, NewTopic> fitted = new HashMap<>();

    private boolean wasThrottled;

    public TopicCreator(KafkaClients kafka, Consumer<String> progress) {
        this.kafka = kafka;
        this.progress = progress;
    }

    /** Creates those that are missing, and returns the ids of all. */
    public Map<String, String> create(List<NewTopic> topics) {
        List<String> names = topics.stream().map(NewTopic::name).toList();
        withinQuota(() -> createMissing(topics));
        if (!Waiting.until(Duration.ofSeconds(30), () -> kafka.topicIds(names).size() == names.size())) {
            throw ThawException.unavailable("Kafka does not show the new topics yet. Run `thaw init` again.");
        }
        Waiting.result(kafka.admin().describeTopics(names).allTopicNames()).forEach((name, found) -> {
            int wanted = topics.get(names.indexOf(name)).numPartitions();
            if (found.partitions().size() != wanted) {
                throw ThawException.refused("The topic " + name + " has "
                        + Formats.count(found.partitions().size(), "partition") + ", and Thaw needs " + wanted
                        + ". Create it again, or set `partitions`.");
            }
        });
        return kafka.topicIds(names);
    }

    /** Asks for those that are missing, and waits for none. {@link #create} asks again for any that fail. */
    Collection<KafkaFuture<Void>> request(List<NewTopic> topics) {
        Set<String> existing =
                kafka.topicIds(topics.stream().map(NewTopic::name).toList()).keySet();
        List<NewTopic> missing = topics.stream()
                .filter(topic -> !existing.contains(topic.name()))
                .map(this::fit)
                .toList();
        return kafka.admin().createTopics(missing, options()).values().values();
    }

    private void createMissing(List<NewTopic> topics) {
        for (KafkaFuture<Void> created : request(topics)) {
            try {
                Waiting.result(created);
            } catch (TopicExistsException e) {
                LoggerFactory.getLogger(TopicCreator.class).debug("An earlier request or another init was faster", e);
            }
        }
    }

    /** The topic as this cluster takes it. Nothing is created. */
    NewTopic fit(NewTopic topic) {
        NewTopic model = fitted.computeIfAbsent(topic.configs(), wanted -> fit(topic.name(), wanted));
        return new NewTopic(topic.name(), topic.numPartitions(), model.replicationFactor()).configs(model.configs());
    }

    /** A dry run tells what the cluster refuses, and what its defaults are. */
    private NewTopic fit(String name, Map<String, String> settings) {
        NewTopic topic = TopicPlan.topic(name, 1, settings);
        try {
            return withSafeDefaults(topic, dryRun(topic));
        } catch (TopicExistsException e) {
            return fit(name + "_", settings);
        } catch (TopicAuthorizationException e) {
            // Someone else has to create it, on a cluster that may be of any kind.
            Map<String, String> portable = new TreeMap<>(settings);
            portable.keySet().removeAll(Set.of(TopicPlan.SEGMENT_BYTES, TopicPlan.SEGMENT_MS));
            return withUnknownDefaults(TopicPlan.topic(name, 1, portable));
        } catch (UnsupportedVersionException e) {
            return withUnknownDefaults(topic);
        } catch (PolicyViolationException | InvalidConfigurationException | InvalidRequestException e) {
            Map<String, String> fewer = new TreeMap<>(settings);
            if (fewer.remove(TopicPlan.SEGMENT_BYTES) == null && fewer.remove(TopicPlan.SEGMENT_MS) == null) {
                throw e;
            }
            return fit(name, fewer);
        }
    }

    private CreateTopicsResult dryRun(NewTopic topic) {
        return Failsafe.with(throttling()).get(() -> {
            CreateTopicsResult result =
                    kafka.admin().createTopics(List.of(topic), options().validateOnly(true));
            Waiting.result(result.all());
            return result;
        });
    }

    private NewTopic withSafeDefaults(NewTopic topic, CreateTopicsResult dryRun) {
        try {
            return Durability.safer(
                    topic,
                    Durability.brokers(kafka).size(),
                    Waiting.result(dryRun.replicationFactor(topic.name())),
                    Waiting.result(dryRun.config(topic.name())));
        } catch (TopicAuthorizationException e) {
            return withUnknownDefaults(topic);
        }
    }

    /** {@code check} and the gate will judge the topic as it turns out. */
    private NewTopic withUnknownDefaults(NewTopic topic) {
        return Durability.safer(topic, Durability.brokers(kafka).size(), 0, new Config(List.of()));
    }

    /** The client's own retries would end with its timeout, and say nothing meanwhile. */
    private static CreateTopicsOptions options() {
        return new CreateTopicsOptions().retryOnQuotaViolation(false);
    }

    private void withinQuota(Runnable creation) {
        Failsafe.with(throttling()).run(creation::run);
    }

    private <T> RetryPolicy<T> throttling() {
        return RetryPolicy.<T>builder()
                .handle(ThrottlingQuotaExceededException.class)
                .withDelay(Duration.ofSeconds(1))
                .withMaxRetries(-1)
                .withMaxDuration(LONGEST_THROTTLE)
                .onRetry(attempt -> {
                    if (!wasThrottled) {
                        progress.accept("Kafka limits how fast topics are created, so this takes longer.");
                    }
                    wasThrottled = true;
                })
                .build();
    }
}
