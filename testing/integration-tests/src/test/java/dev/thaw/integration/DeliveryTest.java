package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.operations.Context;
import dev.thaw.operations.run.Roles;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The ClickHouse sink alone, with merges stopped so that a doubled row shows. */
class DeliveryTest extends ScenarioTest {
    private TableProducer producer;

    @BeforeEach
    void takeTheFirstCheckpoint() {
        it.orders().init().start(RoleName.BRIDGE).clickhouse("SYSTEM STOP MERGES $C.orders");
        eventually().until(() -> it.context().evidence(it.table()).bridge().checkpoint() != null);
        it.stop(RoleName.BRIDGE);
        producer = it.producer();
    }

    @Test
    @Tag("slow")
    void aRestartWith800000RecordsWaitingDeliversEachOnce() {
        it.start(RoleName.SINK_CLICKHOUSE);
        send(0, 1);
        awaitOnce(1);
        it.stop(RoleName.SINK_CLICKHOUSE);
        send(1, 800_001);

        // With so long an interval, the second batch is a full one however slow the machine is.
        it.insertInterval("1m").orders("insertThreads: 3").start(it.environment, RoleName.SINK_CLICKHOUSE);
        eventually().pollInterval(Duration.ofMillis(20)).until(() -> {
            ClickHouseProgress now = progress();
            return now.rows() > 400_000
                    || (now.attempt() != null && now.attempt().insert().wholeSince() == null);
        });
        it.stop(RoleName.SINK_CLICKHOUSE).start(RoleName.SINK_CLICKHOUSE);

        awaitOnce(800_001);
        it.clickhouse("SYSTEM FLUSH LOGS");
        assertThat(
                        it.clickhouse(
                                "SELECT count() > 0 FROM system.query_log WHERE match(query_id, '^thaw-.{36}-1$') AND log_comment LIKE '%$C%'"))
                .as("a batch went in pieces")
                .isEqualTo("1");
    }

    @Test
    @Tag("slow")
    void tooManyPartsMeansWaitingAndThenEachRowOnce() {
        it.clickhouse(
                "ALTER TABLE $C.orders MODIFY SETTING parts_to_throw_insert = 1, max_avg_part_size_for_too_many_parts = 0");
        it.start(RoleName.SINK_CLICKHOUSE);
        send(0, 1);
        awaitOnce(1);

        send(1, 500);
        it.awaitGateReason("Too many parts");
        Set<String> attempts = new HashSet<>();
        eventually().until(() -> {
            attempts.add(progress().attempt().insert().token());
            return attempts.size() >= 3;
        });
        it.clickhouse("ALTER TABLE $C.orders RESET SETTING parts_to_throw_insert");

        awaitOnce(500);
        assertThat(it.status().counts().deadLetters()).isZero();
    }

    @Test
    void anInsertThatLandedWithNoAnswerIsNotRepeatedEvenIfItsTokenIsForgotten() throws IOException {
        forgetTokens();
        InsertProxy.Fault insert = startSinkWithItsFirstInsertHeld().insert;

        insert.release().complete(null);

        assertThat(insert.status().join()).isEqualTo(200);
        send(500, 600);
        awaitOnce(600);
    }

    @Test
    void aStalledSinkThatWakesAfterItsReplacementDoublesNothing() throws IOException {
        forgetTokens();
        Stalled stalled = startSinkWithItsFirstInsertHeld();
        stalled.roles.stop();
        it.start(RoleName.SINK_CLICKHOUSE);
        send(500, 600);
        awaitOnce(600);

        stalled.insert.release().complete(null);

        assertThat(stalled.insert.status().join()).isEqualTo(500);
        awaitOnce(600);
    }

    @Test
    void aTopicThatWasCreatedAgainIsNamed() {
        it.start(RoleName.SINK_CLICKHOUSE);
        send(0, 10);
        awaitOnce(10);
        String dual = it.topics().dual();

        Waiting.result(admin().deleteTopics(List.of(dual)).all());
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> Waiting.result(admin().createTopics(List.of(new NewTopic(dual, 2, (short) 1)))
                        .all()));

        it.awaitGateReason(dual + " was deleted and created again");
        assertThat(it.thaw("verify").exits(1).err()).contains(dual, "docs/failures.md");
        eventually()
                .untilAsserted(() -> assertThat(it.context()
                                .migration()
                                .progress(it.table())
                                .get(ProgressStore.health(RoleName.SINK_CLICKHOUSE))
                                .orElseThrow()
                                .problem())
                        .contains("created again"));
    }

    @Test
    void recordsThatRetentionTookAreNamedAndNotSkipped() {
        send(0, 100);
        Waiting.result(admin().deleteRecords(
                        Map.of(new TopicPartition(it.topics().dual(), 0), RecordsToDelete.beforeOffset(7)))
                .all());

        it.start(RoleName.SINK_CLICKHOUSE);

        it.awaitGateReason(
                "Kafka no longer has offsets 0 to 6 of " + it.topics().dual() + "-0");
        assertThat(progress().applied().live().at(0)).isZero();
    }

    private record Stalled(Roles roles, InsertProxy.Fault insert) {}

    private Stalled startSinkWithItsFirstInsertHeld() throws IOException {
        InsertProxy proxy = it.closeLater(new InsertProxy(it.environment));
        InsertProxy.Fault insert = proxy.holdNextInsert();
        send(0, 500);
        Context context = it.closeLater(Context.open(it.configFile, proxy.environment(), line -> {}));
        Roles roles = it.closeLater(new Roles(context, Set.of(RoleName.SINK_CLICKHOUSE), List.of(it.table())));
        eventually().until(insert.arrived()::isDone);
        return new Stalled(roles, insert);
    }

    private void forgetTokens() {
        it.clickhouse("ALTER TABLE $C.orders MODIFY SETTING non_replicated_deduplication_window = 0");
    }

    private void send(int from, int to) {
        IntStream.range(from, to).forEach(id -> producer.upsert(order(id, "new")));
        producer.flush();
    }

    private void awaitOnce(long rows) {
        eventually().until(() -> progress().rows() >= rows);
        assertThat(it.clickhouse("SELECT count(), uniqExact(id), max(id) + 1 FROM $C.orders")
                        .split("\t"))
                .containsOnly(Long.toString(rows));
    }

    private ClickHouseProgress progress() {
        return it.context()
                .migration()
                .progress(it.table())
                .get(ProgressStore.CLICKHOUSE)
                .orElse(ClickHouseProgress.start(2));
    }

    private Admin admin() {
        return it.context().kafka().admin();
    }
}
