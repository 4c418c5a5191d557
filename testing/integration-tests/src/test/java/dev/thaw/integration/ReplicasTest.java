package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * The sandbox cannot run a replicated table. These tests put a proxy in front of a plain one, which calls its engine
 * replicated and misbehaves as ClickHouse's source says that replicas do.
 */
class ReplicasTest extends ScenarioTest {
    private static final Pattern SESSION = Pattern.compile("session_id=([\\w-]+)");

    private static HttpProxy.Request asReplicated(HttpProxy.Request request) {
        if (request.body().startsWith("SYSTEM SYNC REPLICA")) {
            return request.withBody("SELECT 1");
        }
        return request.withBody(request.body()
                .replace(
                        "SELECT any(engine) FROM system.tables",
                        "SELECT concat('Replicated', any(engine)) FROM system.tables"));
    }

    @Test
    void aTableThatIsNotReplicatedIsRefusedBehindALoadBalancer() {
        AtomicInteger turn = new AtomicInteger();
        HttpProxy balancer = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, server) -> {
            String host = request.body().contains("hostName()") ? "'node" + turn.incrementAndGet() % 2 + "'" : "";
            return server.apply(request.withBody(request.body().replace("hostName()", host)));
        }));
        String refusal = "leads to several servers";

        assertThat(it.orders().thaw(balancer.environment(), "", "init").exits(2).toString())
                .contains(refusal);
        it.init().start(RoleName.BRIDGE);
        it.start(balancer.environment(), RoleName.SINK_CLICKHOUSE).awaitGateReason(refusal);
    }

    @Test
    void aRowThatSomeoneElseInsertedIsFoundBehindALoadBalancer() {
        it.orders()
                .insertOrders(3)
                .migrate()
                .clickhouse("INSERT INTO $C.orders (id, placed, note) VALUES (9, '2024-01-01 00:00:09', 'foreign')");
        Set<String> synced = ConcurrentHashMap.newKeySet();
        AtomicInteger requests = new AtomicInteger();
        String hide = "&additional_table_filters="
                + URLEncoder.encode(it.expand("{'$C.orders':'_version != 0'}"), UTF_8)
                        .replace("+", "%20");
        HttpProxy proxy = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, clickhouse) -> {
            Matcher session = SESSION.matcher(request.uri());
            String id = session.find() ? session.group(1) : "";
            if (request.body().startsWith("SYSTEM SYNC REPLICA")) {
                synced.add(id);
                return clickhouse.apply(asReplicated(request));
            }
            // Every second request goes to a replica that has neither the session nor the row.
            boolean elsewhere = !id.isEmpty() && requests.incrementAndGet() % 2 == 0;
            boolean hidden =
                    elsewhere || !synced.contains(id) || request.uri().contains("select_sequential_consistency=1");
            String uri = elsewhere ? request.uri().replace(id, id + "-elsewhere") : request.uri();
            return clickhouse.apply(asReplicated(request).withUri(uri + (hidden ? hide : "")));
        }));

        Result verified = it.thaw(proxy.environment(), "", "verify");

        assertThat(verified.exits(1).out()).contains("key 9 is in ClickHouse only");
    }

    @Test
    void anInsertThatIsPlainlyRefusedIsSentAgainWithNoWaitForItsDeadline() {
        it.orders().init().start(RoleName.BRIDGE);
        it.producer().upsert(order(1, "new")).join();
        AtomicInteger inserts = new AtomicInteger();
        String stopped = "SELECT " + Instant.now().plusSeconds(60).toEpochMilli();
        HttpProxy proxy = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, clickhouse) -> {
            if (request.isInsert() && inserts.incrementAndGet() == 1) {
                return clickhouse.apply(request.withUri(request.uri() + "&allow_custom_error_code_in_throwif=1")
                        .withBody(request.body()
                                .replaceFirst("throwIf\\(.*?deadline'", "throwIf(1, 'Too many parts', toInt32(252)")));
            }
            // The server's clock stands still, so a sink that waits for the deadline waits for ever.
            return clickhouse.apply(asReplicated(
                    request.withBody(request.body().replace("SELECT toUnixTimestamp64Milli(now64(3))", stopped))));
        }));

        it.start(proxy.environment(), RoleName.SINK_CLICKHOUSE);

        it.awaitInClickHouse("SELECT count() FROM $C.orders", "1");
        assertThat(inserts).hasValue(2);
    }

    @Test
    void anInsertThatCommitsAfterTheSinkHasLookedIsStoredOnce() {
        it.orders().init().start(RoleName.BRIDGE).clickhouse("SYSTEM STOP MERGES $C.orders");
        eventually().until(() -> it.context().evidence(it.table()).bridge().checkpoint() != null);
        it.producer().upsert(order(1, "new")).join();
        AtomicReference<HttpProxy.Request> late = new AtomicReference<>();
        CompletableFuture<Integer> committed = new CompletableFuture<>();
        HttpProxy proxy = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, clickhouse) -> {
            if (request.isInsert() && late.compareAndSet(null, request)) {
                return null;
            } else if (request.isInsert() && !committed.isDone()) {
                // The first insert passed its deadline check long ago, and commits only now.
                committed.complete(clickhouse
                        .apply(late.get().withBody(late.get().body().replace("now64(3)", "toDateTime64(0, 3)")))
                        .status());
            }
            // The server's clock jumps, so that the test need not wait out the deadline.
            String clock = "SELECT toUnixTimestamp64Milli(now64(3))";
            return clickhouse.apply(asReplicated(
                    late.get() == null
                            ? request
                            : request.withBody(request.body().replace(clock, clock + " + 90000"))));
        }));

        it.start(proxy.environment(), RoleName.SINK_CLICKHOUSE);
        eventually()
                .until(() -> it.context()
                        .evidence(it.table())
                        .clickhouse()
                        .filter(sink -> sink.rows() == 1)
                        .isPresent());

        assertThat(committed).isCompletedWithValue(200);
        assertThat(it.clickhouse("SELECT count() FROM $C.orders")).isEqualTo("1");
    }
}
