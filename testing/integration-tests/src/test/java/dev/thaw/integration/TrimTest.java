package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.kafka.TopicReader;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
@StartsEarly
class TrimTest extends ScenarioTest {
    private static final Duration PERIOD = Duration.ofSeconds(4);

    @Test
    void underASteadyProducerTheDiskStaysLevelAndARollbackLosesNothing() {
        it.orders("trimEvery: 4s").insertOrders(5_000).migrate();
        TableProducer producer = it.producer();
        Random random = new Random(1);
        try (Load load = new Load(n -> {
            CompletableFuture<RecordMetadata> last = null;
            for (int i = 0; i < 10; i++) {
                last = producer.upsert(order((n * 10L + i) % 5_000, new BigInteger(400, random).toString(36)));
            }
            return last;
        })) {
            List<Long> sizes = new ArrayList<>();
            await().atMost(PERIOD.multipliedBy(25))
                    .pollInterval(PERIOD)
                    .until(() -> sizes.add(bytesOnDisk()) && sizes.size() == 16);
            System.out.println("Bytes on Kafka's disk after each period: " + sizes);
            // Untrimmed, the last three would be twice the first three.
            assertThat(Collections.min(sizes.subList(13, 16)))
                    .as("%s", sizes)
                    .isLessThan(Collections.max(sizes.subList(5, 8)) * 5 / 4);
            assertThat(beginning(it.topics().backlog())).isPositive();

            it.cutover();
            load.awaitMore(1_200);
            it.thaw("rollback", "--yes", "--wait", "90s").exits(0);
            eventually().until(() -> beginning(it.topics().main()) > 0);
            load.stop();
        }
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(5_000);
    }

    @Test
    void aDeadLetterKeepsTheLiveLogUntilItIsSettledAndThenGoesToo() {
        it.orders("trimEvery: 1s").insertOrders(10).migrate();
        it.send(it.topics().dual(), 0, new byte[] {9});
        it.awaitDeadLetters(1);
        it.awaitGateReason("dead letter");
        // The backlog is trimmed in the same rounds.
        for (int round = 0; round < 2; round++) {
            long before = it.context().kafka().end(it.topics().backlog());
            it.snowflake("UPDATE $S.ORDERS SET NOTE = NOTE || 'x'");
            eventually().until(() -> beginning(it.topics().backlog()) > before);
        }
        assertThat(beginning(it.topics().dual())).isZero();
        assertThat(beginning(it.topics().deadLetter())).isZero();

        it.thaw("dead-letters", "dismiss").exits(0);
        eventually()
                .until(() -> beginning(it.topics().dual()) > 0
                        && beginning(it.topics().deadLetter()) > 0);
        it.send(it.topics().dual(), 0, new byte[] {9});
        it.awaitDeadLetters(1);
        assertThat(it.thaw("dead-letters", "list").out()).contains("dual-0@1").doesNotContain("dual-0@0");
    }

    /** Kafka refuses to delete records from a topic that is only compacted. */
    @Test
    void aClusterThatDeletesNoRecordsShowsInStatus() {
        it.orders("trimEvery: 1s").insertOrders(10).init().start(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
        it.awaitPhase(Phase.DUAL_WRITE);
        AlterConfigOp compact =
                new AlterConfigOp(new ConfigEntry("cleanup.policy", "compact"), AlterConfigOp.OpType.SET);
        Waiting.result(it.context()
                .kafka()
                .admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(
                                ConfigResource.Type.TOPIC, it.topics().backlog()),
                        List.of(compact)))
                .all());

        it.start(RoleName.PARITY_MONITOR);

        eventually().untilAsserted(() -> assertThat(it.thaw("status").out()).contains("Thaw's topics keep growing"));
    }

    private long beginning(String topic) {
        try (TopicReader reader = it.context().kafka().reader()) {
            return reader.beginning(new TopicPartition(topic, 0));
        }
    }

    private long bytesOnDisk() throws Exception {
        return it.context().kafka().admin().describeLogDirs(List.of(1)).allDescriptions().get().get(1).values().stream()
                .flatMap(directory -> directory.replicaInfos().entrySet().stream())
                .filter(replica -> replica.getKey().topic().startsWith(it.name))
                .mapToLong(replica -> replica.getValue().size())
                .sum();
    }
}
