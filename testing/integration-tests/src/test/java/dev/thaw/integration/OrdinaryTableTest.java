package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.protocol.wire.ChangeEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is left in ClickHouse and in Kafka after the end. */
class OrdinaryTableTest extends ScenarioTest {
    private static final String TABLES = """
            tables:
              - {source: $S.KEYED, target: $C.keyed_versions, view: $C.keyed, key: [ID], orderBy: [DAY], writers: snowflake}
              - {source: $S.BAG, target: $C.bag_versions, view: $C.bag, orderBy: [DAY], writers: snowflake}
              - {source: $S.EARLIER, target: $C.earlier, writers: snowflake}
              - {source: $S.WATCHED, target: $C.watched_versions, view: $C.watched, writers: snowflake}""";

    private String totals(String table) {
        return it.clickhouse("SELECT count(), sum(n) FROM $C." + table);
    }

    @Test
    void ordinaryWorkGivesTheRightRowsUnderThePlainName() {
        List<String> tables = List.of("KEYED", "BAG", "EARLIER", "WATCHED");
        tables.forEach(table -> it.snowflake("CREATE TABLE $S.%1$s (ID INT, DAY DATE, N INT);".formatted(table)
                + "INSERT INTO $S.%1$s VALUES (1, '2024-01-01', 1), (2, '2024-01-01', 2), (3, '2024-01-02', 3)"
                        .formatted(table)));
        it.quietFor("1d").config(TABLES).migrate();
        it.clickhouse(
                "ALTER TABLE $C.bag_versions MODIFY TTL ifNull(toDateTime(day), toDateTime(0)) + INTERVAL 70 YEAR;"
                        + "CREATE MATERIALIZED VIEW $C.log ENGINE = Null AS SELECT n, _deleted FROM $C.watched_versions");
        tables.forEach(table -> it.snowflake(
                "UPDATE $S.%1$s SET N = 20 WHERE ID = 2; DELETE FROM $S.%1$s WHERE ID = 3".formatted(table)));
        assertThat(it.thaw("complete", "--yes", "--table", "bag", "--wait", "90s")
                        .exits(1)
                        .err())
                .contains("--writers-stopped");
        assertThat(it.thaw("complete").exits(1).err())
                .containsSubsequence("must never change a key's day", "Type 'complete'");

        String out = it.thaw("complete", "--yes", "--writers-stopped", "--wait", "90s")
                .exits(0)
                .out();

        assertThat(out).contains("declared that its writers had stopped", "since it feeds a materialized view");
        assertThat(it.clickhouse(
                                "SELECT name, engine FROM system.tables WHERE database = '$C' AND name NOT LIKE '.%' ORDER BY name")
                        .lines())
                .containsExactly(
                        "bag\tMergeTree",
                        "earlier\tMergeTree",
                        "earlier_current\tView",
                        "keyed\tView",
                        "keyed_versions\tReplacingMergeTree",
                        "log\tMaterializedView",
                        "watched\tView",
                        "watched_versions\tReplacingMergeTree");
        assertThat(it.clickhouse("SHOW CREATE $C.bag"))
                .contains("TTL")
                .doesNotContain("_row", "_version", "CONSTRAINT");
        assertThat(totals("earlier_current")).isEqualTo("2\t21");
        work("bag", "bag");
        work("earlier", "earlier");
        work("keyed_versions", "keyed");
        work("watched_versions", "watched");

        String correction = "INSERT INTO $C.keyed_versions VALUES (7, '2024-01-01', %s);";
        it.clickhouse(correction.formatted(1) + correction.formatted(2) + correction.formatted(1));
        assertThat(totals("keyed WHERE id = 7")).isEqualTo("1\t1");
        it.clickhouse(
                "ALTER TABLE $C.bag ADD COLUMN more UInt8 DEFAULT 5; ALTER TABLE $C.keyed_versions ADD COLUMN more UInt8 DEFAULT 5");
        it.clickhouse(out.lines()
                .filter(line -> line.contains("`keyed` AS"))
                .findAny()
                .orElseThrow()
                .replaceFirst(".*run: ", ""));
        assertThat(it.clickhouse("SELECT max(more) FROM $C.bag; SELECT * FROM $C.keyed WHERE id = 7"))
                .isEqualTo("5\n7\t2024-01-01\t1\t5");

        // This is how dbt replaces a table.
        it.clickhouse("CREATE TABLE $C.next ENGINE = MergeTree ORDER BY () AS SELECT * FROM $C.keyed WHERE id = 7;"
                + "EXCHANGE TABLES $C.next AND $C.keyed_versions; DROP TABLE $C.next; DROP TABLE $C.earlier");
        String before =
                it.clickhouse("SELECT create_table_query FROM system.tables WHERE database = '$C' ORDER BY name");
        Stream.of("init", "status", "check").forEach(command -> it.thaw(command).exits(0));
        Stream.of("complete", "release", "rebuild")
                .forEach(command -> it.thaw(command, "--yes").exits(0));
        assertThat(it.clickhouse("SELECT create_table_query FROM system.tables WHERE database = '$C' ORDER BY name"))
                .isEqualTo(before);
        assertThat(totals("keyed")).isEqualTo("1\t1");
    }

    private void work(String written, String read) {
        assertThat(totals(written)).as("the rows of %s without FINAL", written).isEqualTo("2\t21");
        String load = "INSERT INTO $C." + written + " VALUES (4, '2024-01-03', 3000000000);";
        it.clickhouse("DELETE FROM $C." + written + " WHERE n = 20;" + load);
        assertThat(totals(read)).isEqualTo("2\t3000000001");
        it.clickhouse("TRUNCATE TABLE $C." + written + ";" + load + load);
        assertThat(totals(read)).isEqualTo(read.equals("keyed") ? "1\t3000000000" : "2\t6000000000");
    }

    @Test
    void aReleaseThatWasCutShortAfterTheExchangeKeepsTheOldTable() {
        it.orders()
                .insertOrders(3)
                .config("tables: [{source: $S.ORDERS, target: $C.versions, view: $C.orders, writers: snowflake}]");
        it.migrate().stop();
        it.context().controlLog().transition(it.context().control(it.table()), Phase.COMPLETE, List.of(), null);
        it.clickhouse("CREATE TABLE $C.versions_thaw_release ENGINE = MergeTree ORDER BY () AS SELECT * FROM $C.orders;"
                + "EXCHANGE TABLES $C.orders AND $C.versions_thaw_release");

        assertThat(it.thaw("release", "--yes").exits(0).out()).contains("versions is kept");

        assertThat(it.clickhouse("SHOW TABLES FROM $C; SELECT count() FROM $C.orders"))
                .isEqualTo("orders\nversions\n3");
    }

    @Test
    @Tag("slow")
    void cleanRemovesOnlyWhatIsThawsAndNoLongerNeeded() throws Exception {
        it.orders().insertOrders(3).snowflake("CREATE TABLE $S.NOTES (N INT)");
        it.config(
                "tables: [{source: $S.ORDERS, target: $C.orders}, {source: $S.NOTES, target: $C.notes, writers: snowflake}]");
        it.migrate();
        String mine = it.topics().prefix() + ".mine";
        Admin admin = it.context().kafka().admin();
        Waiting.result(
                admin.createTopics(List.of(new NewTopic(mine, 1, (short) 1))).all());
        Waiting.result(
                admin.alterConsumerGroupOffsets(mine, Map.of(new TopicPartition(mine, 0), new OffsetAndMetadata(0)))
                        .all());
        it.context().registry().register(mine, ChangeEncoder.schema(it.table()));
        assertThat(it.thaw("clean", "--yes").exits(0).out()).contains("No table is released or aborted");
        assertThat(it.thaw("clean", "--yes", "--table", "orders").exits(1).err())
                .contains("Release or abort it first");

        it.thaw("abort", "--yes", "--table", "orders").exits(0);
        it.stop(RoleName.SINK_SNOWFLAKE).producer().upsert(order(7, "late")).join();
        assertThat(it.thaw("clean", "--yes").exits(1).err()).contains("records that Snowflake has not got");
        it.send(it.topics().dual(), 0, new byte[] {9});
        it.start().awaitDeadLetters(1);
        assertThat(it.thaw("clean", "--yes").exits(1).err()).contains("1 dead letter");
        it.thaw("dead-letters", "dismiss", "--table", "orders").exits(0);
        eventually().until(() -> it.thaw("clean", "--yes").code() == 0);

        assertThat(topics(admin))
                .filteredOn(topic -> topic.contains(".orders."))
                .containsExactly(mine);
        it.snowflake("INSERT INTO $S.NOTES VALUES (1)");
        it.verifyEqual();
        it.thaw("status").exits(0);
        assertThat(Http.get(it.address(RoleName.BRIDGE).resolve("health")).code())
                .isEqualTo(200);

        it.thaw("complete", "--yes", "--wait", "90s").exits(0);
        it.stop().thaw("clean", "--yes").exits(0);
        assertThat(topics(admin)).containsExactly(mine);
        assertThat(Waiting.result(admin.listGroups().all()))
                .map(GroupListing::groupId)
                .filteredOn(group -> group.startsWith(it.name))
                .containsExactly(mine);
        List<String> subjects = new ArrayList<>();
        it.context().registry().deleteSubjects(subject -> subject.startsWith(it.name) && subjects.add(subject));
        assertThat(subjects).containsExactly(mine + "-value");
        it.thaw("clean", "--yes").exits(0);
    }

    private List<String> topics(Admin admin) {
        return Waiting.result(admin.listTopics().names()).stream()
                .filter(topic -> topic.startsWith(it.name))
                .toList();
    }
}
