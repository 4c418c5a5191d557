package dev.thaw.relay.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Tables;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.table.TopicConfig.Format;
import dev.thaw.model.type.Values;
import dev.thaw.model.version.Change;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.SchemaRegistry.AvroSchema;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordConverterTest {
    private static final Instant NOW = Instant.parse("2025-01-02T03:04:05.006789Z");
    private static final String SCHEMA =
            "{'type': 'record', 'name': 'R', 'fields': [{'name': 'id', 'type': 'long'}, {'name': 'v', 'type': %s}]}";

    private Schema registered;

    private RecordConverter converter(Format format, String type, Map<String, String> defaults) {
        TopicFeed feed =
                new TopicFeed(new TopicConfig("events", format, TopicConfig.Start.parse("earliest")), defaults);
        return new RecordConverter(
                Tables.of("ID", "ID NUMBER(18,0)", "V " + type),
                feed,
                id -> Optional.ofNullable(registered).map(schema -> new AvroSchema(schema, false)),
                RelayProgress.Layout.NONE,
                CurrentRows.NONE,
                Clock.fixed(NOW, ZoneOffset.UTC));
    }

    private static ConsumerRecord<byte[], byte[]> record(String json) {
        return record(json.replace('\'', '"').getBytes(UTF_8));
    }

    private static ConsumerRecord<byte[], byte[]> record(byte[] value) {
        return new ConsumerRecord<>("events", 0, 0, null, value);
    }

    private static String stored(RecordConverter converter, ConsumerRecord<byte[], byte[]> record) {
        return converter.changes(record).get(0).after().values().stream()
                .skip(1)
                .map(value -> value == null ? "NULL" : Values.text(value))
                .collect(joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   NUMBER(38,2)     | 123456789012345678901234567890.10 | 123456789012345678901234567890.10
   NUMBER(9,2)      | '1.5'                             | 1.50
   FLOAT            | 0.1                               | 0.1
   FLOAT            | 'NaN'                             | NaN
   VARCHAR          | 12                                | 12
   VARCHAR          | {'a': [1]}                        | {"a":[1]}
   BOOLEAN          | 1                                 | true
   BINARY           | '00ff'                            | 00FF
   DATE             | '2024-02-29'                      | 2024-02-29
   TIME(3)          | '23:59:59.125'                    | 23:59:59.125000000
   TIMESTAMP_NTZ(3) | '2024-01-01T10:00:00.250+09:00'   | 2024-01-01 10:00:00.250000000
   TIMESTAMP_LTZ(3) | '2024-01-01 10:00:00 +0900'       | 2024-01-01 01:00:00.000000000
   TIMESTAMP_TZ(3)  | '2024-01-01T10:00:00-03:30'       | 2024-01-01 13:30:00.000000000 -210
   TIMESTAMP_NTZ(3) | '2024-01-01'                      | 2024-01-01 00:00:00.000000000
   TIMESTAMP_NTZ(3) | 1704103200                        | 2024-01-01 10:00:00.000000000
   TIMESTAMP_NTZ(3) | 1704103200.25                     | 2024-01-01 10:00:00.250000000
   TIMESTAMP_NTZ(3) | '1704103200250'                   | 2024-01-01 10:00:00.250000000
   TIMESTAMP_NTZ(9) | 1704103200000000001               | 2024-01-01 10:00:00.000000001
   VARIANT          | {'b': 1.50, 'a': null}            | {"a":null,"b":1.5}
   VARIANT          | '{}'                              | "{}"
   VARIANT          | null                              | NULL
   VECTOR(FLOAT, 2) | [0.1, 2]                          | [0.1,2.0]
   """)
    void aFieldIsReadForItsColumn(String type, String field, String expected) {
        assertThat(stored(converter(Format.JSON, type, Map.of()), record("\uFEFF{'Id': 1, 'v': " + field + "}")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   JSON     | NUMBER(9,2)      | {'id': 1, 'v': 1.005}                       | does not fit
   JSON     | NUMBER(9,2)      | {'id': 1, 'v': 1e999999999}                 | does not fit
   JSON     | FLOAT            | {'id': 1, 'v': 1e999}                       | is no FLOAT
   JSON     | TIMESTAMP_NTZ(0) | {'id': 1, 'v': '2024-01-01T00:00:00.5'}     | does not fit
   JSON     | TIMESTAMP_TZ(0)  | {'id': 1, 'v': 'yesterday'}                 | does not fit
   JSON     | VARCHAR          | {'id': 1, 'v': 'a', 'V': 'b'}               | two of its fields
   JSON     | VARCHAR          | {'id': 1, 'id': 2}                          | has a key twice
   JSON     | VARCHAR          | {'id': 1} {'id': 2}                         | not JSON
   JSON     | VARCHAR          | {'id': 1, 'other': 2}                       | the field other is no column
   JSON     | VARCHAR          | {'v': 'a'}                                  | NULL does not fit
   JSON     | VARCHAR          | [{'id': 1}]                                 | not an object
   AVRO     | VARCHAR          | {'id': 1}                                   | not Avro
   DEBEZIUM | VARCHAR          | {'id': 1}                                   | not Debezium's envelope
   DEBEZIUM | VARCHAR          | {'op': 't'}                                 | truncate
   DEBEZIUM | VARCHAR          | {'op': 'd', 'before': {'v': 'a'}}           | lacks a column of the key
   DEBEZIUM | NUMBER(9,2)      | {'op': 'c', 'after': {'id': 1, 'v': '1234'}} | schemas.enable
   DEBEZIUM | VARCHAR          | {'op': 'u', 'after': {'id': 1, 'v': '__debezium_unavailable_value'}} | REPLICA IDENTITY
   """)
    void whatCannotBeStoredExactlyIsRefusedWithTheReason(Format format, String type, String value, String reason) {
        assertThatThrownBy(() -> converter(format, type, Map.of()).changes(record(value)))
                .isInstanceOf(UnfitException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aMissingFieldGetsItsDefaultAndANullStaysNull() {
        RecordConverter now = converter(Format.JSON, "TIMESTAMP_LTZ(3)", Map.of("V", "CURRENT_TIMESTAMP()"));

        assertThat(stored(now, record("{'id': 1}"))).isEqualTo("2025-01-02 03:04:05.006000000");
        assertThat(stored(now, record("{'id': 1, 'v': null}"))).isEqualTo("NULL");
        assertThat(stored(converter(Format.JSON, "VARCHAR", Map.of("V", "'it''s'")), record("{'id': 1}")))
                .isEqualTo("it's");
        assertThatThrownBy(() -> converter(Format.JSON, "VARCHAR", Map.of("V", "UUID_STRING()"))
                        .changes(record("{'id': 1}")))
                .hasMessageContaining("only Snowflake can work out");
    }

    @Test
    void connectsSchemaSaysWhatDebeziumsBytesMean() {
        String row =
                "{'type': 'struct', 'field': 'after', 'fields': [{'type': 'bytes', 'field': 'v', 'name': 'org.apache.kafka.connect.data.Decimal', 'parameters': {'scale': '2'}}]}";

        assertThat(stored(
                        converter(Format.DEBEZIUM, "NUMBER(9,2)", Map.of()),
                        record("{'schema': {'type': 'struct', 'fields': [" + row
                                + "]}, 'payload': {'op': 'c', 'after': {'id': 1, 'v': 'BNI='}}}")))
                .isEqualTo("12.34");
    }

    @Test
    void anUpdateOfTheKeyIsADeleteAndAnInsert() {
        assertThat(converter(Format.DEBEZIUM, "VARCHAR", Map.of())
                        .changes(record("{'op': 'u', 'before': {'id': 1}, 'after': {'id': 2, 'v': 'a'}}")))
                .containsExactly(new Change(new Identity(List.of(1L)), null), new Change(null, Row.of(2L, "a")));
    }

    private ConsumerRecord<byte[], byte[]> avro(String schema, String hex) {
        registered = new Schema.Parser().parse(schema.replace('\'', '"'));
        return record(HexFormat.of().parseHex("0000000001" + hex));
    }

    @Test
    void debeziumsAvroIsReadByItsLogicalTypes() {
        String envelope = "{'type': 'record', 'name': 'Envelope', 'fields': [{'name': 'after', 'type': " + SCHEMA
                + "}, {'name': 'op', 'type': 'string'}]}";

        assertThat(stored(
                        converter(Format.DEBEZIUM, "TIMESTAMP_NTZ(6)", Map.of()),
                        avro(
                                envelope.formatted(
                                        "{'type': 'long', 'connect.name': 'io.debezium.time.MicroTimestamp'}"),
                                "02" + "06" + "0263")))
                .isEqualTo("1970-01-01 00:00:00.000003000");
        assertThat(stored(
                        converter(Format.DEBEZIUM, "VARIANT", Map.of()),
                        avro(
                                envelope.formatted("{'type': 'string', 'connect.name': 'io.debezium.data.Json'}"),
                                "02" + "065b315d" + "0263")))
                .isEqualTo("[1]");
    }

    @Test
    void aFewBytesCannotClaimBillionsOfValues() {
        assertThatThrownBy(() -> converter(Format.AVRO, "VARIANT", Map.of())
                        .changes(avro(
                                SCHEMA.formatted("{'type': 'array', 'items': 'null'}"), "02" + "feffffffff0f" + "00")))
                .hasMessageContaining("too many empty values");
    }
}
