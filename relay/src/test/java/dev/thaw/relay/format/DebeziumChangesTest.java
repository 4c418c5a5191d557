package dev.thaw.relay.format;

import static dev.thaw.relay.format.Feed.json;
import static dev.thaw.relay.format.Feed.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Tables;
import dev.thaw.model.table.TopicConfig.Format;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.version.Change;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deletes, changes of the key, and the large values that Debezium leaves out. */
class DebeziumChangesTest {
    private static final String LEFT_OUT = "'__debezium_unavailable_value'";
    private static final String LARGE = "x".repeat(3_000);
    private static final String NEW_KEY = "__debezium.newkey";
    private static final String OLD_KEY = "__debezium.oldkey";

    private static Feed withTwoRows(Format format) {
        Feed feed = new Feed(format, "VARCHAR");
        feed.rows.put("1", Row.of(1L, "one"));
        feed.rows.put("2", Row.of(2L, "two"));
        return feed;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   DEBEZIUM |           | {'op': 'd', 'before': {'id': 1}}
   DEBEZIUM | {'id': 1} | {'op': 'd', 'before': null, 'after': null}
   DEBEZIUM |           | {'id': 1, 'v': null, '__deleted': 'true'}
   JSON     |           | {'id': 1, 'v': null, '__deleted': 'true'}
   JSON     |           | {'id': 1, '__deleted': true, '__table': 't', '__source_ts_ms': 1}
   JSON     |           | {'id': 1, '__op': 'd'}
   JSON     | {'id': 1} | {'id': null, '__deleted': 'true'}
   DEBEZIUM | {'id': 1} |
   DEBEZIUM | {'id': 1} | {'schema': null, 'payload': null}
   JSON     | {'ID': 1} |
   JSON     | 1         |
   AVRO     | '1'       |
   JSON     | {'schema': {'type': 'int32'}, 'payload': 1} |
   """)
    void eachFormOfADeleteRemovesItsRow(Format format, String key, String value) {
        Feed feed = withTwoRows(format);

        feed.send(key, value);

        assertThat(feed.rows).containsOnlyKeys("2");
    }

    @Test
    void avroKeysAndValuesAreNotTakenForJsonByTheirFirstByte() {
        Feed feed = new Feed(Format.DEBEZIUM, "VARCHAR");
        String schema = "{'type': 'record', 'name': 'R', 'fields': [{'name': 'id', 'type': 'long'}]}";

        feed.send(record(null, feed.avro(schema, "7b")));
        assertThat(feed.rows).containsOnlyKeys("-62");
        feed.send(record(feed.avro(schema, "7b"), null));
        assertThat(feed.rows).isEmpty();
    }

    @Test
    void aTombstoneThatRepeatsItsDeleteIsPassedOverWhateverItsKey() {
        Feed feed = withTwoRows(Format.DEBEZIUM);
        feed.send("{'tenant': 2}", "{'op': 'd', 'before': {'id': 1}}");

        assertThat(feed.send("{'tenant': 2}", null)).isEmpty();
        assertThat(feed.refusal(record(json("{'tenant': 3}"), null))).contains("column ID");
    }

    @Test
    void aTombstoneDeletesNothingOnceTheTopicsKeysHaveShownToBeSomethingElse() {
        Feed feed = withTwoRows(Format.JSON);
        feed.send("2", "{'id': 7}");

        assertThat(feed.restart().refusal(record(json("2"), null))).contains("column ID", "not the table's key");
    }

    @ParameterizedTest
    @CsvSource({"0000000000000001", "ff00", "5374727563747b69643d317d"})
    void aKeyThatCannotBeReadDeletesNothing(String key) {
        Feed feed = new Feed(Format.JSON, Tables.of("ID", "ID VARCHAR"));

        assertThat(feed.refusal(record(HexFormat.of().parseHex(key), null))).contains("key");
    }

    /** An int, a long and an Avro number, whose bytes end in the digit 2. */
    @ParameterizedTest
    @CsvSource({"00000032", "0000000000000032", "000000000132", "0032"})
    void aBinaryKeyIsNotTakenForTheTextOfAnother(String key) {
        assertThat(withTwoRows(Format.JSON).refusal(record(HexFormat.of().parseHex(key), null)))
                .contains("column ID");
    }

    @Test
    void aTableThatKeepsItsDeletedRowsGoesOnKeepingThem() {
        Feed feed = new Feed(Format.JSON, Tables.of("ID", "ID NUMBER(18,0)", "__DELETED BOOLEAN"));

        assertThat(feed.stored("{'id': 1, '__deleted': 'true', '__op': 'd'}")).isEqualTo("true");
        assertThat(feed.send("{'id': 1}", null)).isEmpty();
    }

    @Test
    void aFlattenedRowMayHaveAColumnNamedOp() {
        Feed feed = new Feed(Format.DEBEZIUM, Tables.of("ID", "ID NUMBER(18,0)", "OP VARCHAR"));

        assertThat(feed.stored("{'id': 1, 'op': 'd'}")).isEqualTo("d");
        assertThat(feed.stored("{'op': 'c', 'after': {'id': 1, 'op': 'x'}}")).isEqualTo("x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   {'op': 't'}                       | truncate
   {'op': 'x'}                       | not Debezium's envelope
   {'op': 'd', 'before': {'v': 'a'}} | lacks column ID
   {'id': 1, '__deleted': 'maybe'}   | __deleted
   """)
    void whatIsNoChangeOfARowIsRefused(String value, String reason) {
        assertThat(withTwoRows(Format.DEBEZIUM).refusal(value)).contains(reason);
    }

    @Test
    void anUpdateOfTheKeyIsADeleteAndAnInsertThatKeepsWhatWasLeftOut() {
        assertThat(withTwoRows(Format.DEBEZIUM)
                        .send(null, "{'op': 'u', 'before': {'id': 1}, 'after': {'id': 2, 'v': " + LEFT_OUT + "}}"))
                .containsExactly(new Change(new Identity(List.of(1L)), null), new Change(null, Row.of(2L, "one")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   VARCHAR | '__debezium_unavailable_value'
   VARIANT | '__debezium_unavailable_value'
   OBJECT  | '__debezium_unavailable_value'
   BINARY  | 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='
   BINARY  | '5f5f646562657a69756d5f756e617661696c61626c655f76616c7565'
   ARRAY   | ['__debezium_unavailable_value']
   VARCHAR | ['__debezium_unavailable_value']
   ARRAY   | ['X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==']
   ARRAY   | ['b68a35a7-17ad-35b3-af2a-ae46edb4545a']
   ARRAY   | [95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]
   OBJECT  | {'__debezium_unavailable_value': '__debezium_unavailable_value'}
   OBJECT  | '{\\'__debezium_unavailable_value\\':\\'__debezium_unavailable_value\\'}'
   """)
    void aPlaceholderOfAnyTypeLeavesTheColumnItsValue(String type, String placeholder) {
        String row = "{'id': 1, 'v': " + placeholder + "}";
        String update = "{'op': 'u', 'before': null, 'after': " + row + "}";
        Feed feed = new Feed(Format.DEBEZIUM, type);
        assertThat(feed.refusal(update)).contains("column V: ", "REPLICA IDENTITY FULL");
        assertThat(new Feed(Format.JSON, type).refusal(row)).contains("REPLICA IDENTITY FULL");

        String kept = type.equals("BINARY") ? "00" : type.equals("ARRAY") ? "[]" : "{}";
        feed.rows.put("1", Row.of(1L, ColumnType.parse(type).orElseThrow().fromText(kept)));

        assertThat(feed.stored(update)).isEqualTo(kept);
        assertThat(feed.stored(row)).isEqualTo(kept);
    }

    @ParameterizedTest
    @CsvSource({"gone", "hex:676f6e65"})
    void theConnectorMayHaveAPlaceholderOfItsOwn(String setting) {
        assertThat(withTwoRows(Format.DEBEZIUM).placeholder(setting).field("'gone'"))
                .isEqualTo("one");
    }

    @Test
    void aZeroThatDebeziumMayHaveFilledInDeletesNothing() {
        Feed feed = withTwoRows(Format.DEBEZIUM);
        byte[] delete = json("{'op': 'd', 'before': {'serial': 7, 'id': 0}}");

        assertThat(feed.refusal(record(json("{'serial': 7}"), delete))).contains("column ID", "REPLICA IDENTITY FULL");
        assertThat(feed.send(record(json("{'id': 0}"), delete))).hasSize(1);
    }

    @Test
    void aTopicWithDeletesIsNotLeftToTheKafkaEngine() {
        Feed feed = withTwoRows(Format.JSON);
        feed.field("'plain'");
        assertThat(feed.layout().indirect()).isFalse();

        feed.field("null, '__deleted': 'false'");
        assertThat(feed.layout().indirect()).isTrue();
    }

    @Test
    void aPlaceholderInAnArrayOfDatesIsNoDates() {
        String schema = "{'fields': [{'field': 'v', 'items': {'type': 'int32', 'name': 'io.debezium.time.Date'}}]}";
        String days =
                "95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101";

        assertThat(new Feed(Format.DEBEZIUM, "ARRAY")
                        .refusal("{'schema': " + schema + ", 'payload': {'id': 1, 'v': [" + days + "]}}"))
                .contains("REPLICA IDENTITY FULL");
    }

    @Test
    void theRowBeforeFillsAPlaceholderOnlyWithAValueThatPostgresWouldLeaveOut() {
        Feed feed = withTwoRows(Format.DEBEZIUM);
        String update = "{'op': 'u', 'before': {'id': 1, 'v': '%s'}, 'after': {'id': 1, 'v': " + LEFT_OUT + "}}";

        assertThat(feed.stored(update.formatted(""))).isEqualTo("one");
        assertThat(feed.stored(update.formatted(LARGE))).isEqualTo(LARGE);
        assertThat(feed.lookups).isOne();
    }

    @Test
    void aChangeOfTheKeyInTwoRecordsTakesTheValueFromTheRowThatWasDeleted() {
        Feed feed = withTwoRows(Format.DEBEZIUM);
        String insert = "{'op': 'c', 'after': {'id': 9, 'v': " + LEFT_OUT + "}}";

        feed.send("{'id': 1}", "{'op': 'd', 'before': {'id': 1, 'v': null}}", NEW_KEY, "{'id': 9}");
        feed.send("{'id': 1}", null, NEW_KEY, "{'id': 9}");
        feed.send("{'id': 1}", "{'op': 'c', 'after': {'id': 1, 'v': 'another row'}}");

        assertThat(feed.stored(record(json("{'id': 9}"), json(insert), OLD_KEY, "{'id': 1}")))
                .isEqualTo("one");
    }

    @Test
    void changesOfKeysKeepTheirValuesHoweverThePartitionsAreInterleaved() {
        Random random = new Random(1);
        for (int run = 0; run < 200; run++) {
            List<Deque<ConsumerRecord<byte[], byte[]>>> partitions =
                    List.of(new ArrayDeque<>(), new ArrayDeque<>(), new ArrayDeque<>());
            int[] ids = {1, 2};
            for (int next = 3; next < 12; next++) {
                int row = random.nextInt(2);
                String from = "{'id': " + ids[row] + "}";
                String to = "{'id': " + next + "}";
                add(partitions, ids[row], record(json(from), null, NEW_KEY, to));
                add(
                        partitions,
                        next,
                        record(json(to), json("{'id': " + next + ", 'v': " + LEFT_OUT + "}"), OLD_KEY, from));
                ids[row] = next;
            }
            List<ConsumerRecord<byte[], byte[]>> polled = new ArrayList<>();
            while (partitions.stream().anyMatch(partition -> !partition.isEmpty())) {
                Optional.ofNullable(partitions.get(random.nextInt(3)).poll()).ifPresent(polled::add);
            }
            Feed feed = withTwoRows(Format.DEBEZIUM);

            feed.sendAll(polled);

            assertThat(feed.rows.values())
                    .containsExactlyInAnyOrder(Row.of((long) ids[0], "one"), Row.of((long) ids[1], "two"));
        }
    }

    private static void add(
            List<Deque<ConsumerRecord<byte[], byte[]>>> partitions, int id, ConsumerRecord<byte[], byte[]> record) {
        ConsumerRecord<byte[], byte[]> placed = new ConsumerRecord<>("events", id % 3, 0, record.key(), record.value());
        record.headers().forEach(placed.headers()::add);
        partitions.get(id % 3).add(placed);
    }

    @Test
    void theNewKeysOwnRowNeverFillsAChangeOfTheKey() {
        String insert = "{'id': 2, 'v': " + LEFT_OUT + "}";

        assertThat(withTwoRows(Format.DEBEZIUM).refusal(record(json("{'id': 2}"), json(insert), OLD_KEY, "{'id': 7}")))
                .contains("column V: ", "REPLICA IDENTITY FULL");
    }

    /** Debezium has no placeholder for an array of decimals, floats or times, and sends null. */
    @Test
    void aLargeArrayWithNoPlaceholderIsNotOverwrittenByANullThatMayStandForIt() {
        Feed feed = new Feed(Format.DEBEZIUM, "ARRAY");
        String update = "{'op': 'u', 'before': %s, 'after': {'id': 1, 'v': null}}";
        feed.stored("{'op': 'c', 'after': {'id': 1, 'v': [0.5]}}");
        assertThat(feed.stored(update.formatted("null"))).isEqualTo("NULL");

        String large = "{'id': 1, 'v': [" + "0.5,".repeat(500) + "1]}";
        feed.stored("{'op': 'c', 'after': " + large + "}");

        assertThat(feed.restart().refusal(update.formatted("null"))).contains("column V: ", "REPLICA IDENTITY FULL");
        assertThat(feed.stored(update.formatted(large))).isEqualTo("NULL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   {'id': 1} | {'op': 'u', 'before': null, 'after': {'id': 1, 'v': null}} |
   {'id': 1} | {'id': 1, 'v': null}                                       |
   {'id': 9} | {'op': 'c', 'after': {'id': 9, 'v': null}}                 | {'id': 1}
   """)
    void norIsOneThatWasLoadedBeforeTheHandover(String key, String value, String oldKey) {
        String[] headers = oldKey == null ? new String[0] : new String[] {OLD_KEY, oldKey};

        assertThat(withALoadedArray().refusal(record(json(key), json(value), headers)))
                .contains("column V: ", "REPLICA IDENTITY FULL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   {'id': 1, 'v': ['__debezium_unavailable_value']}
   {'schema': {'fields': [{'field': 'v', 'items': {'type': 'string'}}]}, 'payload': {'id': 2, 'v': ['a']}}
   """)
    void aNullIsMeantAndCostsNoLookupOnceTheFieldsTypeHasShownToHaveAPlaceholder(String evidence) {
        Feed feed = withALoadedArray();
        feed.stored(evidence);
        feed.restart().lookups = 0;

        assertThat(feed.field("null")).isEqualTo("NULL");
        assertThat(feed.lookups).isZero();
    }

    @Test
    void aNullArrayIsInDoubtIfARestartHasLostTheRowWhoseKeyChanged() {
        Feed feed = withALoadedArray();
        feed.send("{'id': 1}", null, NEW_KEY, "{'id': 9}");

        assertThat(feed.restart()
                        .refusal(record(json("{'id': 9}"), json("{'id': 9, 'v': null}"), OLD_KEY, "{'id': 1}")))
                .contains("column V: ", "REPLICA IDENTITY FULL");
    }

    @Test
    void anUpdateThatHasTheRowBeforeCostsNoLookup() {
        Feed feed = withALoadedArray();

        feed.stored("{'op': 'u', 'before': {'id': 2, 'v': null}, 'after': {'id': 2, 'v': null}}");

        assertThat(feed.lookups).isZero();
    }

    private static Feed withALoadedArray() {
        Feed feed = new Feed(Format.DEBEZIUM, "ARRAY");
        feed.rows.put("1", Row.of(1L, "[" + "0.5,".repeat(500) + "1]"));
        return feed;
    }
}
