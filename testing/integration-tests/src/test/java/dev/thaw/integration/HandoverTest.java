package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the relay asks of Kafka and the warehouses. Its rules have quick tests in its own module. */
@Tag("slow")
class HandoverTest extends ScenarioTest {
    private static final String UNCHANGED = "__debezium_unavailable_value";

    private UsersTopic topic;

    @BeforeEach
    void createTopic() {
        topic = new UsersTopic(it);
    }

    private void configure(String format, String start, String more) {
        it.config("tables: [{source: $S.EVENTS, target: $C.events, topic: {name: %s, format: %s, start: %s}, %s}]"
                .formatted(topic.name, format, start, more));
    }

    private void awaitRelay(String text) {
        eventually()
                .untilAsserted(
                        () -> assertThat(it.status().work().relay().text()).contains(text));
    }

    @Test
    void aGroupWithNoMembersAndRowsThatItDidNotCommitWaitForTheOperator() {
        it.snowflake(
                "CREATE TABLE $S.EVENTS (ID NUMBER(18,0), META VARIANT, LOADED TIMESTAMP_LTZ DEFAULT CURRENT_TIMESTAMP())");
        IntStream.range(0, 4)
                .forEach(id -> topic.send(0, "{\"id\": %s, \"meta\": {\"b\": 1, \"a\": 2}}".formatted(id))
                        .join());
        it.snowflake(
                "INSERT INTO $S.EVENTS (ID, META) SELECT column1, PARSE_JSON('{\"a\": 2, \"b\": 1}') FROM VALUES (0), (1), (2)");
        String group = "flink-" + it.name;
        topic.commit(group, Map.of(0, 1L));
        configure("json", "{group: " + group + "}", "");
        it.migrate();

        awaitRelay("If it has stopped at {0=1}, run `thaw handover`");
        assertThat(it.thaw("handover").exits(1).err()).contains("without being a member");
        it.thaw("handover", "--yes").exits(0);
        awaitRelay("Snowflake already has a row like " + topic.name + "-0@1");
        topic.commit(group, Map.of(0, 3L));
        awaitRelay("If it has stopped at {0=3}");
        it.thaw("handover", "--yes").exits(0);
        awaitRelay("1 record taken");
        assertThat(it.thaw("handover", "--yes").exits(1).err()).contains("nothing to confirm");

        it.verifyEqual();
        assertThat(it.clickhouse("SELECT arraySort(groupArray(id)) FROM $C.events_current"))
                .isEqualTo("[0,1,2,3]");
    }

    private void load(String place, String content) {
        it.snowflake(
                "INSERT INTO $S.EVENTS SELECT PARSE_JSON('{\"topic\": \"%s\", \"key\": \"any\"%s}'), PARSE_JSON('%s')"
                        .formatted(topic.name, place, content));
    }

    private void load(int partition, int offset, String content) {
        load(", \"partition\": %s, \"offset\": %s".formatted(partition, offset), content);
    }

    private void connectorsTable() {
        it.snowflake("CREATE TABLE $S.EVENTS (RECORD_METADATA VARIANT, RECORD_CONTENT VARIANT)");
        configure("json", "connector", "");
        topic.send(0, "{\"id\": 0}").join();
        topic.send(1, "{\"id\": 1}").join();
    }

    @Test
    void aConnectorsTableMustSayWhereItStoppedAndHaveRowsAsTheRelayMakesThem() {
        connectorsTable();
        load("", "{\"id\": 0}");
        it.migrate();
        awaitRelay("snowflake.metadata.offset.and.partition");

        it.snowflake("DELETE FROM $S.EVENTS");
        load(0, 0, "{\"id\": 0}");
        awaitRelay("no row from the partitions [1]");

        load(1, 0, "{\"id\": \"1\"}");
        awaitRelay("RECORD_CONTENT of " + topic.name + "-1@0");
    }

    @Test
    void aConnectorThatComesBackStopsTheRelayAndClosesTheGate() {
        connectorsTable();
        load(0, 0, "{\"id\": 0}");
        load(1, 0, "{\"id\": 1}");
        it.migrate();
        awaitRelay("taken from");
        topic.send(0, "{\"id\": 2}").join();
        it.verifyEqual();

        load(0, 1, "{\"id\": 2}");

        it.awaitGateReason("Snowflake got up to 1 record twice");
        it.thaw("handover", "--yes").exits(0);
        it.awaitOpenGate();
    }

    private void update(int partition, int id, String kind, String body) {
        topic.send(
                        partition,
                        "{\"op\": \"u\", \"after\": {\"id\": %s, \"kind\": \"%s\", \"body\": \"%s\"}}"
                                .formatted(id, kind, body))
                .join();
    }

    private void awaitRows(String rows) {
        it.awaitInClickHouse(
                "SELECT concatWithSeparator(' ', toString(id), kind, body) FROM $C.events_current ORDER BY id", rows);
    }

    private void debeziumsTable() {
        it.snowflake("CREATE TABLE $S.EVENTS (ID NUMBER(18,0) NOT NULL, KIND VARCHAR(3) NOT NULL, BODY VARCHAR)");
        configure("debezium", "earliest", "key: [ID], orderBy: [KIND]");
    }

    @Test
    void theLaterWriteOfAKeyWinsWhicheverPartitionHasIt() {
        debeziumsTable();
        for (int first = 0; first < UsersTopic.PARTITIONS; first++) {
            update(first, first, "a", "older");
        }
        long sent = System.currentTimeMillis();
        eventually().until(() -> System.currentTimeMillis() > sent);
        for (int first = 0; first < UsersTopic.PARTITIONS; first++) {
            update((first + 1) % UsersTopic.PARTITIONS, first, "a", "later");
        }

        it.migrate().verifyEqual();

        assertThat(it.clickhouse("SELECT DISTINCT body FROM $C.events_current")).isEqualTo("later");
        assertThat(it.status().counts().deadLetters()).isZero();
    }

    @Test
    void aSkippedColumnThatHasTakenAnothersNameFillsNoValue() {
        it.snowflake("CREATE TABLE $S.EVENTS (ID NUMBER(18,0) NOT NULL, KIND VARCHAR, BODY VARCHAR, HIDDEN VARCHAR)");
        it.snowflake("INSERT INTO $S.EVENTS VALUES (1, 'a', 'body', 'secret')");
        configure("debezium", "earliest", "key: [ID], columns: {HIDDEN: {skip: true}}, ignoreFields: [hidden]");
        it.migrate().verifyEqual();
        it.stop(RoleName.BRIDGE);

        it.snowflake("ALTER TABLE $S.EVENTS DROP COLUMN BODY; ALTER TABLE $S.EVENTS RENAME COLUMN HIDDEN TO BODY");
        update(0, 1, "b", UNCHANGED);

        it.awaitGateReason("relay is waiting: " + it.table() + " was altered in Snowflake");
        assertThat(it.status().work().relay().records()).isZero();
    }

    @Test
    void aValueThatDebeziumLeftOutIsKeptInEveryPhaseAndNeverStale() {
        debeziumsTable();
        it.snowflake("INSERT INTO $S.EVENTS VALUES (1, 'a', 'backfilled'), (2, 'a', 'stale')");
        update(0, 1, "b", UNCHANGED);
        update(1, 2, "too long", "fresh");
        update(1, 2, "b", UNCHANGED);
        update(1, 2, "c", UNCHANGED);
        it.migrate().awaitDeadLetters(3);
        awaitRows("1 b backfilled\n2 a stale");

        it.snowflake("ALTER TABLE $S.EVENTS ALTER COLUMN KIND SET DATA TYPE VARCHAR(10)");
        it.awaitDefinition(1);
        it.verifyEqual();
        it.thaw("dead-letters", "retry").exits(0);
        awaitRows("1 b backfilled\n2 c fresh");

        it.cutover();
        it.stop(RoleName.SINK_CLICKHOUSE);
        update(1, 2, "d", "unstored");
        awaitRelay("5 records taken");
        it.stop(RoleName.RELAY);
        update(0, 1, "e", UNCHANGED);
        update(1, 2, "e", UNCHANGED);
        it.start(RoleName.RELAY);
        awaitRelay("7 records taken");
        it.start();
        awaitRows("1 e backfilled\n2 e unstored");
    }
}
