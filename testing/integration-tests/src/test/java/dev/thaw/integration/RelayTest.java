package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.json.Json;
import dev.thaw.model.control.RoleName;
import dev.thaw.protocol.kafka.TopicReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RelayTest extends ScenarioTest {
    private static final String EVENTS =
            "CREATE TABLE $S.EVENTS (ID NUMBER(18,0) NOT NULL, SEEN TIMESTAMP_NTZ(3), KIND VARCHAR(10) DEFAULT 'click', META VARIANT, LOADED TIMESTAMP_LTZ(3) DEFAULT CURRENT_TIMESTAMP())";
    private static final String INSERT =
            "INSERT INTO $S.EVENTS (ID, SEEN, META) SELECT GET(J, 'id')::NUMBER, GET(J, 'seenAt')::VARCHAR::TIMESTAMP_NTZ, GET(J, 'meta') FROM (SELECT PARSE_JSON(column3) AS J FROM VALUES %s)";

    private static final String KIND = "{'type': 'enum', 'name': 'Kind', 'symbols': ['view', 'buy']}";
    private static final String EVENT =
            "{'type': 'record', 'name': 'Event', 'fields': [{'name': 'id', 'type': 'long'}, {'name': 'seen', 'type': {'type': 'long', 'logicalType': 'timestamp-millis'}}%s]}";

    private UsersTopic topic;

    @BeforeEach
    void createTopic() {
        topic = new UsersTopic(it);
    }

    private void configure(String format, String start, String more) {
        it.config("tables: [{source: $S.EVENTS, target: $C.events, topic: {name: %s, format: %s, start: %s}, %s}]"
                .formatted(topic.name, format, start, more));
    }

    private Load produce() {
        return it.closeLater(new Load(n -> topic.send(
                n % UsersTopic.PARTITIONS,
                "{\"id\": %1$s, \"seenAt\": \"2024-01-01 10:00:00.250\", \"meta\": {\"n\": %1$s}}".formatted(n))));
    }

    private void awaitHandover() {
        eventually()
                .untilAsserted(() -> assertThat(it.status().work().relay().handedOver())
                        .as(it.status().work().relay().text())
                        .isTrue());
    }

    private void runInClickHouse(String printed) throws IOException {
        it.thaw(
                        "sql",
                        "clickhouse",
                        "--file",
                        Files.writeString(directory.resolve("release.sql"), printed)
                                .toString())
                .exits(0);
        it.closeLater(() -> it.clickhouse("DROP TABLE $C.events_queue"));
    }

    /** Returns how many records were sent in all. */
    private int switchThawOff(Load load) throws IOException {
        it.cutover();
        load.awaitMore(50);
        it.complete();
        String printed = it.thaw("release", "--yes").exits(0).out();
        it.stop();
        load.awaitMore(50);
        runInClickHouse(printed);
        load.awaitMore(50);
        return load.stop().size();
    }

    @Test
    @Tag("slow")
    void aTopicIsTakenOverFromItsConsumerAndHandedOnToClickHouseWithEveryRecordOnce() throws Exception {
        it.snowflake(EVENTS);
        configure(
                "json",
                "{group: loader-" + it.name + "}",
                "time: SEEN, orderBy: [SEEN], columns: {SEEN: {name: seenAt}}");
        Load load = produce();
        AutoCloseable consumer = topic.consume("loader-" + it.name, INSERT);
        it.migrate().awaitGateReason("Stop the consumers of the group");
        it.awaitInClickHouse("SELECT count() > 100 FROM $C.events", "1");

        consumer.close();
        awaitHandover();
        assertThat(it.thaw("status").out())
                .containsPattern("Relay +[\\d,]+ records? taken from " + topic.name + ", [\\d,]+ behind");
        int sent = switchThawOff(load);

        it.awaitInClickHouse(
                "SELECT count(), uniqExact(id), max(id) + 1 FROM $C.events", "%1$s\t%1$s\t%1$s".formatted(sent));
        assertThat(
                        it.clickhouse(
                                "SELECT DISTINCT seenAt, kind, JSONExtractInt(meta, 'n') = id, loaded > now() - 600 FROM $C.events_current"))
                .isEqualTo("2024-01-01 10:00:00.250\tclick\t1\t1");
        assertThat(it.snowflake("SELECT COUNT(*) = COUNT(DISTINCT ID) FROM $S.EVENTS"))
                .isEqualTo("TRUE");
    }

    @Test
    @Tag("slow")
    void aTableOfSnowflakesConnectorGoesOnInItsShape() throws Exception {
        it.snowflake("CREATE TABLE $S.EVENTS (RECORD_METADATA VARIANT, RECORD_CONTENT VARIANT)");
        it.quietFor("3s");
        configure("json", "connector", "appendOnly: true");
        Load load = produce();
        AutoCloseable connector = topic.consume(
                "connect-" + it.name,
                "INSERT INTO $S.EVENTS SELECT OBJECT_CONSTRUCT('topic', '" + topic.name
                        + "', 'partition', column1, 'offset', column2, 'key', 'any', 'CreateTime', 1), PARSE_JSON(column3) FROM VALUES %s");
        it.migrate().awaitGateReason("Stop Snowflake's Kafka connector");
        it.awaitInClickHouse("SELECT count() > 500 FROM $C.events", "1");
        assertThat(it.status().work().relay().handedOver()).isFalse();

        connector.close();
        awaitHandover();
        int sent = switchThawOff(load);

        it.awaitInClickHouse(
                "SELECT count(), uniqExact(JSONExtractInt(record_content, 'id')), uniqExact(JSONExtractInt(record_metadata, 'partition'), JSONExtractInt(record_metadata, 'offset')) FROM $C.events",
                "%1$s\t%1$s\t%1$s".formatted(sent));
        assertThat(
                        it.clickhouse(
                                "SELECT DISTINCT arraySort(JSONExtractKeys(assumeNotNull(record_metadata))), JSONExtractString(record_metadata, 'topic') FROM $C.events"))
                .isEqualTo("['CreateTime','key','offset','partition','topic']\t" + topic.name);
    }

    @Test
    @Tag("slow")
    void aConsumerThatComesBackStopsTheRelayAndIsReported() throws Exception {
        it.snowflake(EVENTS);
        configure("json", "{group: loader-" + it.name + "}", "key: [ID], columns: {SEEN: {name: seenAt}}");
        it.migrate().awaitGateReason("has no offsets for it");
        Load load = produce();
        AutoCloseable consumer = topic.consume("loader-" + it.name, INSERT);
        it.awaitInClickHouse("SELECT count() > 10 FROM $C.events", "1");
        consumer.close();
        awaitHandover();
        load.awaitMore(50);

        AutoCloseable again = topic.consume("loader-" + it.name, "SELECT 1 FROM VALUES %s");
        it.awaitGateReason("Stop the consumers of the group");
        again.close();

        awaitHandover();
        assertThat(it.status().details().notes()).anyMatch(note -> note.contains("read on after the handover"));
    }

    @Test
    void debeziumsChangesNeedAKeyAndAnEncodingNeedsAColumn() {
        it.snowflake(EVENTS);
        configure("debezium", "earliest", "");
        assertThat(it.thaw("init").exits(2).err()).contains("needs a `key`", "`appendOnly: true`");
        configure("debezium", "earliest, encodings: {sen: microseconds}", "appendOnly: true");
        assertThat(it.thaw("init").exits(2).err()).contains("`topic.encodings` names sen, which is no column");
        configure("debezium", "earliest, encodings: {seen: microseconds}, timezone: Europe/Oslo", "appendOnly: true");
        assertThat(it.init().context().control(it.table()).defined().feed().topic())
                .extracting(stored -> stored.encodings() + " " + stored.timezone())
                .isEqualTo("{seen=microseconds} Europe/Oslo");
    }

    @Test
    void aBadRecordIsDeadLetteredAloneAndRetriedOnceItFits() {
        it.snowflake(EVENTS);
        topic.send(0, "{\"id\": 0}").join();
        configure("json", "latest", "key: [ID]");
        it.init();
        List.of(
                        "{\"id\": 1}",
                        "not JSON",
                        "{\"id\": 2, \"kind\": \"longer than ten\"}",
                        "{\"id\": 3, \"kind\": \"longer than ten\"}",
                        "{\"ID\": 3, \"Kind\": \"later\"}")
                .forEach(value -> topic.send(1, value).join());
        it.start().awaitDeadLetters(3);
        assertThat(it.thaw("dead-letters", "list").out())
                .contains(
                        topic.name + "-1@1\tthe value is not JSON",
                        topic.name + "-1@2\tcolumn KIND: longer than ten does not fit");

        // The record comes before Thaw has noticed the change.
        it.snowflake(
                "ALTER TABLE $S.EVENTS ALTER COLUMN KIND SET DATA TYPE VARCHAR(20); ALTER TABLE $S.EVENTS ADD COLUMN CITY VARCHAR");
        topic.send(2, "{\"id\": 4, \"kind\": \"longer than ten\", \"city\": \"Oslo\"}")
                .join();
        it.verifyEqual();
        assertThat(it.thaw("dead-letters", "retry").exits(1).out())
                .contains("retried 1 dead letter", "may have been written since", "not JSON");

        it.verifyEqual();
        assertThat(it.clickhouse("SELECT id, kind, city FROM $C.events_current ORDER BY id"))
                .isEqualTo("1\tclick\t\\N\n2\tlonger than ten\t\\N\n3\tlater\t\\N\n4\tlonger than ten\tOslo");
        configure("json", "earliest", "key: [ID]");
        assertThat(it.thaw("init").exits(2).err()).contains("`topic.start` are fixed");
    }

    @Test
    @Tag("slow")
    void debeziumsChangesAndTombstonesAreAppliedInOrderAlsoFromANewPartition() {
        it.snowflake(EVENTS);
        configure("debezium", "earliest", "key: [ID], orderBy: [KIND]");
        Stream.of(
                        "{'op': 'r', 'after': {'id': 1, 'kind': 'a', 'seen': 1704103200250}}",
                        "{'op': 'c', 'after': {'id': 2, 'kind': 'a'}}",
                        "{'op': 'u', 'before': null, 'after': {'id': 1, 'kind': 'b', 'seen': 1704103200250}}",
                        "{'op': 'd', 'before': {'id': 2, 'kind': null}}",
                        null)
                .forEach(value -> topic.send(0, value == null ? null : value.replace('\'', '"'))
                        .join());
        it.migrate().verifyEqual();
        topic.addPartition();
        it.send(topic.name, UsersTopic.PARTITIONS, "{\"op\": \"c\", \"after\": {\"id\": 3}}".getBytes(UTF_8));

        it.verifyEqual();
        assertThat(it.clickhouse("SELECT id, kind, seen FROM $C.events_current ORDER BY id"))
                .isEqualTo("1\tb\t2024-01-01 10:00:00.250\n3\tclick\t\\N");
        assertThat(it.status().counts().deadLetters()).isZero();
    }

    @Test
    @Tag("slow")
    void avroWithAReferenceIsRelayedAndGetsNoKafkaEngineWhichCouldNotReadIt() throws Exception {
        it.snowflake(EVENTS);
        configure("avro", "earliest", "key: [ID]");
        register(it.name + "-kind", KIND, List.of());
        int referring = register(
                topic.name + "-value",
                EVENT.formatted(", {'name': 'kind', 'type': 'Kind'}"),
                List.of(Map.of("name", "Kind", "subject", it.name + "-kind", "version", 1)));
        topic.send(0, avro(referring, 1, 1_500, 1)).join();

        it.migrate().awaitInClickHouse("SELECT id, kind FROM $C.events", "1\tbuy");
        it.cutover();
        it.complete();

        Result released = it.thaw("release", "--yes").exits(0);
        assertThat(released.out() + released.err())
                .contains("cannot read these records")
                .doesNotContain("CREATE TABLE");
    }

    @Test
    @Tag("slow")
    void avroOfTwoSchemasIsReadByTheRelayAndThenByClickHouse() throws Exception {
        it.snowflake(EVENTS);
        configure("avro", "earliest", "key: [ID]");
        int withKind =
                register(topic.name + "-value", EVENT.formatted(", {'name': 'kind', 'type': " + KIND + "}"), List.of());
        int flat = register(topic.name + "-value", EVENT.formatted(""), List.of());
        topic.send(0, avro(withKind, -1, 1_500, 1)).join();
        it.migrate();
        Load load = it.closeLater(new Load(n -> topic.send(
                n % UsersTopic.PARTITIONS, n % 2 == 0 ? avro(flat, n, 1_500) : avro(withKind, n, 1_500, 0))));
        it.cutover();
        it.complete();

        String credentials = "://" + it.environment.require("SCHEMA_REGISTRY_USER") + ":"
                + it.environment.require("SCHEMA_REGISTRY_PASSWORD") + "@";
        runInClickHouse(it.thaw("release", "--yes").exits(0).out().replace("://", credentials));
        load.awaitMore(50);

        it.awaitInClickHouse(
                "SELECT count(), groupUniqArray(seen), arraySort(groupUniqArray(kind)), countIf(kind = 'click') = countIf(id % 2 = 0) FROM $C.events",
                load.stop().size() + 1 + "\t['1970-01-01 00:00:01.500']\t['buy','click','view']\t1");
    }

    @Test
    @Tag("slow")
    void expiredRecordsStopTheRelayUntilTheOperatorAcceptsTheGap() {
        it.snowflake(EVENTS);
        configure("json", "earliest", "");
        topic.send(0, "{\"id\": 0}").join();
        topic.send(1, "{\"id\": 1}").join();
        it.migrate().verifyEqual();
        it.stop(RoleName.RELAY);
        List.of(2, 3).forEach(id -> topic.send(0, "{\"id\": " + id + "}").join());
        topic.expire(0, 2);

        it.start().awaitGateReason("Kafka no longer has offsets 1 to 1 of " + topic.name);
        it.config("tables: [{source: $S.EVENTS, target: $C.events}]").init();
        configure("json", "earliest", "");
        it.init();

        it.awaitInClickHouse("SELECT arraySort(groupArray(id)) FROM $C.events", "[0,1,3]");
    }

    @Test
    @Tag("slow")
    void aSkippedColumnIsInNoRecordAndNoDeadLetter() {
        it.snowflake(EVENTS);
        configure("json", "earliest", "columns: {KIND: {skip: true}}");
        assertThat(it.thaw("init").exits(2).err()).contains("List it under `ignoreFields`");
        configure("json", "earliest", "columns: {KIND: {skip: true}}, ignoreFields: [kind]");
        List.of(
                        "{\"id\": 1, \"kind\": \"secret\"}",
                        "{\"id\": 1e30, \"kind\": \"secret\"}",
                        "{\"id\": 2, \"kind\": secret}")
                .forEach(value -> topic.send(0, value).join());

        it.migrate().awaitDeadLetters(2);

        List<String> stored = new ArrayList<>();
        for (String own : List.of(it.topics().dual(), it.topics().deadLetter())) {
            try (TopicReader reader = it.context().kafka().reader()) {
                reader.read(
                        own,
                        0,
                        it.context().kafka().end(own),
                        record -> stored.add(Stream.concat(
                                        Stream.ofNullable(record.value()),
                                        Stream.of(record.headers().toArray()).map(header -> header.value()))
                                .filter(Objects::nonNull)
                                .map(bytes -> new String(bytes, UTF_8))
                                .collect(joining())));
            }
        }
        assertThat(stored).hasSize(5).noneMatch(text -> text.contains("secret"));
    }

    private int register(String subject, String schema, List<Map<String, Object>> references) throws Exception {
        String credentials = it.environment.require("SCHEMA_REGISTRY_USER") + ":"
                + it.environment.require("SCHEMA_REGISTRY_PASSWORD");
        HttpRequest request = HttpRequest.newBuilder(URI.create(
                        it.environment.require("SCHEMA_REGISTRY_URL") + "/subjects/" + subject + "/versions"))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)))
                .POST(HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(
                        Map.of("schema", schema.replace('\'', '"'), "references", references))))
                .build();
        return Json.MAPPER
                .readTree(HttpClient.newHttpClient()
                        .send(request, HttpResponse.BodyHandlers.ofString())
                        .body())
                .get("id")
                .asInt();
    }

    private static byte[] avro(int schema, long... numbers) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(ByteBuffer.allocate(5).putInt(1, schema).array());
        BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
        try {
            for (long number : numbers) {
                out.writeLong(number);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
