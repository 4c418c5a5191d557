package dev.thaw.relay.format;

import static dev.thaw.relay.format.Feed.json;
import static dev.thaw.relay.format.Feed.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Tables;
import dev.thaw.model.table.TopicConfig.Format;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorShapeTest {
    private static Feed feed(Format format) {
        return new Feed(format, Tables.of("", "RECORD_METADATA VARIANT", "RECORD_CONTENT VARIANT"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   {'id': 1}                                            | {"id":1}
   {'schema': {'type': 'struct'}, 'payload': {'id': 1}} | {"id":1}
   order-1                                              | "order-1"
   1                                                    | "1"
   {not json                                            | "{not json"
   """)
    void aKeyIsAnObjectWhereItIsJsonAndOtherwiseText(String key, String expected) {
        assertThat(feed(Format.JSON).stored(record(json(key), json("{}")))).contains("\"key\":" + expected + ",");
    }

    @Test
    void theUserCanSayHowTheConnectorReadKeys() {
        assertThat(feed(Format.JSON).encoding("RECORD_METADATA", "text").stored(record(json("{}"), json("1"))))
                .contains("\"key\":\"{}\"");
        assertThat(feed(Format.JSON).encoding("RECORD_METADATA", "json").stored(record(json("7"), json("1"))))
                .contains("\"key\":7");
    }

    @Test
    void anAvroKeyIsAnObjectAndOtherBytesAreBase64() {
        Feed feed = feed(Format.AVRO);
        byte[] avro = feed.avro("{'type': 'record', 'name': 'K', 'fields': [{'name': 'id', 'type': 'long'}]}", "02");

        assertThat(feed.stored(record(avro, avro))).contains("\"key\":{\"id\":1}");
        assertThat(feed.stored(record(HexFormat.of().parseHex("ff"), avro))).contains("\"key\":\"/w==\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   int64  | io.debezium.time.MicroTimestamp         | 1617576869123456 | 1617576869123456
   int32  | io.debezium.time.Date                   | 19000            | 19000
   string | io.debezium.data.Json                   | '[1]'            | "[1]"
   bytes  | io.debezium.data.Bits                   | 'AgE='           | "AgE="
   string |                                         | '__debezium_unavailable_value' | "__debezium_unavailable_value"
   struct | io.debezium.data.VariableScaleDecimal   | {'scale': 1, 'value': 'Dw=='} | {"scale":1,"value":"Dw=="}
   bytes  | org.apache.kafka.connect.data.Decimal   | 'BNI='           | 12.34
   int32  | org.apache.kafka.connect.data.Date      | 19000            | "2022-01-08T00:00:00.000Z"
   int32  | org.apache.kafka.connect.data.Time      | 1000             | "00:00:01.000Z"
   int64  | org.apache.kafka.connect.data.Timestamp | 1617576869123    | "1617576869123"
   """)
    void theContentHasEachValueAsTheConnectorWroteIt(String type, String name, String field, String expected) {
        String value =
                "{'schema': {'fields': [{'field': 'v', 'type': '%s', 'name': '%s', 'parameters': {'scale': '2'}}]}, 'payload': {'v': %s}}";

        assertThat(feed(Format.DEBEZIUM).stored(value.formatted(type, name, field)))
                .endsWith(" {\"v\":" + expected + "}");
    }

    @Test
    void aTombstoneIsARowWithAnEmptyObjectAndHeadersAreTyped() {
        assertThat(feed(Format.JSON).stored(record(json("k"), null, "n", "12", "s", "text")))
                .contains("\"headers\":{\"n\":12,\"s\":\"text\"}")
                .endsWith(" {}");
    }

    @Test
    void nestedTimesStayNumbersBesideTheMetadataToo() {
        Feed feed = new Feed(Format.JSON, Tables.of("", "RECORD_METADATA VARIANT", "OP VARCHAR", "AFTER VARIANT"));
        String schema =
                "{'fields': [{'field': 'after', 'fields': [{'field': 'at', 'name': 'io.debezium.time.Timestamp'}]}]}";

        assertThat(feed.stored("{'schema': " + schema + ", 'payload': {'op': 'c', 'after': {'at': 5}}}"))
                .endsWith(" c {\"at\":5}");
    }
}
