package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.table.TopicConfig.Format;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.Encoding;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.version.Version;
import dev.thaw.protocol.kafka.SourceTopic;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.SchemaRegistry.AvroSchema;
import dev.thaw.relay.engine.KafkaEngine;
import dev.thaw.relay.engine.RecentRecords;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.relay.format.RecordConverter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the view that {@code release} prints, with a plain table in place of the engine's. The relay's own converter is the judge. */
@Tag("slow")
class KafkaEngineTest extends ScenarioTest {
    /** A column's type in each warehouse, then a default or an encoding, the fields that it stores, and those that fail it. */
    private static final String CASES = """
            NUMBER(18,0) | | | 12.0; 1e3; '12'; -0.5; 1.49; true; null; 999999999999999999 | 1e19; 'x'; ''; '1 2'; [1]; 1e999
            NUMBER(12,2) | | | 1.239; -1.005; 19.990000000000002; 1.5e-2; 5E-3; 4.9e-3; ' 1e2 '; 0.1e-50; '+.5' | 1e10; 9999999999.995; 'NaN'
            NUMBER(38,2) | | | 123456789012345678901234567890123456.78; -1234567890123456789012345678901234.565 | 1e36
            NUMBER(38,0) | UInt8 | | 255; 0 | 256; -1
            NUMBER(38,0) | Int128 | | -99999999999999999999999999999999999999 | 1e39
            NUMBER(9,3) | Decimal(9,1) | | 1.5; 1.5004 | 1.25
            FLOAT | | | 0.1; 1.7976931348623157e308; 4.9e-324; 7.038531e-26; 123456789012345678901234567890; 'NaN'; '-inf'; '1.5' | 1e999; '1d'; ''
            FLOAT | Float32 | | 0.5; 'inf' | 0.1
            VARCHAR | | | 'a#\\'b\\\\'; ''; '#'; '1#'; 'null'; '\\u00e5\\ud83d\\ude00\\u0000/'; 12.50; true; {'a':[1.5,'2']}; null | 1e3; '\\ud83d'; tru
            VARCHAR | LowCardinality(String) | 'it''s' | missing; null; '' |
            VARCHAR | | UUID_STRING() | 'a'; null | missing
            BOOLEAN | | TRUE | true; false; 0; 'Yes'; 'f'; missing; null | 'maybe'; ''
            BINARY | | | '00ff'; '' | '0'; 'AgE='
            BINARY | | base64 | 'AgE=' | 'A'
            UUID | | | '00010203-0405-0607-0809-0A0b0c0d0e0f' | '000102030405060708090a0b0c0d0e0f'
            DATE | | | '2024-02-29'; '2021-4-4'; '2021-04-04 23:00:00-08:00'; '1900-01-01'; '2299-12-31'; 19000; -1; 1617576869000 | '9999-12-31'; '1899-12-31'; '2021-02-30'; '20210404'; 1.5
            DATE | Date | | '2149-06-06' | '1969-12-31'; '2149-06-07'
            DATE | String | | '9999-12-31'; '0001-01-01'; 253402214400000 | '0000-01-01'
            DATE | DateTime64(0,'Asia/Tokyo') | | '1950-06-01' |
            TIME(3) | | | '23:59:59.1259'; '8:05'; '08:15:30Z'; '20:57:01+07:00' | '24:00:00'; '12:01 AM'; 30600; '12'
            TIME(6) | | microseconds | 30600000001 | 86400000000; -1
            TIMESTAMP_NTZ(3) | | | '2024-01-01T10:00:00.250+09:00'; '1969-12-31 23:59:59.9999999999'; '2021-4-4 01:01:01'; '2024-01-01'; 1704103200; 1704103200.25; '1704103200250'; 1704103200250999; -1.0005; 0 | '9999-12-31'; '2021-04-04 25:00'; '2/18/2008'; 'yesterday'; 253402214400000
            TIMESTAMP_NTZ(0) | | | '1950-06-01 01:02:03.9'; '2200-01-01' |
            TIMESTAMP_LTZ(6) | DateTime64(6) | | '9999-12-31 23:59:59.999999'; '0001-01-01 00:00:00.5' | '9999-12-31 23:00:00-05:00'
            TIMESTAMP_NTZ(9) | | | 1704103200000000001; '2262-01-01' | '2263-01-01'
            TIMESTAMP_NTZ(9) | String | | '9999-12-31 23:59:59.999999999'; 253402214400000; 253402214400000000; -62135596800000; 99999999999999 |
            TIMESTAMP_NTZ(6) | | milliseconds | 1500; '2024-01-01' |
            TIMESTAMP_LTZ(3) | DateTime('Asia/Tokyo') | | '2021-04-04T22:54:29+02'; '2021-04-04 22:54:29 UTC'; '2106-01-01' | '2021-04-04 22:54:29.5'; '1969-12-31'; '2021-04-04 22:54 CST'
            TIMESTAMP_TZ(3) | | | '2024-01-01T10:00:00-00:30'; '2024-01-01 10:00:00.5 +0900'; '2024-01-01'; 1704103200; null | '2024-01-01T10:00:00+25:00'
            VARIANT | | | '123'; '{}'; 'true'; 123; {'b': 12345678901234567890.123456789, 'a#': [null, '1#', -1e-3, '\\'']}; null; missing | [1,]; 01
            OBJECT | | | {'a': 1}; '{\\'a\\': 1}' | [1]; '{'; 1
            ARRAY | | | []; [[1]] | {}
            VECTOR(FLOAT, 2) | | | [0.1, 2]; null | [1]; [1, 'x']; [1, 1e39]; []
            VECTOR(INT, 1) | | | [-2147483648] | [2147483648]; [1.5]
            GEOGRAPHY | | | '0101000000000000000000F03F0000000000000040' | 'POINT(1 2)'; '00000000013FF00000000000004000000000000000'
            GEOMETRY | | | '0101000020E6100000000000000000F03F0000000000000040' | '0101000000000000000000F03F0000000000000040'
            """;

    /** A column's type, its field's schema, and a value in Avro's JSON. */
    private static final String AVRO = """
            NUMBER(9,2) | 'double' | 19.990000000000002
            NUMBER(9,2) | {'type': 'bytes', 'logicalType': 'decimal', 'precision': 12, 'scale': 3} | '\\u0004\\u00d3'
            NUMBER(9,0) | 'boolean' | true
            FLOAT | 'float' | 0.1
            VARCHAR | ['null', 'int'] | {'int': -7}
            BOOLEAN | 'int' | 1
            BINARY | 'bytes' | '\\u0000\\u00ff'
            DATE | {'type': 'int', 'logicalType': 'date'} | 19000
            TIME(3) | {'type': 'int', 'logicalType': 'time-millis'} | 1500
            TIMESTAMP_NTZ(9) | {'type': 'long', 'logicalType': 'timestamp-millis'} | 1500
            TIMESTAMP_TZ(3) | ['null', {'type': 'long', 'logicalType': 'timestamp-micros'}] | {'long': -1500}
            TIMESTAMP_TZ(3) | 'string' | '2024-01-01T10:00:00+09:00'
            VECTOR(FLOAT, 2) | {'type': 'array', 'items': 'float'} | [0.1, 2]
            """;

    private static final String ALL_YEARS = "DateTime64(6)";

    private static final String VIRTUAL_COLUMNS =
            "_topic String, _partition UInt64, _offset UInt64, _timestamp_ms Nullable(DateTime64(3)), _key String,"
                    + " `_headers.name` Array(String), `_headers.value` Array(String)";

    private final SoftAssertions softly = new SoftAssertions();
    private ClickHouse server;
    private int tables;

    @BeforeEach
    void connect() {
        server = it.closeLater(new ClickHouse(it.environment, "test"));
    }

    /** A table with a key, whose second column is named as the engine's own is. */
    private Table table(String type, String targetType) {
        return table(
                List.of(CatalogColumn.of("ID", "NUMBER(18,0)", false), CatalogColumn.of("RAW", type, true)),
                List.of("ID"),
                targetType);
    }

    private Table table(List<CatalogColumn> columns, List<String> key, String targetType) {
        TargetName target = TargetName.parse(it.expand("$C.t" + tables++));
        return new Definition(TableConfig.of(SourceName.parse("D.S.T"), target, Writers.KAFKA, key, Map.of()), columns)
                .table(
                        1,
                        null,
                        targetType.equals(ALL_YEARS),
                        column -> column.sourceName().equals("RAW") && !targetType.isEmpty()
                                ? TargetType.parse(targetType).orNull()
                                : column.targetType());
    }

    /** @param more the second column's encoding, or else its default */
    private static TopicFeed feed(Format format, String more) {
        boolean isEncoding = more.matches("[a-z0-9]+");
        return new TopicFeed(
                new TopicConfig(
                        "events",
                        format,
                        TopicConfig.Start.parse("earliest"),
                        isEncoding ? Map.of("raw", Encoding.parse(more)) : Map.of(),
                        null,
                        null),
                isEncoding || more.isEmpty() ? Map.of() : Map.of("RAW", more));
    }

    private static List<String> statements(Table table, TopicFeed feed, List<Schema> schemas) {
        return new KafkaEngine(
                        table,
                        feed,
                        new KafkaEngine.Source(
                                "", "", URI.create(""), new RecentRecords(schemas, "CreateTime", false), Map.of(3, 7L)))
                .statements(RelayProgress.Layout.NONE);
    }

    private final class Printed {
        final Table table;
        final RecordConverter relay;
        final String declarations;

        Printed(Table table, TopicFeed feed, List<Schema> schemas) {
            this.table = table;
            relay = new RecordConverter(
                    table,
                    feed,
                    id -> Optional.of(new AvroSchema(schemas.get(0), false)),
                    RelayProgress.Layout.NONE,
                    CurrentRows.NONE,
                    Clock.systemUTC());
            List<String> statements = statements(table, feed, schemas);
            declarations = statements.get(0).replaceAll("(?s)^[^(]*\\((.*)\\)\nENGINE.*", "$1");
            server.execute("CREATE TABLE %s (%s, _version UInt128, _deleted UInt8) ENGINE = %s"
                    .formatted(
                            table.target(),
                            ClickHouseSql.structure(table.valueColumns())
                                    + (table.hasKey() ? "" : ", _row Int64 MATERIALIZED -1 - toInt64(rand())"),
                            table.hasKey() ? "Memory" : "ReplacingMergeTree ORDER BY _row"));
            server.execute("CREATE TABLE %s_queue (%s, %s) ENGINE = Null"
                    .formatted(table.target(), declarations, VIRTUAL_COLUMNS));
            server.execute(statements.get(1));
        }

        void insert(String rest) {
            server.execute("INSERT INTO " + table.target() + "_queue " + rest);
        }

        void insert(List<String> records) {
            insert("(raw) SELECT arrayJoin("
                    + records.stream().map(ClickHouseSql::literal).toList() + ")");
        }

        void hasRowOf(ConsumerRecord<byte[], byte[]> record, String what) {
            Row expected = relay.changes(record)
                    .get(0)
                    .completed(table, Version.live(0, 0))
                    .after();
            Identity id = table.identityOf(
                    table.hasKey()
                            ? expected
                            : expected.with(0, Long.valueOf(it.clickhouse("SELECT _row FROM " + table.target()))));
            softly.assertThat(table.content(new TargetTable(server, table)
                            .find(List.of(id))
                            .get(id)
                            .row()))
                    .as("%s into %s", what, table.columns().get(1).sourceType())
                    .isEqualTo(table.content(expected));
        }

        void failsOn(String record) {
            softly.assertThat(catchThrowable(() -> insert(List.of(record))))
                    .as("%s into %s", record, table.columns().get(1).sourceType())
                    .hasMessageContaining("A record ");
        }
    }

    private static ConsumerRecord<byte[], byte[]> record(byte[] value) {
        return new ConsumerRecord<>("events", 0, 0, null, value);
    }

    private static List<String> records(String fields) {
        List<String> each = fields.isEmpty() ? List.of() : List.of(json(fields).split("; ", -1));
        return IntStream.range(0, each.size())
                .mapToObj(id ->
                        "{\"Id\": " + id + (each.get(id).equals("missing") ? "" : ", \"raw\": " + each.get(id)) + "}")
                .toList();
    }

    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }

    private static List<List<String>> cells(String lines) {
        return lines.lines()
                .map(line -> Stream.of(line.split("\\|", -1)).map(String::strip).toList())
                .toList();
    }

    @Test
    void theViewStoresWhatTheRelayWouldOrFails() {
        for (List<String> line : cells(CASES)) {
            Printed printed = new Printed(table(line.get(0), line.get(1)), feed(Format.JSON, line.get(2)), List.of());
            printed.insert(records(line.get(3)));
            records(line.get(3)).forEach(value -> printed.hasRowOf(record(value.getBytes(UTF_8)), value));
            records(line.get(4)).forEach(printed::failsOn);
        }
        Printed any = new Printed(table("VARCHAR", ""), feed(Format.JSON, ""), List.of());
        Stream.of(
                        "{}",
                        "{'id': 1.5}",
                        "{'id': 1, 'ID': 2}",
                        "{'id': 1, '__deleted': 'true'}",
                        "[1]",
                        "{'id': 1} {'id': 2}")
                .forEach(record -> any.failsOn(json(record)));
        softly.assertAll();
    }

    private Table withNoKey() {
        return table(List.of(CatalogColumn.of("ID", "NUMBER(18,0)", false)), List.of(), "");
    }

    @Test
    void aRecordThatComesAgainIsTheSameRowInATableWithNoKey() {
        Printed printed = new Printed(withNoKey(), feed(Format.JSON, ""), List.of());
        String insert = "(raw, _partition, _offset) VALUES ('{\"id\": 1}', %s, %s)";

        Stream.of(List.of(0, 0), List.of(0, 1), List.of(1, 0), List.of(0, 1))
                .forEach(place -> printed.insert(insert.formatted(place.toArray())));

        assertThat(it.clickhouse("SELECT count(), max(_row) < 0 FROM " + printed.table.target() + " FINAL"))
                .isEqualTo("3\t1");
        assertThat(catchThrowable(() -> printed.insert(insert.formatted(3, 6))))
                .hasMessageContaining("before the offsets at which Thaw stopped");
    }

    @Test
    void noViewIsPrintedWhereARepeatOrAnotherPartitionWouldLeaveAWrongRow() {
        Table byTime = table(List.of(CatalogColumn.of("RAW", "TIMESTAMP_LTZ(3)", false)), List.of("RAW"), "");
        assertThat(statements(byTime, feed(Format.JSON, "CURRENT_TIMESTAMP()"), List.of()))
                .isEmpty();

        it.orders();
        UsersTopic topic = new UsersTopic(it);
        Supplier<Optional<String>> objection = () -> new KafkaEngine(
                        byTime,
                        feed(Format.JSON, ""),
                        new KafkaEngine.Source(
                                "",
                                "",
                                URI.create(""),
                                RecentRecords.of(
                                        new SourceTopic(it.context().kafka(), topic.name),
                                        Format.JSON,
                                        it.context().registry(),
                                        record -> Optional.of(new String(record.value(), UTF_8))),
                                Map.of()))
                .objection();
        List.of(topic.send(0, "a"), topic.send(0, "a"), topic.send(1, "b")).forEach(CompletableFuture::join);
        assertThat(objection.get()).isEmpty();
        topic.send(1, "a").join();
        assertThat(objection.get().orElseThrow()).contains("several partitions");
    }

    private static Schema schema(String field) {
        return new Schema.Parser()
                .parse(json("{'type': 'record', 'name': 'R', 'fields': [{'name': 'id', 'type': 'long'}"
                        + (field.isEmpty() ? "" : ", {'name': 'raw', 'type': " + field + "}") + "]}"));
    }

    @Test
    void soItDoesForAvro() throws IOException {
        for (List<String> line : cells(AVRO)) {
            Schema schema = schema(line.get(1));
            Object datum = new GenericDatumReader<>(schema)
                    .read(
                            null,
                            DecoderFactory.get().jsonDecoder(schema, json("{'id': 1, 'raw': " + line.get(2) + "}")));
            ByteArrayOutputStream framed = new ByteArrayOutputStream();
            framed.write(new byte[5]);
            new GenericDatumWriter<>(schema).write(datum, EncoderFactory.get().directBinaryEncoder(framed, null));
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
                writer.create(schema, file).append(datum);
            }
            Printed printed = new Printed(table(line.get(0), ""), feed(Format.AVRO, ""), List.of(schema));

            printed.insert("(id, raw) SELECT * FROM format(Avro, %s, unhex('%s'))"
                    .formatted(
                            ClickHouseSql.literal(printed.declarations),
                            HexFormat.of().formatHex(file.toByteArray())));

            printed.hasRowOf(record(framed.toByteArray()), line.get(1));
        }
        softly.assertAll();
    }

    @Test
    void noViewIsPrintedForAvroThatTheEngineWouldMisread() {
        Table table = table("VARCHAR", "");
        Schema nullable = schema("['null', 'string']");

        assertThat(statements(table, feed(Format.AVRO, "'a'"), List.of(nullable, schema(""))))
                .isEmpty();
        assertThat(statements(table, feed(Format.AVRO, ""), List.of(nullable, schema("'long'"))))
                .isEmpty();
        assertThat(statements(table, feed(Format.AVRO, ""), List.of(nullable, schema(""))))
                .hasSize(2);
        assertThat(statements(table, feed(Format.AVRO, "'a'"), List.of(nullable))
                        .get(1))
                .contains("if(0, 'a', `raw`)");
    }

    @Test
    void aConnectorsTableGetsKeysAndHeadersAsFromTheRelay() {
        Table table = table(
                List.of(
                        CatalogColumn.of("RECORD_METADATA", "VARIANT", true),
                        CatalogColumn.of("RECORD_CONTENT", "VARIANT", true)),
                List.of(),
                "");
        Printed printed = new Printed(table, feed(Format.JSON, ""), List.of());
        String value = json("{'n': 123456789012345678901234567890}");

        for (String key : List.of(json("{'id': 1}"), "7", "{not/json")) {
            server.execute("TRUNCATE TABLE " + table.target());
            printed.insert("VALUES (%s, 'events', 2, 3, fromUnixTimestamp64Milli(1500), %s, ['n', 's'], ['12', 'text'])"
                    .formatted(ClickHouseSql.literal(value), ClickHouseSql.literal(key)));

            Headers headers = new RecordHeaders().add("n", "12".getBytes(UTF_8)).add("s", "text".getBytes(UTF_8));
            printed.hasRowOf(
                    new ConsumerRecord<>(
                            "events",
                            2,
                            3,
                            1_500,
                            TimestampType.CREATE_TIME,
                            0,
                            0,
                            key.getBytes(UTF_8),
                            value.getBytes(UTF_8),
                            headers,
                            Optional.empty()),
                    key);
        }
        printed.failsOn("not JSON");
        softly.assertAll();
    }
}
