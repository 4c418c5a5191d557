package dev.thaw.integration;

import static dev.thaw.integration.Scenario.order;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.ControlRecord.Defined;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.progress.TruncationGuard;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.protocol.wire.SchemaRegistry;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What real accounts and servers have, and the usual sandbox can show. */
@Tag(RealSnowflake.STAND_IN)
class RealAccountsTest extends ScenarioTest {
    private static final String ORDERS_AND_RATES =
            "policyCheck: waived\ntables: [{source: $S.ORDERS, target: $C.orders, key: [ID]}, {source: $S.RATES, target: $C.rates, writers: snowflake}]";

    private Environment rewriting(String from, String to) {
        return it.closeLater(new HttpProxy(
                        it.environment,
                        "CLICKHOUSE_URL",
                        (request, clickhouse) ->
                                clickhouse.apply(request.withBody(request.body().replaceAll(from, to)))))
                .environment();
    }

    @Test
    void anOlderClickHouseAndAShardedDatabaseAreRefusedByName() {
        Environment old = rewriting("version\\(\\)", "'24.3.18.7'");
        Environment sharded = rewriting(
                "FROM system.(databases|clusters) WHERE .*",
                "FROM (SELECT 'Replicated' AS engine, arrayJoin([1, 2]) AS shard_num)");

        assertThat(it.orders().thaw(old, "", "init").exits(2).err())
                .contains("is version 24.3.18.7, and Thaw needs 24.8 or later");
        assertThat(it.thaw(sharded, "", "init").exits(2).err()).contains("has several shards", "Set `cluster`");
        assertThat(it.clickhouse("SHOW TABLES FROM $C")).isEmpty();
    }

    @Test
    void checkShowsWhatInitMendsAsAToDo() {
        assertThat(it.orders().thaw("check").exits(0).out())
                .containsPattern("to do .*: change tracking")
                .containsPattern("to do .*: target table")
                .containsPattern("ok .*: the same read again")
                .contains("ok      Snowflake: a result from cloud storage");
    }

    @Test
    void checkFindsAPastThatChangesAndChangesThatAreRefused() {
        it.orders().insertOrders(1).snowflake("ALTER TABLE $S.ORDERS SET CHANGE_TRACKING = TRUE");
        AtomicInteger reads = new AtomicInteger();
        HttpProxy proxy = it.closeLater(SnowflakeProxy.of(
                it.environment,
                request -> request.contains("COUNT(*) AS N")
                        ? request.replace("COUNT(*)", "COUNT(*) + " + reads.incrementAndGet())
                        : request.replace("INFORMATION => DEFAULT", "INFORMATION => OTHER"),
                (request, answer) -> answer));

        assertThat(it.thaw(proxy.environment(), "", "check").exits(1).out())
                .containsPattern("FAILED .*: change tracking")
                .contains("Two reads AT the same time gave different rows");
    }

    @Test
    @Tag("slow")
    void thePrintedGrantsAreEnoughAndOutlastAReplacedTable() {
        it.orders().insertOrders(3).snowflake("CREATE TABLE $S.RATES AS SELECT 1 AS N");
        Environment lesser = it.config(ORDERS_AND_RATES).with("SNOWFLAKE_ROLE", it.name);
        String script = it.thaw("init", "--print").exits(0).out();
        it.snowflake(script.substring(script.indexOf("ALTER"), script.indexOf("-- ClickHouse"))
                .replace("TO ROLE \"SYSADMIN\"", "TO ROLE $C"));
        it.environment = lesser;

        it.thaw("check").exits(0);
        it.migrate().producer().upsert(order(3, "live")).join();
        it.awaitInClickHouse("SELECT sum(n) FROM $C.rates_current", "1");
        it.snowflake("CREATE OR REPLACE TABLE $S.RATES AS SELECT 2 AS N");
        it.awaitInClickHouse("SELECT sum(n) FROM $C.rates_current", "2");
        it.cutover();
        it.thaw("rollback", "--yes").exits(0);

        assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS")).isEqualTo("4");
    }

    @Test
    @Tag("slow")
    void hybridAndIcebergTablesAreMirroredAndSharedAndExternalOnesAreRefusedByTheirKind() throws IOException {
        String iceberg = "(ID INT) CATALOG = 'SNOWFLAKE' EXTERNAL_VOLUME = 'lake' BASE_LOCATION = 'x'";
        it.snowflake("""
                CREATE HYBRID TABLE $S.LIVE (ID INT PRIMARY KEY); CREATE ICEBERG TABLE $S.LAKE %1$s;
                CREATE ICEBERG TABLE $S.TRACKED %1$s CHANGE_TRACKING = TRUE;
                CREATE EXTERNAL TABLE $S.FILES LOCATION = '@$S.DROPS' FILE_FORMAT = (TYPE = PARQUET);
                CREATE DATABASE $C FROM SHARE PROVIDER.PRICES; CREATE TABLE $C.PUBLIC.PRICES (ID INT)""".formatted(iceberg));
        it.config(
                "tables: [{source: $S.LIVE, target: $C.live, key: [ID]}, {source: $C.PUBLIC.PRICES, target: $C.prices, writers: snowflake}]");
        assertThat(it.thaw("init").exits(2).err())
                .contains("is a HYBRID TABLE, which no producer can write", "is in a shared database");

        String plan = it.thaw("plan", it.expand("$S.*")).exits(0).out();
        assertThat(plan)
                .containsPattern("FILES is left out(?s).*external\\s+(# )?table")
                .contains("An iceberg table with", "A hybrid table with");

        it.config(Stream.of("LIVE", "LAKE", "TRACKED")
                .map(table -> "{source: $S.%1$s, target: $C.%1$s, key: [ID], writers: snowflake}".formatted(table))
                .collect(joining(", ", "tables: [", "]")));
        it.migrate();
        for (String table : List.of("LIVE", "LAKE", "TRACKED")) {
            it.snowflake("INSERT INTO $S.%1$s VALUES (1), (2); DELETE FROM $S.%1$s WHERE ID = 1".formatted(table));
            it.awaitInClickHouse("SELECT groupArray(id) FROM $C." + table + "_current", "[2]");
        }
        it.thaw("verify").exits(0);
    }

    @Test
    @Tag("slow")
    void aRebuildOutlastsTheConnectionOfItsCopy() {
        it.orders().insertOrders(100).migrate();
        AtomicInteger copies = new AtomicInteger();
        HttpProxy dropping = it.closeLater(new HttpProxy(it.environment, "CLICKHOUSE_URL", (request, clickhouse) -> {
            HttpProxy.Response response = clickhouse.apply(request);
            return request.body().matches("(?s)INSERT INTO \\S*_thaw_rebuild_.* FINAL .*")
                            && copies.incrementAndGet() == 1
                    ? null
                    : response;
        }));

        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], time: PLACED}]")
                .thaw(dropping.environment(), "", "rebuild", "--yes")
                .exits(0);

        assertThat(copies).hasValue(1);
        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(100);
    }

    @Test
    void aTopicWhoseIdWasZeroNeedOnlyExist() {
        Defined stored = it.orders().init().context().control(it.table()).defined();
        Function<String, TableControl> withZeroId = topic -> TableControl.of(new Defined(
                stored.table(),
                stored.schemaId(),
                Map.of(topic, Uuid.ZERO_UUID.toString()),
                stored.signature(),
                null,
                null));

        it.context().migration().requireSameTopics(withZeroId.apply(it.topics().dual()));

        assertThatThrownBy(() -> it.context().migration().requireSameTopics(withZeroId.apply(it.name + ".gone")))
                .hasMessageContaining("was deleted");
    }

    @Test
    void withoutTopicIdsANewTopicShowsByItsRecords() {
        KafkaClients kafka = it.orders().init().context().kafka();
        String dual = it.topics().dual();
        Map<String, String> noIds = Map.of(dual, Uuid.ZERO_UUID.toString());
        Broker old = (Broker) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Broker.class},
                (proxy, method, arguments) ->
                        method.getName().equals("topicIds") ? noIds : method.invoke(kafka, arguments));
        TruncationGuard guard =
                new TruncationGuard(old, it.context().migration().progress(it.table()), RoleName.FORWARDER);
        it.send(dual, 0, new byte[] {1});
        it.send(dual, 0, new byte[] {2});

        // As if the first record had been read from an earlier topic of that name, under the same epoch.
        guard.advance(List.of(new LastRecord(dual, 0, 0, 0, 0, 0)));

        assertThatThrownBy(() -> guard.advance(List.of(new LastRecord(dual, 0, 1, 0, 0, 0))))
                .hasMessageContaining("created again");
    }

    @Test
    void aProducerMayRegisterASchemaThatTheRegistryWouldRefuseByDefault() {
        it.orders().init();
        Schema own = ChangeEncoder.schema(it.table());
        Schema narrower = new Schema.Parser().parse(own.toString().replace("\"long\"", "\"int\""));
        SchemaRegistry registry = it.context().registry();
        List<String> refused = new CopyOnWriteArrayList<>();
        HttpProxy watching = it.closeLater(new HttpProxy(it.environment, "SCHEMA_REGISTRY_URL", (request, service) -> {
            HttpProxy.Response response = service.apply(request);
            if (response.status() == 409) {
                refused.add(request.uri());
            }
            return response;
        }));

        for (String topic :
                List.of(it.topics().dual(), it.topics().main(), it.topics().backlog())) {
            assertThat(registry.find(new SchemaRegistry(watching.environment()).register(topic, narrower)))
                    .hasValue(narrower.toString());
        }

        assertThat(refused)
                .as("only the subject that is Thaw's alone")
                .singleElement()
                .asString()
                .contains(".backlog-value");
    }
}
