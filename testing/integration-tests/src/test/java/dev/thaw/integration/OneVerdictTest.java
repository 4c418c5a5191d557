package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.version.Positions;
import dev.thaw.producer.TableProducer;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A record is in both warehouses or in neither, whatever one role is told. */
class OneVerdictTest extends ScenarioTest {
    private static final String IN_CLICKHOUSE = "SELECT id, note FROM $C.orders FINAL ORDER BY id";
    private static final String IN_SNOWFLAKE = "SELECT ID, NOTE FROM $S.ORDERS ORDER BY ID";

    @Test
    void aRegistryThatDeniesASchemaToOneRoleLosesNoRow() {
        it.orders().init();
        int id = ProducerSchemas.register(it, it.table(), "own");
        AtomicInteger denials = new AtomicInteger(1);
        HttpProxy registry = it.closeLater(
                ProducerSchemas.denying(it.environment, asked -> asked == id && denials.getAndDecrement() > 0));
        it.start(registry.environment(), RoleName.SINK_SNOWFLAKE).start(RoleName.BRIDGE);
        eventually().until(() -> it.context().evidence(it.table()).bridge().first() != null);

        ProducerSchemas.send(it, it.table(), id, order(1, "kept"));
        eventually().until(() -> denials.get() <= 0);
        it.start().verifyEqual();

        assertThat(it.snowflake(IN_SNOWFLAKE)).isEqualTo("1\tkept");
        assertThat(it.clickhouse(IN_CLICKHOUSE)).isEqualTo("1\tkept");
    }

    @Tag("slow")
    @Test
    void aRecordThatOneRoleHasGivenUpOnIsADeadLetterForAllAndCanBeRetried() {
        it.orders().init();
        int id = ProducerSchemas.register(it, it.table(), "late");
        HttpProxy registry = it.closeLater(ProducerSchemas.denying(it.environment, asked -> asked == id));
        it.start(registry.environment(), RoleName.SINK_SNOWFLAKE);
        ProducerSchemas.send(it, it.table(), id, order(1, "given up"));
        eventually()
                .until(() -> it.context()
                        .evidence(it.table())
                        .snowflake()
                        .filter(sink -> !sink.applied().equals(Positions.start(2)))
                        .isPresent());

        it.start().awaitDeadLetters(1);
        assertThat(it.verifyEqual().get("rows").asLong()).isZero();
        assertThat(it.clickhouse("SELECT count() FROM $C.orders")).isEqualTo("0");

        it.stop(RoleName.SINK_SNOWFLAKE).thaw("dead-letters", "retry").exits(0);
        it.awaitInClickHouse(IN_CLICKHOUSE, "1\tgiven up");
        it.start(registry.environment(), RoleName.SINK_SNOWFLAKE).verifyEqual();
        assertThat(it.snowflake(IN_SNOWFLAKE)).isEqualTo("1\tgiven up");
    }

    @Test
    @Tag("slow")
    void aRecordThatBreaksAConstraintInSnowflakeIsDeadLetteredAlone() {
        it.orders().insertOrders(2).migrate();
        TableProducer producer = it.producer();
        it.snowflake("ALTER TABLE $S.ORDERS ADD CONSTRAINT POLITE CHECK (NOTE <> 'rude') ENABLE NOVALIDATE");

        // ClickHouse is faster, and has these before anyone knows of the constraint.
        producer.upsert(order(1, Instant.EPOCH, "rude"));
        producer.upsert(order(2, "fine"));
        it.awaitDeadLetters(1);
        it.verifyEqual();
        assertThat(it.clickhouse(IN_CLICKHOUSE)).isEqualTo("0\told\n1\told\n2\tfine");

        it.stop(RoleName.SINK_SNOWFLAKE);
        producer.upsert(order(3, "earlier"));
        producer.upsert(order(3, "rude"));
        producer.upsert(order(4, "rude"));
        producer.flush();
        it.start(RoleName.SINK_SNOWFLAKE).awaitDeadLetters(3);
        it.verifyEqual();

        assertThat(it.snowflake(IN_SNOWFLAKE)).isEqualTo("0\told\n1\told\n2\tfine\n3\tearlier");
        assertThat(it.clickhouse("SELECT id, note FROM $C.orders WHERE id > 2")).isEqualTo("3\tearlier");
        assertThat(it.thaw("dead-letters", "list").exits(0).out()).contains("POLITE");
    }

    @Test
    void aRetryLosesToALaterWriteThatNoSinkHasSeen() {
        it.orders().migrate();
        LongStream.range(5_000, 5_003)
                .forEach(id -> ProducerSchemas.misroute(it, it.table(), order(id, Instant.EPOCH, "old")));
        it.awaitDeadLetters(3);
        it.stop();

        it.producer().upsert(order(5_000, Instant.EPOCH, "newer")).join();
        it.snowflake("INSERT INTO $S.ORDERS VALUES (5001, '2024-01-01', 'newer')");
        Result retry = it.thaw("dead-letters", "retry");
        it.start().verifyEqual();

        assertThat(it.snowflake(IN_SNOWFLAKE)).isEqualTo("5000\tnewer\n5001\tnewer\n5002\told");
        assertThat(retry.exits(1).out())
                .contains("retried 1 dead letter", "may have been written since", "do not agree on its key");
    }
}
