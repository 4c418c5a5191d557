package dev.thaw.integration;

import java.util.Map;
import java.util.UUID;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.lifecycle.Startables;

/** For {@code -Pcontainers}: the images of the compose file. Testcontainers removes them when the JVM ends. */
final class Containers implements Services.Replacement {
    private static final String BROKER = "kafka:19092";
    private static final int REGISTRY_PORT = 8081;
    private static final int CLICKHOUSE_PORT = 8123;

    @Override
    public void replace(Map<String, String> variables) {
        String password = UUID.randomUUID().toString();
        KafkaContainer kafka = new KafkaContainer(ComposeFile.image("kafka"))
                .withNetwork(Network.SHARED)
                .withListener(BROKER)
                .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
                .withEnv("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000");
        GenericContainer<?> registry = new GenericContainer<>(ComposeFile.image("schema-registry"))
                .dependsOn(kafka)
                .withNetwork(Network.SHARED)
                .withEnv("SCHEMA_REGISTRY_HOST_NAME", "schema-registry")
                .withEnv("SCHEMA_REGISTRY_LISTENERS", "http://0.0.0.0:" + REGISTRY_PORT)
                .withEnv("SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS", BROKER)
                .withExposedPorts(REGISTRY_PORT)
                .waitingFor(Wait.forHttp("/subjects"));
        GenericContainer<?> clickhouse = new GenericContainer<>(
                        System.getProperty("thaw.clickhouse.image", ComposeFile.image("clickhouse")))
                .withEnv("CLICKHOUSE_USER", "thaw")
                .withEnv("CLICKHOUSE_PASSWORD", password)
                .withEnv("CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT", "1")
                .withExposedPorts(CLICKHOUSE_PORT)
                .waitingFor(Wait.forHttp("/ping"));
        Startables.deepStart(registry, clickhouse).join();

        variables.keySet().removeIf(name -> name.startsWith("SCHEMA_REGISTRY_"));
        variables.putAll(Map.of(
                "KAFKA_BOOTSTRAP_SERVERS", kafka.getBootstrapServers(),
                "SCHEMA_REGISTRY_URL", url(registry),
                "CLICKHOUSE_URL", url(clickhouse),
                "CLICKHOUSE_USER", "thaw",
                "CLICKHOUSE_PASSWORD", password));
    }

    private static String url(GenericContainer<?> container) {
        return "http://" + container.getHost() + ":" + container.getFirstMappedPort();
    }
}
