package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MistakesTest extends ScenarioTest {
    private static final String WRONG = "wrong-secret-6071";

    @Tag(RealSnowflake.STAND_IN)
    @ParameterizedTest
    @CsvSource({
        "SNOWFLAKE_PASSWORD, Snowflake refused the sign-in",
        "CLICKHOUSE_PASSWORD, Check CLICKHOUSE_USER and CLICKHOUSE_PASSWORD",
        "SCHEMA_REGISTRY_PASSWORD, Check SCHEMA_REGISTRY_USER and SCHEMA_REGISTRY_PASSWORD"
    })
    void aWrongPasswordIsNamedAndNotShown(String variable, String message) {
        it.orders();
        assertOneMessage(it.thaw(with(variable, WRONG), "", "init").exits(2), message);
        it.init();
        assertOneMessage(it.thaw(with(variable, WRONG), "", "run").exits(2), message);
    }

    @ParameterizedTest
    @CsvSource({
        "SNOWFLAKE_URL, http://, Cannot reach Snowflake",
        "CLICKHOUSE_URL, http://, Cannot reach ClickHouse",
        "SCHEMA_REGISTRY_URL, http://, Cannot reach the schema registry",
        "KAFKA_BOOTSTRAP_SERVERS, '', Kafka did not answer"
    })
    void anUnreachableServiceIsNamed(String variable, String scheme, String message) throws IOException {
        // Bound and not listening, so that the port refuses connections and nobody else takes it.
        try (java.net.Socket closed = new java.net.Socket()) {
            closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            Environment environment = with(variable, scheme + "127.0.0.1:" + closed.getLocalPort());
            assertOneMessage(it.orders().thaw(environment, "", "init").exits(3), message);
        }
    }

    @Test
    void aMissingTableIsNamed() {
        it.config("tables: [{source: $S.NOWHERE, target: $C.nowhere, key: [ID]}]");
        assertOneMessage(it.thaw("init").exits(2), it.expand("Snowflake has no table $S.NOWHERE"));
    }

    @Test
    void aMisspeltKeyIsNamed() {
        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], orderby: [PLACED]}]");
        assertOneMessage(
                it.thaw("init").exits(2),
                "`tables[0].orderby` is not a setting. Known here: source, target, view, key, time, writers, orderBy");
    }

    @Test
    void aCommandBeforeInitSaysToRunIt() {
        assertOneMessage(it.orders().thaw("status").exits(2), "Run `thaw init` first");
    }

    @Test
    void anAddressWithAPasswordInItIsRefusedAndNotShown() {
        Environment environment = with("CLICKHOUSE_URL", "http://default:" + WRONG + "@127.0.0.1:1");
        assertOneMessage(it.orders().thaw(environment, "", "init").exits(2), "CLICKHOUSE_URL must look like");
    }

    @Test
    void verifyCannotTellWhileThawIsNotRunning() {
        assertOneMessage(it.orders().init().thaw("verify", "--wait", "1s").exits(3), "Thaw is not running");
    }

    @Test
    void initRefusesASettingThatStoredRowsDependOn() {
        it.orders().init().config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED}]");
        assertOneMessage(it.thaw("init").exits(2), "`orderBy` has changed");
    }

    @Test
    @Tag("slow")
    void aProducerThatWritesToMainBeforeTheCutoverClosesTheGate() {
        it.orders().migrate().awaitOpenGate();

        it.send(it.topics().main(), 0, new byte[] {0});

        it.awaitGateReason("before the cutover. Neither warehouse has those records");
    }

    private Environment with(String variable, String value) {
        Map<String, String> variables = new HashMap<>(it.environment.variables());
        variables.put(variable, value);
        return new Environment(variables);
    }

    private void assertOneMessage(Result result, String message) {
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains(message).hasLineCount(1).doesNotContain(WRONG);
        it.environment.variables().forEach((name, value) -> {
            if (name.endsWith("PASSWORD")) {
                assertThat(result.err()).doesNotContain(value);
            }
        });
    }
}
