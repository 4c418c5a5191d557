package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.thaw.model.control.TableControl;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class EndingTest extends ScenarioTest {
    @Test
    void completeWaitsForAllToBeResolvedAndWritesTheRecord() {
        it.quietFor("1h").orders().insertOrders(5).migrate();
        assertThat(it.thaw("complete", "--yes").exits(1).err()).contains("Run `thaw cutover` first");
        it.thaw("cutover", "--yes", "--force", "<b>the nightly job</b> is gone").exits(0);
        assertThat(it.thaw("abort", "--yes").exits(1).err()).contains("Run `thaw rollback` first");

        it.snowflake("UPDATE $S.ORDERS SET NOTE = 'too late' WHERE ID = 1");
        assertThat(it.thaw("complete", "--yes").exits(1).err()).contains("1 dead letter to resolve");
        assertThat(it.thaw("dead-letters", "list").exits(0).out()).contains("straight in Snowflake after the cutover");
        it.thaw("dead-letters", "dismiss").exits(0);
        assertThat(it.thaw("complete", "--yes").exits(0).out()).contains("Left for you");

        assertThat(directory.resolve(it.topics().prefix() + ".record.md"))
                .content(UTF_8)
                .contains(
                        "Outcome: COMPLETE",
                        "Rows shipped from Snowflake: 5",
                        "Forced, with the reason: \\<b\\>the nightly job",
                        "Overridden: Watched for foreign writes",
                        "1 dismissed by");
        it.producer().upsert(order(5, "afterwards")).join();
        eventually()
                .untilAsserted(() -> assertThat(it.clickhouse("SELECT count() FROM $C.orders FINAL"))
                        .isEqualTo("6"));
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS")).isEqualTo("5");
        it.thaw("rollback", "--yes").exits(1);
    }

    @Test
    void aMirrorEndsOnlyOnceItsTableHasBeenQuiet() {
        it.quietFor("4s")
                .orders()
                .config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], writers: snowflake}]")
                .migrate();
        Load load = it.closeLater(new Load(id -> {
            it.snowflake("INSERT INTO $S.ORDERS VALUES (" + id + ", '2024-01-01', 'new')");
            return CompletableFuture.completedFuture(null);
        }));
        load.awaitMore(3);

        assertThat(it.thaw("complete", "--yes").exits(1).err()).contains("cannot be completed yet", "stop that writer");

        int written = load.stop().size();
        eventually().until(() -> it.thaw("complete", "--yes").code() == 0);
        assertThat(it.clickhouse("SELECT count() FROM $C.orders FINAL")).isEqualTo(Integer.toString(written));
    }

    @Test
    void aMirrorThatIsWrittenDuringTheComparisonDoesNotEndEvenIfItHasNoChangeToken() {
        it.snowflake("CREATE TABLE $S.PLAIN (ID INT PRIMARY KEY); CREATE HYBRID TABLE $S.LIVE (ID INT PRIMARY KEY)");
        it.config("""
                tables:
                  - {source: $S.PLAIN, target: $C.plain, key: [ID], writers: snowflake}
                  - {source: $S.LIVE, target: $C.live, key: [ID], writers: snowflake}""").migrate();
        Set<String> written = ConcurrentHashMap.newKeySet();
        HttpProxy writing = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, clickhouse) -> {
            for (String table : List.of("plain", "live")) {
                if (request.body().contains("halfMD5") && request.body().contains(table) && written.add(table)) {
                    it.snowflake("INSERT INTO $S." + table + " VALUES (1)");
                }
            }
            return clickhouse.apply(request);
        }));

        for (String table : List.of("PLAIN", "LIVE")) {
            assertThat(it.thaw(writing.environment(), "", "complete", "--yes", "--table", it.expand("$S." + table))
                            .exits(1)
                            .err())
                    .contains("written or altered in Snowflake during the comparison");
        }

        eventually().until(() -> it.thaw("complete", "--yes").code() == 0);
        assertThat(it.clickhouse("SELECT count() FROM $C.live FINAL")).isEqualTo("1");
    }

    @Test
    void afterAnAbortProducersStillReachSnowflakeAndNoDataIsGone() {
        it.orders().insertOrders(5).migrate();
        TableControl readBefore = it.context().control(it.table());

        assertThat(it.thaw("abort", "--yes").exits(0).out()).contains("no longer kept up to date");

        assertThatNoException()
                .as("a role that has not seen the end yet takes the removed backlog for no fault")
                .isThrownBy(() -> it.context().migration().requireSameTopics(readBefore));

        it.producer().upsert(order(5, "afterwards")).join();
        it.send(it.topics().dual(), 0, new byte[] {1, 2, 3});
        eventually()
                .untilAsserted(() -> assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS"))
                        .isEqualTo("6"));
        eventually().until(() -> it.status().counts().deadLetters() == 1);
        assertThat(it.clickhouse("SELECT count() FROM $C.orders WHERE id < 5")).isEqualTo("5");
        assertThat(directory.resolve(it.topics().prefix() + ".record.md"))
                .content(UTF_8)
                .contains("Outcome: ABORTED");
    }
}
