package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.model.Hazard;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.Durability;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.TopicSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** A cluster whose defaults lose writes, and which refuses a setting as some managed services do. */
@Tag("slow")
@ResourceLock(Services.ANOTHER_SANDBOX)
@StartsEarly
class ThreeBrokersTest {
    private final String clusterId = Uuid.randomUuid().toString();
    private final Deque<KafkaRaftServer> nodes = new ArrayDeque<>();

    @TempDir
    Path directory;

    public static final class NoSegmentBytes implements CreateTopicPolicy {
        @Override
        public void validate(RequestMetadata topic) {
            if (topic.configs().containsKey("segment.bytes")) {
                throw new PolicyViolationException("segment.bytes is managed by the service");
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @AfterEach
    void stop() {
        nodes.forEach(KafkaRaftServer::shutdown);
    }

    @Test
    void initCreatesSafeTopicsWhereOneWithTheDefaultsIsAHazard() throws Exception {
        String controller = freeAddress();
        Map<String, String> variables = new HashMap<>(Services.environment().variables());
        for (int id = 1; id <= 3; id++) {
            variables.put("KAFKA_BOOTSTRAP_SERVERS", start(id, controller));
        }
        try (Scenario it = new Scenario(directory, new Environment(variables))) {
            KafkaClients kafka = it.orders().context().kafka();
            Scenario.eventually().until(() -> Durability.brokers(kafka).size() == 3);
            it.init();
            Durability shared = new Durability(kafka, TopicSpec.shared(it.name));
            assertThat(shared.hazards()).isEmpty();
            assertThat(shared.remark()).isEmpty();
            assertThat(new Durability(kafka, TopicSpec.of(it.topics(), it.table())).hazards())
                    .isEmpty();

            Waiting.result(kafka.admin()
                    .createTopics(List.of(new NewTopic("plain", 1, (short) 1)))
                    .all());
            Durability plain =
                    new Durability(kafka, List.of(new TopicSpec("plain", 1, TopicSpec.Retention.RECENT_RECORDS)));
            Scenario.eventually()
                    .untilAsserted(() -> assertThat(plain.hazards())
                            .extracting(Hazard::problem)
                            .satisfiesExactly(
                                    problem -> assertThat(problem).contains("replication factor of 1"),
                                    problem -> assertThat(problem).contains("min.insync.replicas=1"),
                                    problem -> assertThat(problem).contains("unclean.leader.election.enable=true")));
        }
    }

    /** Returns the broker's address. The first is the controller too. */
    private String start(int id, String controller) throws Exception {
        String data = directory.resolve("broker-" + id).toString();
        String address = freeAddress();
        new Formatter()
                .setPrintStream(System.err)
                .setNodeId(id)
                .setClusterId(clusterId)
                .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .setControllerListenerName("CONTROLLER")
                .addDirectory(data)
                .setMetadataLogDirectory(data)
                .run();
        Properties config = new Properties();
        config.putAll(Map.of(
                "node.id",
                Integer.toString(id),
                "process.roles",
                id == 1 ? "broker,controller" : "broker",
                "listeners",
                "PLAINTEXT://" + address + (id == 1 ? ",CONTROLLER://" + controller : ""),
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                "1@" + controller,
                "log.dirs",
                data,
                "log.cleaner.dedupe.buffer.size",
                "4194304",
                "auto.create.topics.enable",
                "false",
                "unclean.leader.election.enable",
                "true",
                "create.topic.policy.class.name",
                NoSegmentBytes.class.getName()));
        nodes.push(new KafkaRaftServer(KafkaConfig.fromProps(config, false), Time.SYSTEM));
        nodes.element().startup();
        return address;
    }

    private static String freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "127.0.0.1:" + socket.getLocalPort();
        }
    }
}
