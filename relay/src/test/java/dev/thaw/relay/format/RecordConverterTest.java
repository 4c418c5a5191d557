package dev.thaw.relay.format;

import static dev.thaw.relay.format.Feed.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.TopicConfig.Format;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.ColumnTypes;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plain JSON and Avro, which are read as Snowflake's loaders read them. */
class RecordConverterTest {
    private static final String SCHEMA =
            "{'type': 'record', 'name': 'R', 'fields': [{'name': 'id', 'type': 'long'}, {'name': 'v', 'type': %s}]}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   NUMBER(38,2)     | 123456789012345678901234567890.10 | 123456789012345678901234567890.10
   NUMBER(9,2)      | '1.5'                             | 1.50
   NUMBER(9,2)      | ' 1e2 '                           | 100.00
   NUMBER(12,2)     | 19.990000000000002                | 19.99
   NUMBER(9,2)      | -1.005                            | -1.01
   NUMBER(9,2)      | 1e-999999999                      | 0.00
   NUMBER(9,0)      | true                              | 1
   FLOAT            | 0.1                               | 0.1
   FLOAT            | 'NaN'                             | NaN
   FLOAT            | '-inf'                            | -Infinity
   VARCHAR          | 12                                | 12
   VARCHAR          | 0.00000001                        | 0.00000001
   VARCHAR          | {'a': [1]}                        | {"a":[1]}
   BOOLEAN          | 1                                 | true
   BOOLEAN          | 'Yes'                             | true
   BOOLEAN          | 'f'                               | false
   BINARY           | '00ff'                            | 00FF
   VARIANT          | {'b': 1.50, 'a': null}            | {"a":null,"b":1.5}
   VARIANT          | '{}'                              | "{}"
   VARIANT          | null                              | NULL
   VARIANT          | {'m': 1.7976931348623157e308}     | {"m":1.7976931348623157E+308}
   VARIANT          | [4.9e-324]                        | [4.9E-324]
   VARIANT          | 0.1000000000000000055511151231257827021181583404541015625 | 0.1
   OBJECT           | '{\\'a\\': 1}'                    | {"a":1}
   VECTOR(FLOAT, 2) | [0.1, 2]                          | [0.1,2.0]
   VECTOR(FLOAT, 1) | [0.30000000000000004]             | [0.3]
   GEOGRAPHY        | '00000000013FF00000000000004000000000000000' | 0101000000000000000000F03F0000000000000040
   GEOGRAPHY        | 'POINT(1 2)'                      | 0101000000000000000000F03F0000000000000040
   GEOGRAPHY        | {'type': 'Point', 'coordinates': [1, 2]} | 0101000000000000000000F03F0000000000000040
   GEOMETRY         | {'type': 'Point', 'coordinates': [1, 2]} | 0101000020E6100000000000000000F03F0000000000000040
   GEOMETRY         | 'SRID=3;multipoint(1 2)'          | 010400002003000000010000000101000000000000000000F03F0000000000000040
   GEOMETRY         | 'GEOMETRYCOLLECTION(POINT Z (1 2 2))' | 01070000A000000000010000000101000080000000000000F03F00000000000000400000000000000040
   GEOGRAPHY        | 'POLYGON((0 0, 1 0, 0 2, 0 0))'   | 0103000000010000000400000000000000000000000000000000000000000000000000F03F00000000000000000000000000000000000000000000004000000000000000000000000000000000
   """)
    void aFieldIsReadForItsColumn(String type, String field, String expected) {
        assertThat(new Feed(Format.JSON, type).stored("\uFEFF{'Id': 1, 'v': " + field + "}"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   DATE             | '2024-02-29'                        | 2024-02-29
   DATE             | '2021-4-4'                          | 2021-04-04
   DATE             | '2021-04-04T00:00:00Z'              | 2021-04-04
   DATE             | '2021-04-04 23:00:00-08:00'         | 2021-04-04
   DATE             | '2017-09-15Z'                       | 2017-09-15
   DATE             | '17-DEC-1980'                       | 1980-12-17
   DATE             | '12/7/1980'                         | 1980-12-07
   DATE             | 19000                               | 2022-01-08
   DATE             | '1617576869'                        | 2021-04-04
   DATE             | 1617576869000                       | 2021-04-04
   TIME(3)          | '23:59:59.125'                      | 23:59:59.125000000
   TIME(3)          | '20:57:01.123956789+07:00'          | 20:57:01.123000000
   TIME(3)          | '8:05'                              | 08:05:00.000000000
   TIME(3)          | '12:01 AM'                          | 00:01:00.000000000
   TIME(3)          | '12:01:07 pm'                       | 12:01:07.000000000
   TIME(6)          | 30600000000                         | 08:30:00.000000000
   TIMESTAMP_NTZ(3) | '2024-01-01T10:00:00.250+09:00'     | 2024-01-01 10:00:00.250000000
   TIMESTAMP_NTZ(3) | '2021-04-04T22:54:29.999999999'     | 2021-04-04 22:54:29.999000000
   TIMESTAMP_NTZ(3) | '2021-4-4 01:01:01'                 | 2021-04-04 01:01:01.000000000
   TIMESTAMP_NTZ(3) | '2013-04-28T20'                     | 2013-04-28 20:00:00.000000000
   TIMESTAMP_NTZ(3) | '2/18/2008 02:36:48'                | 2008-02-18 02:36:48.000000000
   TIMESTAMP_NTZ(3) | '2024-01-01'                        | 2024-01-01 00:00:00.000000000
   TIMESTAMP_LTZ(3) | '2024-01-01 10:00:00 +0900'         | 2024-01-01 01:00:00.000000000
   TIMESTAMP_LTZ(3) | '2021-04-04T22:54:29+02'            | 2021-04-04 20:54:29.000000000
   TIMESTAMP_LTZ(3) | '2021-04-04 22:54:29.5+00'          | 2021-04-04 22:54:29.500000000
   TIMESTAMP_LTZ(3) | '2021-04-04 22:54:29 UTC'           | 2021-04-04 22:54:29.000000000
   TIMESTAMP_LTZ(3) | '2021-04-04T22:54+02:00[Europe/Oslo]' | 2021-04-04 20:54:00.000000000
   TIMESTAMP_TZ(3)  | '2024-01-01T10:00:00-03:30'         | 2024-01-01 13:30:00.000000000 -210
   TIMESTAMP_TZ(3)  | '2024-01-01T10:00:00-00:30'         | 2024-01-01 10:30:00.000000000 -30
   TIMESTAMP_TZ(3)  | 'Thu, 21 Dec 2000 04:01:07.1 PM +0200' | 2000-12-21 14:01:07.100000000 120
   TIMESTAMP_TZ(3)  | 'Mon Jul 08 18:09:51 +0000 2013'    | 2013-07-08 18:09:51.000000000 0
   TIMESTAMP_NTZ(3) | 1704103200                          | 2024-01-01 10:00:00.000000000
   TIMESTAMP_NTZ(3) | 1704103200.2500000001               | 2024-01-01 10:00:00.250000000
   TIMESTAMP_NTZ(3) | 1.70410320025E12                    | 2024-01-01 10:00:00.250000000
   TIMESTAMP_NTZ(3) | '1704103200250'                     | 2024-01-01 10:00:00.250000000
   TIMESTAMP_NTZ(9) | 1704103200000000001                 | 2024-01-01 10:00:00.000000001
   """)
    void aTimeIsReadInEachFormThatSnowflakeDetects(String type, String field, String expected) {
        assertThat(new Feed(Format.JSON, type).field(field)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   NUMBER(9,2)      | 1e999999999           | does not fit NUMBER(9,2) | dead-letters retry
   NUMBER(3,2)      | 9.999                 | does not fit NUMBER(3,2) | dead-letters retry
   NUMBER(9,2)      | [1]                   | a list                   | producer
   NUMBER(9,2)      | {'a': 1}              | an object                | producer
   NUMBER(9,2)      | 'NaN'                 | is no NUMBER(9,2)        | producer
   FLOAT            | 1e999                 | is no FLOAT              | producer
   FLOAT            | '1d'                  | is no FLOAT              | producer
   BOOLEAN          | 'maybe'               | is no BOOLEAN            | producer
   BINARY           | 'AgE='                | is not hex               | topic.encodings
   DATE             | 20210404              | years 1 to 9999          | producer
   DATE             | '20210404'            | does not fit DATE        | producer
   DATE             | '2021-02-30'          | does not fit DATE        | producer
   TIME(3)          | '13:00 PM'            | does not fit TIME(3)     | producer
   TIME(3)          | 30600                 | unit                     | topic.encodings
   TIME(6)          | 1617576869            | unit                     | topic.encodings
   TIMESTAMP_TZ(0)  | 'yesterday'           | does not fit             | producer
   TIMESTAMP_TZ(0)  | '2021-04-04 22:54 CST' | does not fit            | producer
   VARCHAR          | 'cut \\ud83d'         | half of a character      | producer
   VARIANT          | ['cut \\ud83d']       | half of a character      | producer
   VARIANT          | [1e999]               | number                   | producer
   GEOGRAPHY        | 'POINT(1 200)'        | does not fit GEOGRAPHY   | producer
   GEOGRAPHY        | 'POINT(1 2) and'      | shape                    | producer
   GEOGRAPHY        | 'SRID=3857;POINT(1 2)' | SRID 3857               | GEOMETRY
   GEOMETRY         | '0102000000FFFFFF7F'  | shape                    | producer
   GEOMETRY         | 'POINT M (1 2 3)'     | shape                    | producer
   """)
    void aRefusalNamesTheColumnTheCauseAndTheCure(String type, String field, String cause, String cure) {
        assertThat(new Feed(Format.JSON, type).refusal("{'id': 1, 'v': " + field + "}"))
                .contains("column V: ", cause, cure);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   JSON | {'id': 1, 'v': 'a', 'V': 'b'}    | two of its fields
   JSON | {'id': 1, 'id': 2}               | the field id is there twice
   JSON | {'id': 1, 'v': {'k': 1, 'k': 2}} | the field v has a key twice
   JSON | {'id': 1} {'id': 2}              | not JSON
   JSON | {'id': 1, 'other': 2}            | the field other is no column
   JSON | {'op': 'c', 'after': {'id': 1}}  | format: debezium
   JSON | {'v': 'a'}                       | NULL does not fit
   JSON | {'id': 1.5}                      | column ID: 1.5 does not fit
   JSON | [{'id': 1}]                      | not an object
   AVRO | {'id': 1}                        | not Avro
   """)
    void aRecordThatIsNoRowIsRefusedWithTheReason(Format format, String value, String reason) {
        assertThat(new Feed(format, "VARCHAR").refusal(value)).contains(reason);
    }

    @Test
    void aTimeWithNoOffsetIsInTheLoadersZoneWhereTheColumnNeedsOne() {
        Feed zoned = new Feed(Format.JSON, "TIMESTAMP_TZ(0)").timezone("America/Los_Angeles");

        assertThat(zoned.field("'2021-04-04 10:00'")).isEqualTo("2021-04-04 17:00:00.000000000 -420");
        assertThat(zoned.field("'2021-04-04 10:00Z'")).isEqualTo("2021-04-04 10:00:00.000000000 0");
        assertThat(zoned.field("1617530400")).isEqualTo("2021-04-04 10:00:00.000000000 0");
        assertThat(new Feed(Format.JSON, "TIMESTAMP_NTZ(0)")
                        .timezone("Asia/Tokyo")
                        .field("'2021-04-04 10:00'"))
                .isEqualTo("2021-04-04 10:00:00.000000000");
    }

    @Test
    void aMissingFieldGetsItsDefaultAndANullStaysNull() {
        Feed now = new Feed(Format.JSON, "TIMESTAMP_LTZ(3)").byDefault("CURRENT_TIMESTAMP()");

        assertThat(now.stored("{'id': 1}")).isEqualTo("2025-01-02 03:04:05.006000000");
        assertThat(now.field("null")).isEqualTo("NULL");
        assertThat(new Feed(Format.JSON, "VARCHAR").byDefault("'it''s'").stored("{'id': 1}"))
                .isEqualTo("it's");
        assertThat(new Feed(Format.JSON, "VARCHAR").byDefault("UUID_STRING()").refusal("{'id': 1}"))
                .contains("only Snowflake can work out");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   VARCHAR          | ['null', 'string', 'bytes']                            | 0406c3a561 | åa
   FLOAT            | 'float'                                                | cdcccc3d   | 0.1
   NUMBER(9,2)      | 'double'                                               | 3e0ad7a370fd3340 | 19.99
   NUMBER(9,2)      | {'type': 'bytes', 'logicalType': 'decimal', 'precision': 9, 'scale': 2} | 0404d2 | 12.34
   TIMESTAMP_NTZ(3) | ['string', {'type': 'long', 'logicalType': 'timestamp-micros'}] | 02d20f | 1970-01-01 00:00:00.001000000
   TIMESTAMP_NTZ(6) | {'type': 'long', 'connect.name': 'io.debezium.time.MicroTimestamp'} | 06 | 1970-01-01 00:00:00.000003000
   DATE             | {'type': 'long', 'logicalType': 'timestamp-millis'}    | 06         | 1970-01-01
   VARIANT          | {'type': 'string', 'connect.name': 'io.debezium.data.Json'} | 065b315d | [1]
   VARIANT          | {'type': 'map', 'values': {'type': 'int', 'logicalType': 'date'}} | 0202610200 | {"a":"1970-01-02"}
   VARIANT          | ['null', 'R']                                          | 020400     | {"id":2,"v":null}
   BINARY           | {'type': 'bytes', 'connect.name': 'io.debezium.data.Bits', 'connect.parameters': {'length': '16'}} | 040201 | 0102
   UUID             | {'type': 'fixed', 'name': 'U', 'size': 16}             | 000102030405060708090a0b0c0d0e0f | 00010203-0405-0607-0809-0a0b0c0d0e0f
   """)
    void avroIsReadByItsSchema(String type, String schema, String hex, String expected) {
        Feed feed = new Feed(Format.AVRO, type);

        assertThat(feed.stored(record(null, feed.avro(SCHEMA.formatted(schema), "02" + hex))))
                .isEqualTo(expected);
    }

    @Test
    void bytesThatAreNoTextAreRefusedAsSuch() {
        Feed feed = new Feed(Format.AVRO, "VARCHAR");

        assertThat(feed.refusal(record(null, feed.avro(SCHEMA.formatted("'bytes'"), "0202ff"))))
                .contains("column V: ", "not UTF-8", "BINARY");
        assertThat(feed.refusal(record(null, feed.avro(SCHEMA.formatted("'string'"), "0202ff"))))
                .contains("the field v", "not UTF-8", "producer");
    }

    @Test
    void aFewBytesCannotClaimBillionsOfValues() {
        Feed feed = new Feed(Format.AVRO, "VARIANT");
        byte[] value = feed.avro(SCHEMA.formatted("{'type': 'array', 'items': 'null'}"), "02" + "feffffffff0f" + "00");

        assertThat(feed.refusal(record(null, value))).contains("too many empty values");
    }

    /** Any other exception would stop the relay at that record for good. */
    @Test
    void noValueOfAnyShapeFailsInAnotherWayThanByARefusal() {
        List<String> values = List.of(
                "''",
                "' '",
                "'-'",
                "'AA=='",
                "'0'",
                "'{'",
                "'null'",
                "'POINT'",
                "'POINT EMPTY'",
                "'MULTIPOINT(())'",
                "true",
                "-1",
                "9223372036854775807",
                "-9223372036854775808",
                "9".repeat(900),
                "1e2147483647",
                "100e2147483647",
                "1e-2147483647",
                "1e99999999999",
                "'1e2147483647'",
                "0e999999999",
                "-0.0",
                "[]",
                "[null]",
                "[[1]]",
                "['a', {}]",
                "{}",
                "{'wkb': 1}",
                "{'wkb': {'wkb': ''}, 'srid': -1}",
                "{'type': 'Point', 'coordinates': [[1]]}",
                "{'type': 'Polygon', 'coordinates': [1, 2]}",
                "{'scale': 2147483647, 'value': 'AQ=='}",
                "{'scale': -2147483648, 'value': 'AQ=='}",
                "{'scale': 1, 'value': ''}",
                "{'year': 'a', 'specialValue': null}",
                "{'hour': 99, 'nanos': 1}",
                "'0000-00-00'",
                "'0001-01-01T00:00+18:00'",
                "'2021-01-01T00:00+01:02:03'",
                "'9999-12-31 23:59:59-18:00'",
                "'1-xyz-2021'");
        for (ColumnType type : ColumnTypes.examples()) {
            for (String encoding :
                    type.isDerived() ? List.<String>of() : List.of("", "seconds", "decimal(2)", "bits", "json")) {
                for (Format format : List.of(Format.JSON, Format.DEBEZIUM)) {
                    Feed feed = new Feed(format, type.toString());
                    if (!encoding.isEmpty()) {
                        feed.encoding("V", encoding);
                    }
                    for (String value : values) {
                        for (Throwable failure : Arrays.asList(
                                catchThrowable(() -> feed.send(value, "{'id': 1, 'v': " + value + "}")),
                                catchThrowable(() -> feed.send(value, null, "__debezium.newkey", value)))) {
                            assertThat(failure == null || failure instanceof UnfitException)
                                    .as("%s %s %s %s: %s", type, encoding, format, value, failure)
                                    .isTrue();
                        }
                    }
                }
            }
        }
    }

    @Test
    void nestingPastTheLimitIsRefusedAsSuch() {
        assertThat(new Feed(Format.JSON, "VARIANT").refusal("{'id': 1, 'v': " + "[".repeat(2_000) + "}"))
                .contains("1,000 levels");
        assertThat(new Feed(Format.JSON, "GEOMETRY")
                        .refusal("{'id': 1, 'v': '" + "GEOMETRYCOLLECTION(".repeat(50_000) + "'}"))
                .contains("shape");
    }
}
