package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.operations.Context;
import dev.thaw.operations.run.Roles;
import dev.thaw.protocol.progress.Health;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.runtime.role.Role;
import dev.thaw.runtime.role.RoleRunner;
import dev.thaw.snowflake.Snowflake;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RoleHealthTest extends ScenarioTest {
    @Test
    void aWorkerThatDiesIsUnhealthyWithANextStepAndIsRunAgain() {
        it.orders().init();
        AtomicReference<Runnable> step = new AtomicReference<>(() -> {
            throw new StackOverflowError("too deep");
        });
        RoleRunner runner = run(RoleName.FORWARDER, (lease, control) -> {
            step.get().run();
            lease.worked();
            lease.await(() -> false);
        });
        eventually()
                .untilAsserted(
                        () -> assertThat(evidence().trouble(RoleName.FORWARDER).orElse(""))
                                .contains("forwarder is waiting: ", "`thaw run --verbose`", "too deep"));

        step.set(() -> {
            Thread.currentThread().interrupt();
            throw new OutOfMemoryError("Java heap space");
        });
        eventually().untilAsserted(() -> assertThat(problem(runner)).contains("THAW_OPTS"));

        step.set(() -> {});
        eventually().until(() -> evidence().trouble(RoleName.FORWARDER).isEmpty());
    }

    @Tag("slow")
    @Test
    void aWarehouseThatStopsAnsweringIsNamedUntilItAnswersAgain() throws IOException {
        TcpProxy clickhouse = it.closeLater(new TcpProxy(it.environment, "CLICKHOUSE_URL"));
        TcpProxy snowflake = it.closeLater(new TcpProxy(it.environment, "SNOWFLAKE_URL"));
        Environment proxied = snowflake.insteadIn(clickhouse.insteadIn(it.environment));
        it.orders().insertOrders(10).init();
        Context context = it.closeLater(Context.open(it.configFile, proxied, line -> {}));
        Roles roles = it.closeLater(new Roles(context, Set.of(RoleName.values()), List.of(it.table())));
        it.awaitOpenGate();

        clickhouse.pause();
        snowflake.pause();
        eventually().atMost(Duration.ofSeconds(45)).untilAsserted(() -> {
            assertThat(evidence().trouble(RoleName.SINK_CLICKHOUSE).orElse(""))
                    .contains("ClickHouse has not answered for 20s. Check");
            assertThat(evidence().trouble(RoleName.BRIDGE).orElse(""))
                    .contains("Snowflake has not answered for 20s. Check");
            assertThat(Http.get(roles.address().resolve("health")).exits(503).out())
                    .contains("\"bridge\":\"waiting\"", "\"forwarder\":\"working\"");
        });

        clickhouse.resume();
        snowflake.resume();
        eventually()
                .untilAsserted(() -> Http.get(roles.address().resolve("health")).exits(200));
    }

    @Tag("slow")
    @Test
    void aStuckStepOrALostQueryIsUnhealthyAndALongQueryIsNot() throws IOException {
        it.orders().insertOrders(1).init();
        TcpProxy proxy = it.closeLater(new TcpProxy(it.environment, "CLICKHOUSE_URL"));
        CompletableFuture<Void> never = new CompletableFuture<>();
        CompletableFuture<Void> queried = new CompletableFuture<>();
        RoleRunner stuck = run(RoleName.BRIDGE, once(lease -> {
            lease.worked();
            never.join();
        }));
        RoleRunner lost = run(RoleName.SINK_CLICKHOUSE, once(lease -> {
            try (ClickHouse server = new ClickHouse(proxy.insteadIn(it.environment), "test")) {
                server.now();
                proxy.forgetConnections();
                server.execute("SELECT 1");
            }
        }));
        RoleRunner honest = run(RoleName.PARITY_MONITOR, once(lease -> {
            try (ClickHouse server = new ClickHouse(it.environment, "test")) {
                String sql = "SELECT sum(sleepEachRow(1)) FROM numbers(72) SETTINGS max_block_size = 1";
                Waiting.result(CompletableFuture.runAsync(() -> server.execute(sql), Waiting.daemon("query")));
                queried.complete(null);
            }
        }));
        Snowflake holder = it.closeLater(it.context().snowflake("test"));
        holder.execute("BEGIN");
        holder.execute(it.expand("UPDATE $S.ORDERS SET NOTE = 'locked'"));
        CompletableFuture<Duration> waitedForLock = new CompletableFuture<>();
        RoleRunner queued = run(RoleName.SINK_SNOWFLAKE, once(lease -> {
            long start = System.nanoTime();
            try (Snowflake session = it.context().snowflake("test")) {
                catchThrowable(() -> session.execute(it.expand("UPDATE $S.ORDERS SET NOTE = 'queued'")));
            }
            waitedForLock.complete(Duration.ofNanos(System.nanoTime() - start));
        }));
        try {
            eventually().atMost(Duration.ofMinutes(3)).until(() -> {
                assertThat(problem(honest)).isEmpty();
                assertThat(problem(queued)).isEmpty();
                return queried.isDone();
            });
            assertThat(waitedForLock.join()).isGreaterThan(Duration.ofSeconds(25));
            eventually().atMost(Duration.ofSeconds(20)).untilAsserted(() -> {
                assertThat(problem(stuck)).contains("has been stuck for 1m");
                assertThat(problem(lost)).contains("ClickHouse is up, but");
            });
        } finally {
            never.complete(null);
            proxy.close();
        }
        eventually().untilAsserted(() -> assertThat(problem(stuck)).isEmpty());
    }

    private static Role once(Consumer<Lease> work) {
        return (lease, control) -> {
            work.accept(lease);
            lease.await(() -> false);
        };
    }

    private RoleRunner run(RoleName name, Role role) {
        return it.runner(name, role, List.of(it.table()));
    }

    private Evidence evidence() {
        return it.context().evidence(it.table());
    }

    private static String problem(RoleRunner runner) {
        return runner.health().values().stream()
                .map(Health::problem)
                .filter(Objects::nonNull)
                .findAny()
                .orElse("");
    }
}
