package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.model.Hazard;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.operations.check.HangingTransactions;
import dev.thaw.protocol.kafka.Durability;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.TopicSpec;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The finders of hazards, against real servers. */
class HazardsTest {
    private static final String WINDOW = " SETTINGS non_replicated_deduplication_window = ";

    private final String name = "t" + UUID.randomUUID().toString().substring(0, 8);
    private final TargetName target = new TargetName(name, "t");
    private final ClickHouse server = new ClickHouse(Services.environment(), "test");
    private final DependentViews views = DependentViews.of(
            server,
            new Definition(
                            TableConfig.of(SourceName.parse("D.S.T"), target, Writers.KAFKA, List.of("N"), Map.of()),
                            List.of(CatalogColumn.of("N", "NUMBER(18,0)", false)))
                    .table(1, null, false, Column::targetType));

    @BeforeEach
    void createTarget() {
        sql("CREATE DATABASE $C", "CREATE TABLE $C.t (n UInt64) ENGINE = MergeTree ORDER BY n");
    }

    @AfterEach
    void close() {
        sql("DROP DATABASE $C");
        server.close();
    }

    private void sql(String... statements) {
        Stream.of(statements).forEach(statement -> server.execute(statement.replace("$C", name)));
    }

    @Test
    void everyViewThatWouldDoubleARepeatedInsertIsNamedWithTheStatementThatProtectsIt() {
        sql("CREATE MATERIALIZED VIEW $C.hourly REFRESH EVERY 1 HOUR ENGINE = Memory EMPTY AS SELECT n FROM $C.t");
        assertThat(views.any()).isFalse();
        assertThat(views.hazards()).isEmpty();
        assertThat(views.memory()).isEmpty();

        String odd = "$C.`a \\`b\\`.\\\\ TO c\\n é`";
        sql(
                "CREATE TABLE $C.stage (n UInt64) ENGINE = Null",
                "CREATE MATERIALIZED VIEW $C.`to REFRESH stage` TO $C.stage AS SELECT n FROM $C.t",
                "CREATE TABLE " + odd + " (n UInt64) ENGINE = MergeTree ORDER BY n"
                        + " TTL toDate(n) + 50000 WHERE toString(n) = ' non_replicated_deduplication_window = 500,'",
                "CREATE MATERIALIZED VIEW $C.second TO " + odd + " AS SELECT n FROM $C.stage",
                "CREATE MATERIALIZED VIEW $C.third ENGINE = MergeTree ORDER BY n" + WINDOW + "5 AS SELECT n FROM "
                        + odd,
                "CREATE MATERIALIZED VIEW $C.safe ENGINE = MergeTree ORDER BY n" + WINDOW
                        + "200 AS SELECT n FROM $C.t");
        assertThat(views.any()).isTrue();
        assertThat(views.memory()).isEmpty();
        assertThat(views.hazards())
                .extracting(Hazard::problem)
                .satisfiesExactly(
                        problem -> assertThat(problem).contains(".t feeds materialized views, and has no"),
                        problem -> assertThat(problem).contains(".second writes to", "has no deduplication window"),
                        problem -> assertThat(problem).contains(".third writes to", "too small a"));

        views.hazards().forEach(hazard -> server.execute(hazard.fix()));
        assertThat(views.hazards()).isEmpty();
        assertThat(views.memory()).hasValueSatisfying(memory -> {
            assertThat(memory.blocks()).isEqualTo(200);
            assertThat(memory.time()).isGreaterThan(Duration.ofDays(365));
            assertThat(memory.changedAt()).isBetween(server.now().minusSeconds(120), server.now());
        });
        String insert = "INSERT INTO $C.t SETTINGS async_insert = 0, insert_deduplication_token = 'once',"
                + " deduplicate_blocks_in_dependent_materialized_views = 1 VALUES (1), (2)";
        sql(insert, insert);
        assertThat(Stream.of("$C.t", odd, "$C.third", "$C.safe"))
                .allSatisfy(table -> assertThat(server.one("SELECT count() FROM " + table.replace("$C", name))
                                .asLong())
                        .isEqualTo(2));

        sql("CREATE MATERIALIZED VIEW $C.logged ENGINE = Log AS SELECT n FROM $C.t");
        assertThat(views.hazards()).singleElement().satisfies(hazard -> {
            assertThat(hazard.problem()).contains(".logged", "engine Log", "cannot drop a repeated insert");
            assertThat(hazard.fix()).isNull();
        });
    }

    /** The sandbox cannot create users, and system.tables leaves out a dropped table just as it does a hidden one. */
    @Test
    void aTableThatIsNotShownIsAHazardWithTheGrantThatShowsIt() {
        sql(
                "ALTER TABLE $C.t MODIFY SETTING non_replicated_deduplication_window = 1000",
                "CREATE TABLE $C.gone AS $C.t",
                "CREATE MATERIALIZED VIEW $C.v TO $C.gone AS SELECT n FROM $C.t",
                "DROP TABLE $C.gone");
        assertThat(views.any()).isTrue();
        assertThat(views.memory()).isEmpty();
        assertThat(views.hazards())
                .singleElement()
                .satisfies(
                        hazard -> assertThat(hazard.fix()).startsWith("GRANT SHOW TABLES ON `" + name + "`.`gone` TO"));
    }

    @Test
    void aTransactionThatDoesNotEndIsNamed() {
        try (KafkaClients kafka = new KafkaClients(Services.environment(), Map.of(), Clock.systemUTC());
                FencedWriter writer = kafka.fence(name)) {
            Waiting.result(kafka.admin()
                    .createTopics(List.of(new NewTopic(name + ".verdicts", 2, (short) 1)))
                    .all());
            HangingTransactions hanging = new HangingTransactions(kafka, name);
            Waiting.result(writer.send(new ProducerRecord<>(name + ".verdicts", 1, null, new byte[1])));

            assertThat(hanging.find(Duration.ofMillis(200)))
                    .singleElement()
                    .extracting(Hazard::fix)
                    .asString()
                    .endsWith("find-hanging --topic " + name + ".verdicts --partition 1");

            writer.commit();
            assertThat(hanging.find(Duration.ofMinutes(1))).isEmpty();
        }
    }

    @Test
    void aTopicThatDropsRecordsIsAHazardAndASingleBrokerIsARemark() {
        try (KafkaClients kafka = new KafkaClients(Services.environment(), Map.of(), Clock.systemUTC())) {
            Durability durability = new Durability(kafka, TopicSpec.shared(name));
            assertThat(durability.hazards()).isEmpty();

            NewTopic control = new NewTopic(name + ".control", 1, (short) 1).configs(Map.of("retention.ms", "60000"));
            Waiting.result(kafka.admin().createTopics(List.of(control)).all());
            Scenario.eventually()
                    .untilAsserted(() -> assertThat(durability.hazards())
                            .singleElement()
                            .satisfies(hazard -> assertThat(hazard.fix()).endsWith("--add-config retention.ms=-1")));
            assertThat(durability.remark()).get().asString().contains("single broker");
        }
    }
}
