package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.TargetName;
import dev.thaw.sandbox.Sandbox;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/** How {@code thaw run} starts and stops. */
class RunTest extends ScenarioTest {
    private static final String A = "{source: $S.A, target: $C.a, key: [ID]}";
    private static final String B = "{source: $S.B, target: $C.b, key: [ID]}";

    @Test
    void aTableThatIsNotSetUpStopsNoOtherAndIsServedOnceItIs() throws Exception {
        it.snowflake("CREATE TABLE $S.A (ID INTEGER); CREATE TABLE $S.B (ID INTEGER)");
        it.config("tables: [" + A + "]").init().config("tables: [" + B + ", " + A + "]");

        ThawProcess run = it.closeLater(new ThawProcess(it, "run", "forwarder"));
        awaitOutput(run, "Running forwarder", it.expand("Not serving $S.B"), "Run `thaw init`");
        eventually().until(() -> isServed("a"));
        Http.get(health(run)).exits(503);

        it.init();
        eventually().until(() -> isServed("b"));
        eventually().untilAsserted(() -> Http.get(health(run)).exits(200));
        run.signal("TERM");
        assertThat(run.exitCode()).isZero();
    }

    @Test
    void runFailsAtOnceIfNoTableIsSetUp() {
        assertThat(it.orders().thaw("run").exits(2).err())
                .contains("Run `thaw init` first")
                .hasLineCount(1);
    }

    @Tag("slow")
    @Test
    void runWaitsForServicesThatAreSlowToStartAndSaysSo() throws Exception {
        it.orders().insertOrders(3).init();
        Environment slow = it.environment;
        List<TcpProxy> proxies = new ArrayList<>();
        for (String variable :
                List.of("KAFKA_BOOTSTRAP_SERVERS", "CLICKHOUSE_URL", "SNOWFLAKE_URL", "SCHEMA_REGISTRY_URL")) {
            TcpProxy proxy = it.closeLater(new TcpProxy(it.environment, variable));
            proxy.pause();
            proxies.add(proxy);
            slow = proxy.insteadIn(slow);
        }

        ThawProcess run = it.closeLater(new ThawProcess(it, slow, "run"));
        awaitOutput(
                run, "Waiting for Kafka", "Waiting for ClickHouse", "Waiting for Snowflake", "Waiting for the schema");

        proxies.forEach(TcpProxy::resume);
        it.awaitPhase(Phase.DUAL_WRITE);
    }

    @Tag("slow")
    @Test
    @ResourceLock(Services.ANOTHER_SANDBOX)
    void sigtermEndsRunInTenSecondsWithEveryServiceDown() throws Exception {
        try (Sandbox sandbox = Sandbox.start(directory.resolve("sandbox"));
                Scenario own = new Scenario(directory, new Environment(sandbox.environment()))) {
            own.orders().insertOrders(3).init();
            ThawProcess run = own.closeLater(new ThawProcess(own, "run"));
            own.awaitPhase(Phase.DUAL_WRITE);
            sandbox.services().forEach(sandbox::kill);
            awaitOutput(run, " waits on ");

            run.signal("TERM");
            long start = System.nanoTime();
            assertThat(run.exitCode()).isZero();
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(12));
        }
    }

    private boolean isServed(String target) {
        return it.context()
                .evidence(it.context()
                        .migration()
                        .controlLog()
                        .current(new TargetName(it.name, target))
                        .table())
                .isRunning(RoleName.FORWARDER);
    }

    private static void awaitOutput(ThawProcess process, String... texts) {
        eventually()
                .failFast("the process has ended", () -> !process.isAlive())
                .untilAsserted(() -> assertThat(process.output()).contains(texts));
    }

    private static URI health(ThawProcess process) {
        Matcher address = Pattern.compile("Metrics are at (\\S+),").matcher(process.output());
        assertThat(address.find()).isTrue();
        return URI.create(address.group(1)).resolve("health");
    }
}
