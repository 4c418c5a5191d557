package dev.thaw.protocol.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.Hazard;
import dev.thaw.protocol.kafka.TopicSpec.Retention;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class DurabilityTest {
    private static final TopicSpec LOG = new TopicSpec("m.log", 2, Retention.EVERY_RECORD);
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final List<List<Integer>> REPLICATED = List.of(THREE, List.of(2, 3, 1));
    private static final Map<String, String> LAX =
            Map.of("min.insync.replicas", "1", "unclean.leader.election.enable", "true");
    private static final Map<String, String> SAFE =
            Map.of("min.insync.replicas", "2", "unclean.leader.election.enable", "false");

    private static TopicState topic(List<List<Integer>> replicas, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(LOG.retention().requiredSettings());
        all.putAll(settings);
        return new TopicState(LOG, replicas, all);
    }

    @Test
    void aReplicatedTopicIsSafeOnlyWithTwoInSyncAndCleanElections() {
        assertThat(topic(REPLICATED, SAFE).hazards(THREE)).isEmpty();
        assertThat(topic(REPLICATED, LAX).hazards(THREE))
                .extracting(Hazard::fix)
                .satisfiesExactly(
                        fix -> assertThat(fix).endsWith("--topic m.log --add-config min.insync.replicas=2"),
                        fix -> assertThat(fix).endsWith("--add-config unclean.leader.election.enable=false"));
    }

    @Test
    void aPartitionWithOneReplicaGetsTheReassignmentThatAddsMore() {
        assertThat(topic(List.of(List.of(3), List.of(2, 1)), SAFE).hazards(List.of(1, 2, 3, 4)))
                .singleElement()
                .satisfies(hazard -> assertThat(hazard.fix())
                        .contains(
                                "\"partition\":0,\"replicas\":[3,1,2]",
                                "\"partition\":1,\"replicas\":[2,1,3]",
                                "kafka-reassign-partitions"));
    }

    @Test
    void aSingleBrokerIsAllowedButTheLastOneStandingIsNot() {
        assertThat(topic(List.of(List.of(1), List.of(1)), LAX).hazards(List.of(1)))
                .isEmpty();
        assertThat(topic(REPLICATED, LAX).hazards(List.of(1))).hasSize(2);
        assertThat(topic(List.of(List.of(1), List.of(2)), SAFE).hazards(List.of(1)))
                .hasSize(1);
    }

    @Test
    void retentionCountsOnASingleBrokerToo() {
        assertThat(topic(List.of(List.of(1)), Map.of("retention.ms", "1000")).hazards(List.of(1)))
                .extracting(Hazard::problem)
                .containsExactly("m.log has retention.ms=1000, so Kafka may drop what Thaw still needs.");
    }

    @Test
    void aSettingThatIsNotShownIsAHazardUnlessAMajorityAcknowledges() {
        assertThat(topic(REPLICATED, Map.of()).hazards(THREE))
                .hasSize(2)
                .allMatch(hazard -> hazard.problem().startsWith("Kafka does not show"));
        assertThat(topic(REPLICATED, Map.of("redpanda.remote.read", "false")).hazards(THREE))
                .isEmpty();
    }

    @Test
    void aNewTopicNamesOnlyTheSettingsWhoseDefaultsAreUnsafe() {
        NewTopic planned = new NewTopic("m.log", Optional.of(2), Optional.empty()).configs(Map.of());

        NewTopic onLax = Durability.safer(planned, 3, 1, config(LAX));
        assertThat(onLax.replicationFactor()).isEqualTo((short) 3);
        assertThat(onLax.configs()).isEqualTo(SAFE);

        NewTopic onManaged = Durability.safer(planned, 6, 4, config(SAFE));
        assertThat(onManaged.replicationFactor()).isEqualTo((short) 4);
        assertThat(onManaged.configs()).isEmpty();

        assertThat(Durability.safer(planned, 3, 3, config(Map.of())).configs()).isEmpty();
        assertThat(Durability.safer(planned, 1, 1, config(LAX))).isEqualTo(planned);
    }

    private static Config config(Map<String, String> settings) {
        return new Config(settings.entrySet().stream()
                .map(entry -> new ConfigEntry(entry.getKey(), entry.getValue()))
                .toList());
    }
}
