package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.json.Json;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.TopicReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The connector by itself, in Kafka's own workers. */
class ConnectWorkerTest extends ScenarioTest {
    private Process worker;

    @BeforeEach
    void createTableAndTopics() {
        it.orders()
                .snowflake(
                        "ALTER TABLE $S.ORDERS SET CHANGE_TRACKING = TRUE; INSERT INTO $S.ORDERS VALUES (1, '2024-01-01', 'before the start')");
        Waiting.result(it.context()
                .kafka()
                .admin()
                .createTopics(List.of(
                        new NewTopic(it.name, 1, (short) 1), new NewTopic(it.name + ".transaction", 1, (short) 1)))
                .all());
    }

    @AfterEach
    void killWorker() {
        worker.destroyForcibly().onExit().join();
    }

    @Test
    void eachChangeIsInTheTopicOnceThoughTheWorkerWasDownForSome() throws Exception {
        start();
        eventually().until(() -> !values(it.name + ".transaction").isEmpty());

        it.snowflake("INSERT INTO $S.ORDERS VALUES (2, '2024-01-02 03:04:05.678', 'new')");
        eventually().until(() -> changes().size() == 1 && Files.exists(directory.resolve("offsets")));
        // This worker would write a change again if it had not saved its offset.
        for (int saves = 0; saves < 3; saves++) {
            FileTime saved = Files.getLastModifiedTime(directory.resolve("offsets"));
            eventually()
                    .until(() -> Files.getLastModifiedTime(directory.resolve("offsets"))
                                    .compareTo(saved)
                            > 0);
        }
        killWorker();
        it.snowflake(
                "BEGIN; UPDATE $S.ORDERS SET NOTE = NULL WHERE ID = 2; DELETE FROM $S.ORDERS WHERE ID = 1; COMMIT");
        start();

        String placed = "\"PLACED\":\"2024-01-02 03:04:05.678000000\"";
        eventually()
                .untilAsserted(() -> assertThat(changes())
                        .containsExactly(
                                "c null {\"ID\":2," + placed + ",\"NOTE\":\"new\"}",
                                "d {\"ID\":1,\"PLACED\":\"2024-01-01 00:00:00.000000000\",\"NOTE\":\"before the start\"} null",
                                "u {\"ID\":2," + placed + ",\"NOTE\":\"new\"} {\"ID\":2," + placed
                                        + ",\"NOTE\":null}"));

        it.orders()
                .snowflake(
                        "CREATE OR REPLACE TABLE $S.ORDERS (ID NUMBER(18,0) NOT NULL, PLACED TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR(100))");
        eventually()
                .untilAsserted(
                        () -> assertThat(log()).content().contains("replaced in Snowflake. Changes may be missing."));
        assertThat(log()).content().doesNotContain(it.environment.require("SNOWFLAKE_PASSWORD"));
    }

    @Test
    @Tag("slow")
    void aRowThatIsDeletedAfterACrashDoesNotStayInTheTopic() throws Exception {
        startStandalone(3_000, "key=id");
        eventually().until(() -> Files.exists(directory.resolve("offsets")));
        it.snowflake("INSERT INTO $S.ORDERS VALUES (2, '2024-01-02', 'new')");
        eventually().until(() -> !changes().isEmpty());
        killWorker();

        it.snowflake("DELETE FROM $S.ORDERS");
        start();

        eventually().until(() -> changes().stream().anyMatch(change -> change.startsWith("d {\"ID\":1")));
        eventually().untilAsserted(() -> assertThat(changes()).last(STRING).startsWith("d {\"ID\":2"));
    }

    @Test
    @Tag("slow")
    void aTableWithNoKeyIsRefusedWhereAChangeCouldComeTwice() throws Exception {
        startStandalone(200, "");

        eventually().untilAsserted(() -> assertThat(log()).content().contains("Set `key`, or"));
    }

    @Test
    @Tag("slow")
    void aDistributedWorkerWritesEachChangeOnceThoughItIsKilled() throws Exception {
        URI rest = startDistributed();
        HttpRequest create = HttpRequest.newBuilder(rest.resolve("/connectors/orders/config"))
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(
                        connector("exactly.once.support=required\ntransaction.boundary=connector")
                                .lines()
                                .map(line -> line.split("=", 2))
                                .collect(toMap(pair -> pair[0], pair -> pair[1])))))
                .build();
        HttpClient http = HttpClient.newHttpClient();
        eventually()
                .ignoreException(ConnectException.class)
                .untilAsserted(() -> assertThat(http.send(create, HttpResponse.BodyHandlers.ofString())
                                .body())
                        .contains("\"tasks\""));
        eventually().until(() -> !values(it.name + ".transaction").isEmpty());

        it.snowflake("INSERT INTO $S.ORDERS VALUES (2, '2024-01-02', 'new')");
        eventually().until(() -> !changes().isEmpty());
        killWorker();
        it.snowflake("DELETE FROM $S.ORDERS WHERE ID = 2");
        startDistributed();

        eventually()
                .untilAsserted(() -> assertThat(changes())
                        .extracting(change -> change.charAt(0))
                        .containsExactly('c', 'd'));
    }

    private void start() throws IOException {
        startStandalone(200, "key=id");
    }

    private void startStandalone(int millisBetweenSaves, String more) throws IOException {
        start(
                "ConnectStandalone",
                0,
                "offset.storage.file.filename=%s\noffset.flush.interval.ms=%s"
                        .formatted(directory.resolve("offsets"), millisBetweenSaves),
                Files.writeString(directory.resolve("connector.properties"), connector(more))
                        .toString());
    }

    private URI startDistributed() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        start(
                "ConnectDistributed",
                port,
                it.expand("""
                group.id=$C
                exactly.once.source.support=enabled
                session.timeout.ms=6000
                heartbeat.interval.ms=1000
                scheduled.rebalance.max.delay.ms=0
                offset.storage.partitions=1
                status.storage.partitions=1
                """)
                        + Stream.of("config", "offset", "status")
                                .map(kind -> "%1$s.storage.topic=%2$s.%1$s\n%1$s.storage.replication.factor=1"
                                        .formatted(kind, it.name))
                                .collect(joining("\n")));
        return URI.create("http://127.0.0.1:" + port);
    }

    private String connector(String more) {
        return it.expand("""
                name=orders
                connector.class=dev.thaw.bridge.connector.SnowflakeSourceConnector
                table=$S.ORDERS
                topic=$C
                interval=500ms
                settle=200ms
                """)
                + Stream.of("url", "user", "password", "warehouse")
                        .map(name -> "snowflake." + name + "="
                                + it.environment.require("SNOWFLAKE_" + name.toUpperCase(Locale.ROOT)) + "\n")
                        .collect(joining())
                + more;
    }

    private void start(String main, int port, String more, String... connectors) throws IOException {
        Path settings = Files.writeString(directory.resolve("worker.properties"), """
                bootstrap.servers=%s
                listeners=http://127.0.0.1:%s
                plugin.discovery=service_load
                key.converter=org.apache.kafka.connect.json.JsonConverter
                value.converter=org.apache.kafka.connect.json.JsonConverter
                %s
                """.formatted(
                        it.environment.require("KAFKA_BOOTSTRAP_SERVERS"), port, more));
        List<String> command = new ArrayList<>(ThawProcess.java(
                "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.connect=info",
                "org.apache.kafka.connect.cli." + main,
                settings.toString()));
        command.addAll(List.of(connectors));
        worker = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
                .start();
    }

    private Path log() throws IOException {
        return Files.createDirectories(Path.of("target", "processes")).resolve(it.name + ".log");
    }

    private List<String> changes() {
        return values(it.name).stream()
                .map(change -> change.get("op").asText() + " " + change.get("before") + " " + change.get("after"))
                .toList();
    }

    private List<JsonNode> values(String topic) {
        List<JsonNode> values = new ArrayList<>();
        try (TopicReader reader = it.context().kafka().onDemandReader()) {
            reader.read(topic, 0, reader.end(topic), record -> {
                try {
                    values.add(Json.MAPPER.readTree(record.value()).get("payload"));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
        return values;
    }
}
