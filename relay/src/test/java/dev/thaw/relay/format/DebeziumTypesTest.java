package dev.thaw.relay.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.TopicConfig.Format;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The types that Debezium has for PostgreSQL, MySQL and SQL Server. */
class DebeziumTypesTest {
    private static final String ENVELOPE = "{'op': 'c', 'after': %s, 'source': {'connector': '%s'}}";

    private static String whole(String field) {
        return ENVELOPE.formatted("{'id': 1, 'v': " + field + "}", "sqlserver");
    }

    /** @param type a literal type, then perhaps a name and a parameter */
    private static String schema(String type) {
        String[] parts = (type + "  ").split(" ", -1);
        String name = parts[1].replace("connect.", "org.apache.kafka.connect.data.")
                .replaceFirst("^(data|time)", "io.debezium.$1");
        return "'type': 'struct', 'fields': [{'field': 'v', 'type': '%s', 'name': '%s', 'parameters': {'scale': '%3$s', 'length': '%3$s'}}]"
                .formatted(parts[0], name, parts[2]);
    }

    private static String wholeWithSchema(String type, String field) {
        return "{'schema': {'type': 'struct', 'fields': [{'field': 'after', %s}]}, 'payload': %s}"
                .formatted(schema(type), whole(field));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   BINARY           | bytes data.Bits 16        | 'AgE='      | 0102
   BINARY           | bytes data.Bits 16        | 'Ag=='      | 0002
   BINARY           | bytes data.Bits 2147483647 | 'Ag=='     | 02
   NUMBER(9,0)      | bytes data.Bits 10        | 'VQE='      | 341
   NUMBER(20,0)     | bytes data.Bits 64        | '//////////8=' | 18446744073709551615
   NUMBER(9,0)      | bytes data.Bits 10        | ''          | 0
   VARCHAR          | bytes data.Bits 10        | 'VQE='      | 0101010101
   NUMBER(1,0)      | boolean                   | true        | 1
   BINARY           | boolean                   | true        | 01
   NUMBER(9,2)      | bytes connect.Decimal 2   | 'BNI='      | 12.34
   NUMBER(9,2)      | bytes connect.Decimal 2   | 12.34       | 12.34
   VARCHAR          | bytes connect.Decimal 8   | 'AQ=='      | 0.00000001
   FLOAT            | bytes connect.Decimal 2   | '/w=='      | -0.01
   NUMBER(9,0)      | string                    | '1234'      | 1234
   FLOAT            | string                    | 'NAN'       | NaN
   FLOAT            | string                    | 'NEGATIVE_INFINITY' | -Infinity
   NUMBER(9,2)      | struct data.VariableScaleDecimal | {'scale': 1, 'value': 'Dw=='} | 1.50
   BINARY           | bytes                     | 'AP8Q'      | 00FF10
   BINARY           | string                    | 'AP8Q'      | 00FF10
   BINARY           | string                    | '_-8='      | FFEF
   BINARY           | string                    | '00ff10'    | 00FF10
   DATE             | int32 time.Date           | -1          | 1969-12-31
   DATE             | int32 connect.Date        | 19000       | 2022-01-08
   DATE             | string time.IsoDate       | '2017-09-15Z' | 2017-09-15
   DATE             | struct time.StructuredDate | {'year': 2021, 'month': 4, 'day': 4, 'specialValue': null} | 2021-04-04
   TIMESTAMP_NTZ(0) | int32 time.Date           | 19000       | 2022-01-08 00:00:00.000000000
   NUMBER(4,0)      | int32 time.Year           | 2021        | 2021
   TIME(3)          | int32 time.Time           | 1           | 00:00:00.001000000
   TIME(3)          | int32 connect.Time        | 1           | 00:00:00.001000000
   TIME(6)          | int64 time.MicroTime      | 1           | 00:00:00.000001000
   TIME(7)          | int64 time.NanoTime       | 100         | 00:00:00.000000100
   TIME(6)          | string time.ZonedTime     | '08:15:30Z' | 08:15:30.000000000
   TIME(6)          | struct time.StructuredTime | {'hour': 8, 'minute': 15, 'second': 30, 'nanos': 1000} | 08:15:30.000001000
   TIMESTAMP_NTZ(3) | int64 time.Timestamp      | -1          | 1969-12-31 23:59:59.999000000
   TIMESTAMP_NTZ(3) | int64 connect.Timestamp   | 1           | 1970-01-01 00:00:00.001000000
   TIMESTAMP_NTZ(3) | int64 time.MicroTimestamp | -1          | 1969-12-31 23:59:59.999000000
   TIMESTAMP_NTZ(7) | int64 time.NanoTimestamp  | 100         | 1970-01-01 00:00:00.000000100
   NUMBER(19,0)     | int64 time.MicroTimestamp | 1617576869123456 | 1617576869123456
   TIMESTAMP_TZ(7)  | string time.ZonedTimestamp | '2021-04-04T22:54:29.1234567+02:00' | 2021-04-04 20:54:29.123456700 120
   TIMESTAMP_TZ(0)  | struct time.StructuredZonedTimestamp | {'year': 2021, 'month': 4, 'day': 4, 'hour': 2, 'minute': 0, 'second': 0, 'nanos': 0, 'offsetSeconds': 3600} | 2021-04-04 01:00:00.000000000 60
   NUMBER(19,0)     | int64 time.MicroDuration  | -1000000    | -1000000
   VARCHAR          | string time.Interval      | 'P1Y2M3DT4H5M6.78S' | P1Y2M3DT4H5M6.78S
   VARIANT          | string data.Json          | '[1e308, 12]' | [1E+308,12]
   VARIANT          | string                    | '[1]'       | "[1]"
   VARCHAR          | string data.Json          | '[ 1 ]'     | [ 1 ]
   VARCHAR          | string data.EnumSet       | 'a,b'       | a,b
   VECTOR(FLOAT, 2) | array data.DoubleVector   | [0.10000000149011612, 2] | [0.1,2.0]
   """)
    void aSchemaSaysWhatAValueMeans(String column, String type, String field, String expected) {
        assertThat(new Feed(Format.DEBEZIUM, column).stored(wholeWithSchema(type, field)))
                .isEqualTo(expected);
        assertThat(new Feed(Format.DEBEZIUM, column)
                        .stored("{'schema': {%s}, 'payload': {'id': 1, 'v': %s}}".formatted(schema(type), field)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   TIME(6)          | int64 time.MicroTime      | 86400000000         | time of day
   DATE             | int32 time.Date           | 2146033979          | infinity
   TIMESTAMP_NTZ(6) | int64 time.MicroTimestamp | 9223372036825200000 | infinity
   TIMESTAMP_NTZ(9) | int64 time.NanoTimestamp  | 9223372036854775807 | infinity
   TIMESTAMP_LTZ(6) | string time.ZonedTimestamp | '-infinity'        | infinity
   NUMBER(9,2)      | bytes connect.Decimal 2   | '?'                 | Base64
   NUMBER(9,2)      | string                    | 'NAN'               | NAN
   NUMBER(9,2)      | bytes                     | 'AgE='              | bytes
   VARIANT          | string data.Json          | '{\\'a\\': 1, \\'a\\': 2}' | key twice
   """)
    void whatNoColumnHoldsIsRefusedByName(String column, String type, String field, String cause) {
        assertThat(new Feed(Format.DEBEZIUM, column).refusal(wholeWithSchema(type, field)))
                .contains("column V: ", cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   DATE             | 19000               | 2022-01-08
   TIME(6)          | 30600000000         | 08:30:00.000000000
   TIME(9)          | 30600000            | 08:30:00.000000000
   TIME(7)          | 30600000000100      | 08:30:00.000000100
   TIMESTAMP_NTZ(9) | 1617576869500       | 2021-04-04 22:54:29.500000000
   TIMESTAMP_NTZ(3) | 1254896000000       | 2009-10-07 06:13:20.000000000
   TIMESTAMP_NTZ(6) | 1254896000000000    | 2009-10-07 06:13:20.000000000
   TIMESTAMP_NTZ(9) | -631152000000001    | 1949-12-31 23:59:59.999999000
   TIMESTAMP_NTZ(9) | 1617576869000000100 | 2021-04-04 22:54:29.000000100
   TIMESTAMP_NTZ(9) | 0                   | 1970-01-01 00:00:00.000000000
   BINARY           | 'AAEC'              | 000102
   BINARY           | '00112233445566778899aabbccddeeff' | 00112233445566778899AABBCCDDEEFF
   NUMBER(9,2)      | '12.5'              | 12.50
   NUMBER(9,2)      | {'scale': 1, 'value': 'Dw=='} | 1.50
   FLOAT            | 'Infinity'          | Infinity
   VARIANT          | '{\\'a\\': 1}'      | {"a":1}
   VARIANT          | 'text'              | "text"
   GEOGRAPHY        | {'wkb': 'AQEAACDmEAAAAAAAAAAA8D8AAAAAAAAAQA==', 'srid': 4326} | 0101000000000000000000F03F0000000000000040
   GEOMETRY         | {'wkb': 'AQEAAAAAAAAAAADwPwAAAAAAAABA', 'srid': 4326} | 0101000020E6100000000000000000F03F0000000000000040
   GEOMETRY         | {'x': 1, 'y': 2, 'wkb': 'AQEAAAAAAAAAAADwPwAAAAAAAABA', 'srid': null} | 010100002000000000000000000000F03F0000000000000040
   """)
    void withoutASchemaAValueThatCanMeanOneThingIsStored(String column, String field, String expected) {
        assertThat(new Feed(Format.DEBEZIUM, column).stored(whole(field))).isEqualTo(expected);
        assertThat(new Feed(Format.DEBEZIUM, column).field(field)).isEqualTo(expected);
        assertThat(new Feed(Format.JSON, column).field(field + ", '__deleted': 'false'"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   TIMESTAMP_NTZ(6) | 157766400000000 | microseconds | 1975-01-01 00:00:00.000000000
   TIMESTAMP_NTZ(6) | 1209600000000   | microseconds | 1970-01-15 00:00:00.000000000
   TIMESTAMP_NTZ(6) | 1254896000000   | microseconds | 1970-01-15 12:34:56.000000000
   TIMESTAMP_NTZ(9) | 1254896000000000 | nanoseconds | 1970-01-15 12:34:56.000000000
   TIMESTAMP_NTZ(6) | 1617576869      | seconds      | 2021-04-04 22:54:29.000000000
   TIME(6)          | 30000000        | microseconds | 00:00:30.000000000
   TIME(7)          | 60000000000     | nanoseconds  | 00:01:00.000000000
   NUMBER(9,2)      | 'BNI='          | decimal(2)   | 12.34
   NUMBER(9,0)      | 'VQE='          | bits         | 341
   NUMBER(9,0)      | '1234'          | text         | 1234
   BINARY           | 'deadbeef'      | hex          | DEADBEEF
   BINARY           | 'deadbeef'      | base64       | 75E69D6DE79F
   VARIANT          | '12'            | json         | 12
   VARIANT          | '12'            | text         | "12"
   """)
    void anAmbiguousValueIsRefusedUntilTheUserSaysWhatItIs(
            String column, String field, String encoding, String expected) {
        Feed feed = new Feed(Format.DEBEZIUM, column);

        assertThat(feed.refusal(whole(field))).contains("column V: ", "topic.encodings", "schemas.enable");
        assertThat(feed.encoding("v", encoding).stored(whole(field))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   TIMESTAMP_NTZ(6) | 1617576869123456 | 86400000000 | 1970-01-02 00:00:00.000000000
   TIMESTAMP_NTZ(6) | 1617576869123    | 86400000000 | 1972-09-27 00:00:00.000000000
   TIME(6)          | 30600000000      | 30600000    | 00:00:30.600000000
   NUMBER(9,0)      | '123'            | '1234'      | 1234
   BINARY           | 'AgE='           | 'deadbeef'  | 75E69D6DE79F
   BINARY           | '00'             | 'deadbeef'  | DEADBEEF
   VARIANT          | '[]'             | '12'        | 12
   VARIANT          | 'text'           | '[]'        | "[]"
   """)
    void theFirstClearValueSettlesItsFieldAlsoForTheNextRun(String column, String first, String next, String expected) {
        Feed feed = new Feed(Format.DEBEZIUM, column);
        feed.stored(whole(first));

        assertThat(feed.stored(whole(next))).isEqualTo(expected);
        assertThat(feed.restart().stored(whole(next))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"DEBEZIUM, 253402214400000", "DEBEZIUM, 253402214400000000", "JSON, 253402214400000"})
    void theLastDayIsNotTakenFor1978(Format format, String count) {
        String value = format == Format.JSON ? "{'id': 1, 'v': " + count + "}" : whole(count);

        // ClickHouse's default type ends in 2299, so the refusal shows how the count was read.
        assertThat(new Feed(format, "TIMESTAMP_NTZ(3)").refusal(value)).contains("9999-12-31", "DateTime64");
    }

    @Test
    void aCountThatLooksLikeAnotherUnitUnsettlesItsField() {
        Feed finer = new Feed(Format.DEBEZIUM, "TIMESTAMP_NTZ(6)");
        finer.stored(whole("1617576869123"));
        assertThat(finer.refusal(whole("1617576869123456")))
                .contains("is in microseconds", "read as milliseconds", "start of 1970", "topic.encodings");
        assertThat(finer.restart().refusal(whole("86400000000"))).contains("earlier values were in milliseconds");

        Feed coarser = new Feed(Format.DEBEZIUM, "TIMESTAMP_NTZ(6)");
        coarser.stored(whole("1617576869123456"));
        assertThat(coarser.refusal(whole("1617576869123"))).contains("column V: ", "topic.encodings");
    }

    @Test
    void aSourceWithoutNanosecondsLeavesOneReadingOfARoundTime() {
        assertThat(new Feed(Format.DEBEZIUM, "TIME(9)")
                        .stored(ENVELOPE.formatted("{'id': 1, 'v': 36000000000}", "postgresql")))
                .isEqualTo("10:00:00.000000000");
    }

    @Test
    void aDeclaredEncodingHoldsForEachElementOfAnArray() {
        assertThat(new Feed(Format.DEBEZIUM, "ARRAY")
                        .encoding("V", "decimal(2)")
                        .stored(whole("['BNI=', null]")))
                .isEqualTo("[12.34,null]");
    }

    @ParameterizedTest
    @CsvSource({"1", "1000", "1000000"})
    void noMidnightIsEverReadInAnotherUnit(long perMillisecond) {
        Random random = new Random(perMillisecond);
        int stored = 0;
        for (int run = 0; run < 300; run++) {
            Feed feed = new Feed(Format.DEBEZIUM, "TIMESTAMP_NTZ(9)");
            for (int n = 0; n < 5; n++) {
                long millis = 86_400_000L
                        * (random.nextBoolean() ? random.nextInt(-100, 100) : random.nextInt(-25_000, 40_000));
                try {
                    assertThat(feed.send(null, whole("" + millis * perMillisecond))
                                    .get(0)
                                    .after()
                                    .get(1))
                            .isEqualTo(Instant.ofEpochMilli(millis));
                    stored++;
                } catch (IllegalArgumentException refused) {
                    assertThat(refused).hasMessageContaining("topic.encodings");
                }
            }
        }
        assertThat(stored).isGreaterThan(700);
    }
}
