package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The ways to sign in that managed services have, in a secured sandbox. Every credential is static or comes from {@link TokenServer}. */
@Tag("slow")
@ResourceLock(Services.ANOTHER_SANDBOX)
@StartsEarly
class SignInTest {
    private static final String KEY = "SNOWFLAKE_PRIVATE_KEY_PATH";
    private static final String WRONG = "wrong-secret-6620";

    @TempDir
    private static Path directory;

    private static Sandbox sandbox;
    private Scenario it;
    private TokenServer tokens;

    @BeforeAll
    static void startSandbox() {
        sandbox = Sandbox.start(directory.resolve("sandbox"), Sandbox.Extra.SECURITY);
    }

    @AfterAll
    static void stopSandbox() {
        sandbox.close();
    }

    @BeforeEach
    void begin() throws Exception {
        it = new Scenario(directory, new Environment(sandbox.environment()))
                .orders()
                .insertOrders(3);
        tokens = it.closeLater(new TokenServer(it.environment));
    }

    @AfterEach
    void end() throws Exception {
        it.close();
    }

    private void setKafka(String property) throws IOException {
        Files.writeString(
                it.configFile, Files.readString(it.configFile).replace("kafka: {", "kafka: {" + property + ", "));
    }

    @Test
    void aTableMovesWithOAuthForKafkaAndForSnowflake() throws IOException {
        setKafka("sasl.oauthbearer.token.endpoint.url: '" + tokens.url() + "'");
        it.environment = it.with(
                "KAFKA_USER",
                TokenServer.CLIENT,
                "KAFKA_PASSWORD",
                TokenServer.SECRET,
                KEY,
                "",
                "SNOWFLAKE_TOKEN",
                "",
                "SNOWFLAKE_OAUTH_TOKEN_URL",
                tokens.url(),
                "SNOWFLAKE_OAUTH_CLIENT_ID",
                TokenServer.CLIENT,
                "SNOWFLAKE_OAUTH_CLIENT_SECRET",
                TokenServer.SECRET);

        assertThat(it.thaw(it.with("KAFKA_PASSWORD", WRONG), "", "--verbose", "init")
                        .exits(2)
                        .err())
                .contains("Thaw got no token for Kafka")
                .doesNotContain(WRONG);
        assertThat(it.thaw(it.with("SNOWFLAKE_OAUTH_CLIENT_SECRET", WRONG), "", "--verbose", "init")
                        .exits(2)
                        .err())
                .contains("Thaw got no token for Snowflake")
                .doesNotContain(WRONG);
        it.migrate().snowflake("DELETE FROM $S.ORDERS WHERE ID = 0");

        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(2);
    }

    @Test
    void kafkaTakesAnIamSignatureOfTheRightKeyAlone() throws IOException {
        setKafka("sasl.mechanism: AWS_MSK_IAM");
        String secret = it.environment.require("KAFKA_PASSWORD");
        it.environment = it.with(
                "AWS_ACCESS_KEY_ID",
                it.environment.require("KAFKA_USER"),
                "AWS_SECRET_ACCESS_KEY",
                secret,
                "AWS_REGION",
                "eu-west-1",
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "KAFKA_USER",
                "",
                "KAFKA_PASSWORD",
                "");

        try (ThawProcess wrong = new ThawProcess(it, it.with("AWS_SECRET_ACCESS_KEY", WRONG), "init")) {
            assertThat(wrong.exitCode()).isEqualTo(2);
        }
        try (ThawProcess right = new ThawProcess(it, "init")) {
            assertThat(right.exitCode()).as(right.output()).isZero();
            assertThat(right.output())
                    .contains("Kafka refused the sign-in", "is set up")
                    .doesNotContain(secret, WRONG);
        }
    }

    @Test
    void aTokenThatIsReplacedIsUsedWithNoRestart() throws IOException {
        Path file =
                Files.writeString(directory.resolve("token"), "\uFEFF" + tokens.token(Duration.ofMinutes(10)) + "\r\n");
        it.environment = it.with(KEY, "", "SNOWFLAKE_TOKEN_PATH", file.toString(), "SNOWFLAKE_AUTHENTICATOR", "oauth");

        outlasts(
                file,
                tokens.token(Duration.ofSeconds(-1)),
                tokens.token(Duration.ofMinutes(10)),
                "Invalid OAuth access token");
    }

    @Test
    void aKeyThatIsReplacedIsUsedWithNoRestart() throws Exception {
        Path file = Files.copy(Path.of(it.environment.require(KEY)), directory.resolve("key.p8"));
        it.environment = it.with(KEY, file.toString());
        byte[] retired = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        String pem = Files.readString(file);

        outlasts(
                file,
                pem.replaceFirst("(?s)\n[^-]+\n", "\n" + Base64.getMimeEncoder().encodeToString(retired) + "\n"),
                pem,
                "JWT token is invalid");
    }

    /** A restart of the stand-in ends the sessions, which would otherwise outlive the credential. */
    private void outlasts(Path file, String refused, String renewed, String refusal) throws IOException {
        it.migrate();
        Files.writeString(file, refused);
        sandbox.restart(Sandbox.Service.SNOWFLAKE);
        it.awaitGateReason(refusal);

        Files.writeString(file, renewed);
        it.snowflake("DELETE FROM $S.ORDERS WHERE ID = 0");

        it.awaitInClickHouse("SELECT count() FROM $C.orders_current", "2");
    }
}
