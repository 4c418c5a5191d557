package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.producer.TableProducer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CutoverTest extends ScenarioTest {
    @Test
    void aSendThatIsInFlightAtTheFlipLandsAndARollbackBringsItToSnowflake() {
        it.orders().migrate();
        TableProducer slow = it.closeLater(TableProducer.open(
                it.name,
                it.expand("$C.orders"),
                it.environment,
                Map.of("linger.ms", "200000", "delivery.timeout.ms", "300000")));
        CompletableFuture<RecordMetadata> send = slow.upsert(order(1, "in flight"));

        it.cutover();
        assertThat(send).isNotDone();
        slow.flush();
        assertThat(send.join().topic()).endsWith(".dual");
        slow.upsert(order(1, "next"));
        slow.flush();

        it.verifyEqual();
        assertThat(it.clickhouse("SELECT note FROM $C.orders FINAL")).isEqualTo("next");
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS")).isEqualTo("0");
        slow.upsert(order(2, "other"));
        slow.flush();
        it.thaw("rollback", "--yes").exits(0);
        assertThat(it.snowflake("SELECT NOTE FROM $S.ORDERS ORDER BY ID")).isEqualTo("next\nother");
    }

    @Test
    void aProducerThatNeverFlipsLosesNothingAndStatusPointsItOut() {
        it.orders().migrate().clickhouse("SYSTEM STOP MERGES $C.orders");
        Load load = it.closeLater(
                new Load(id -> CompletableFuture.completedFuture(it.sendToDual((long) id, Instant.EPOCH, "stubborn"))));

        it.cutover();
        eventually()
                .untilAsserted(
                        () -> assertThat(it.thaw("status").exits(0).out()).contains("A producer has not flipped"));
        it.thaw("rollback", "--yes").exits(0);
        String sent = Integer.toString(load.stop().size());

        it.verifyEqual();
        assertThat(it.clickhouse("SELECT count() FROM $C.orders")).isEqualTo(sent);
        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS")).isEqualTo(sent);
    }

    @Tag(RealSnowflake.STAND_IN)
    @Test
    void aBrokenWayBackOrAFailingHookStopsTheCutover() {
        it.orders("hooks: {beforeCutover: [test -d ready], afterCutover: ['echo $THAW_TABLES > flipped']}")
                .withOnly("SELECT, INSERT, UPDATE, DELETE")
                .migrate()
                .awaitOpenGate();
        assertThat(it.thaw("cutover", "--yes").exits(1).err())
                .contains("The hook `test -d ready` failed", "Nothing was cut over");
        assertThat(directory.resolve("ready").toFile().mkdir()).isTrue();

        it.snowflake("REVOKE INSERT ON TABLE $S.ORDERS FROM ROLE $C_THAW");
        assertThat(it.thaw("cutover", "--yes").exits(1).err()).contains("there would be no way back");
        assertThat(it.status().phase()).isEqualTo(Phase.DUAL_WRITE);
        assertThat(directory.resolve("flipped")).doesNotExist();

        it.snowflake("GRANT INSERT ON TABLE $S.ORDERS TO ROLE $C_THAW");
        it.cutover();
        assertThat(directory.resolve("flipped")).content().isEqualToIgnoringNewLines(it.expand("$C.orders"));
    }

    @Test
    void aCutoverThatIsKilledHalfwayIsFinishedByTheNext() {
        it.orders().migrate().stop(RoleName.FORWARDER);
        try (ThawProcess killed = new ThawProcess(it, "cutover", "--yes", "--force", "no forwarder")) {
            it.awaitPhase(Phase.CUT_OVER);
            assertThat(killed.isAlive()).isTrue();
        }

        it.start(RoleName.FORWARDER).cutover();

        assertThat(it.producer().upsert(order(1, "new")).join().topic()).endsWith(".main");
        assertThat(it.context().control(it.table()).history()).hasSize(2);
        it.verifyEqual();
    }

    @Tag("slow")
    @Test
    void aCutoverThatWasToldToWaitOutlastsRolesThatAreSlowToStart() {
        it.orders().init();
        CompletableFuture<Result> cutover = CompletableFuture.supplyAsync(
                () -> it.thaw("cutover", "--yes", "--wait", "3m"), task -> new Thread(task).start());

        eventually()
                .during(Duration.ofSeconds(25))
                .atMost(Duration.ofSeconds(40))
                .until(() -> !cutover.isDone());
        it.start();

        cutover.join().exits(0);
    }

    @Test
    void ofTwoOperatorsAtOnceOneWinsAndTheOtherIsTold() {
        it.orders().migrate().stop(RoleName.FORWARDER);
        TableControl before = it.context().control(it.table());
        CompletableFuture<Result> cutover = CompletableFuture.supplyAsync(
                () -> it.thaw("cutover", "--yes", "--force", "racing"), task -> new Thread(task).start());
        it.awaitPhase(Phase.CUT_OVER);

        it.thaw("rollback", "--yes").exits(0);

        assertThat(cutover.join().exits(1).err()).contains("someone has since moved it to DUAL_WRITE");
        // The phase is the same again, and still a decision that was checked before the race does not take effect.
        assertThatThrownBy(
                        () -> it.context().migration().controlLog().transition(before, Phase.CUT_OVER, List.of(), null))
                .hasMessageContaining("got there first");
        it.start(RoleName.FORWARDER).producer().upsert(order(1, "new")).join();
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(1);
    }
}
