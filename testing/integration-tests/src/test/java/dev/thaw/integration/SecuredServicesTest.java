package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** One test, since it needs a sandbox of its own. Every command runs with {@code --verbose}. */
@ResourceLock(Services.ANOTHER_SANDBOX)
@StartsEarly
class SecuredServicesTest {
    private static final String WRONG = "wrong-secret-3318";
    private static final Map<String, String> SCRAM = Map.of("sasl.mechanism", "SCRAM-SHA-512");
    private static final KafkaUser THAW = new KafkaUser("THAW_USER", "quote\"and\\slash;5527");
    private static final KafkaUser PRODUCER = new KafkaUser("PRODUCER_USER", "producer-secret-9104");

    @TempDir
    Path directory;

    private final StringBuilder printed = new StringBuilder();
    private Scenario it;

    @Test
    @Tag("slow")
    void migratesWithOnlyThePrintedAclsRefusesWrongCredentialsAndShowsNoSecret() throws Exception {
        try (Sandbox sandbox = Sandbox.start(directory.resolve("a sandbox"), Sandbox.Extra.SECURITY)) {
            Environment owner = new Environment(sandbox.environment());
            try (Scenario scenario = new Scenario(directory, signedInAs(THAW, owner))) {
                it = scenario.orders().insertOrders(20);
                createKafkaUsers(owner);
                eventually().untilAsserted(() -> thaw(it.environment, "init").exits(0));
                refusesWrongCredentials();
                migrates();
                for (String secret : secrets(owner)) {
                    assertThat(printed).doesNotContain(secret);
                    assertThat(text(directory.resolve("a sandbox/logs"))).doesNotContain(secret);
                }
            }
        }
    }

    private void createKafkaUsers(Environment owner) throws IOException {
        String script = thaw(owner, "init", "--print").exits(0).out();
        try (KafkaClients kafka = new KafkaClients(owner, Map.of(), Clock.systemUTC())) {
            THAW.create(kafka.admin(), script);
            PRODUCER.create(kafka.admin(), script);
        }
        setKafka("sasl.mechanism: SCRAM-SHA-512");
    }

    private void refusesWrongCredentials() throws Exception {
        refuses("Kafka refused the sign-in", "KAFKA_PASSWORD", WRONG);
        refuses("Kafka denied access", "KAFKA_USER", PRODUCER.name(), "KAFKA_PASSWORD", PRODUCER.password());
        refuses("set KAFKA_CA_FILE", "KAFKA_CA_FILE", "");
        refuses("Check CLICKHOUSE_USER and CLICKHOUSE_PASSWORD", "CLICKHOUSE_PASSWORD", WRONG);
        refuses("set CLICKHOUSE_CA_FILE", "CLICKHOUSE_CA_FILE", "");
        refuses(
                "Check the host's name",
                "CLICKHOUSE_URL",
                it.environment.require("CLICKHOUSE_URL").replace("127.0.0.1", "localhost"));
        refuses("Check SCHEMA_REGISTRY_USER and", "SCHEMA_REGISTRY_PASSWORD", WRONG);
        refuses("set SCHEMA_REGISTRY_CA_FILE", "SCHEMA_REGISTRY_CA_FILE", "");

        String key = "SNOWFLAKE_PRIVATE_KEY_PATH";
        byte[] another = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        refuses(
                "JWT token is invalid",
                key,
                keyFile("PRIVATE KEY", Base64.getMimeEncoder().encodeToString(another)));
        refuses("Cannot use the key in SNOWFLAKE_PRIVATE_KEY_PATH", key, keyFile("PRIVATE KEY", WRONG));
        refuses("Set SNOWFLAKE_PRIVATE_KEY_PASSPHRASE", key, keyFile("ENCRYPTED PRIVATE KEY", WRONG));
        refuses("does not name a file", key, Files.readString(Path.of(it.environment.require(key))));
        refuses("access token is invalid", key, "", "SNOWFLAKE_TOKEN", WRONG);
        refuses("Incorrect username or password", key, "", "SNOWFLAKE_TOKEN", "", "SNOWFLAKE_PASSWORD", WRONG);

        String config = Files.readString(it.configFile);
        setKafka("sasl.jaas.config: 'org.apache.kafka.common.security.scram.ScramLoginModule required password=\"a\""
                + WRONG + ";'");
        refuses("`sasl.jaas.config` under `kafka:` is malformed");
        Files.writeString(it.configFile, config);
    }

    /** {@code run} signs in to Snowflake with the key pair, and the commands with the token. */
    private void migrates() throws Exception {
        Environment withToken = with(it.environment, "SNOWFLAKE_PRIVATE_KEY_PATH", "");
        try (ThawProcess run = new ThawProcess(it, "run", "--verbose");
                TableProducer producer = TableProducer.open(
                        it.name, it.expand("$C.orders"), signedInAs(PRODUCER, it.environment), SCRAM)) {
            producer.upsert(Scenario.order(20, "before")).join();
            eventually()
                    .untilAsserted(
                            () -> assertThat(it.status().gate().reasons()).isEmpty());
            thaw(withToken, "check").exits(0);
            thaw(withToken, "cutover", "--yes", "--wait", "90s").exits(0);
            eventually().until(() -> producer.topic().endsWith(".main"));
            producer.upsert(Scenario.order(21, "after")).join();
            thaw(withToken, "status", "--json").exits(0);
            thaw(withToken, "complete", "--yes", "--wait", "90s").exits(0);
            assertThat(run.isAlive()).isTrue();
        }
        assertThat(it.clickhouse("SELECT count(), countIf(note != 'old') FROM $C.orders"))
                .isEqualTo("22\t2");
        String log = Files.readString(Path.of("target", "processes", it.name + ".log"));
        assertThat(log).contains("The backfill shipped").doesNotContain("denied access");
        printed.append(log);
        try (Stream<Path> files = Files.list(directory)) {
            printed.append(Files.readString(files.filter(file -> file.toString().endsWith(".record.md"))
                    .findAny()
                    .orElseThrow()));
        }
    }

    private void refuses(String message, String... variables) {
        Result result = thaw(with(it.environment, variables), "init").exits(2);
        assertThat(result.out()).isEmpty();
        assertThat(result.err().lines().findFirst().orElseThrow()).contains(message);
        assertThat(result.err().lines().skip(1).findFirst().orElseThrow())
                .as("the start of the stack trace")
                .matches("[\\w.]+Exception: .*");
    }

    private Result thaw(Environment environment, String... arguments) {
        Result result = it.thaw(
                environment,
                "",
                Stream.concat(Stream.of("--verbose"), Stream.of(arguments)).toArray(String[]::new));
        printed.append(result.out()).append(result.err());
        return result;
    }

    private void setKafka(String property) throws IOException {
        Files.writeString(
                it.configFile, Files.readString(it.configFile).replace("kafka: {", "kafka: {" + property + ", "));
    }

    private String keyFile(String kind, String body) throws IOException {
        String label = kind + "-----\n";
        return Files.writeString(directory.resolve("key.p8"), "-----BEGIN " + label + body + "\n-----END " + label)
                .toString();
    }

    private static List<String> secrets(Environment owner) throws IOException {
        List<String> secrets = new ArrayList<>(List.of(WRONG, "slash;5527", PRODUCER.password()));
        Stream.of("KAFKA_PASSWORD", "CLICKHOUSE_PASSWORD", "SCHEMA_REGISTRY_PASSWORD", "SNOWFLAKE_TOKEN")
                .map(owner::require)
                .forEach(secret -> {
                    secrets.add(secret);
                    secrets.add(Base64.getEncoder().encodeToString(("thaw:" + secret).getBytes(UTF_8)));
                });
        secrets.add(Files.readAllLines(Path.of(owner.require("SNOWFLAKE_PRIVATE_KEY_PATH")))
                .get(10));
        return secrets;
    }

    private static String text(Path logs) throws IOException {
        StringBuilder text = new StringBuilder();
        try (Stream<Path> files = Files.list(logs)) {
            for (Path file : files.toList()) {
                text.append(new String(Files.readAllBytes(file), UTF_8));
            }
        }
        return text.toString();
    }

    private static Environment signedInAs(KafkaUser user, Environment environment) {
        return with(environment, "KAFKA_USER", user.name(), "KAFKA_PASSWORD", user.password());
    }

    private static Environment with(Environment environment, String... namesAndValues) {
        Map<String, String> variables = new HashMap<>(environment.variables());
        for (int i = 0; i < namesAndValues.length; i += 2) {
            variables.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return new Environment(variables);
    }
}
