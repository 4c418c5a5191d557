package dev.thaw.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.liveness.Lease;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.relay.format.RecordConverter;
import dev.thaw.relay.lookup.InMemoryRows;
import dev.thaw.relay.lookup.LatestRows;
import dev.thaw.simulated.SimulatedClock;
import dev.thaw.simulated.SimulatedTopic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelayLoopTest implements RelayOutput {
    private static final Table TABLE = Tables.of("ID", "ID NUMBER(18,0)", "KIND VARCHAR(1)", "BODY VARCHAR");
    private static final String UNCHANGED = "__debezium_unavailable_value";

    private final ChangeDecoder decoder = new ChangeDecoder(TABLE, 1, id -> Optional.empty());
    private final SimulatedClock clock = new SimulatedClock();
    private final InMemoryRows committed = new InMemoryRows(TABLE);
    private final Set<String> confirmed = new HashSet<>();
    private final Map<Object, Object> bodies = new HashMap<>();
    private final List<ProducerRecord<byte[], byte[]>> letters = new ArrayList<>();
    private SimulatedTopic topic = new SimulatedTopic();
    private RelayProgress progress = RelayProgress.before("events", "id");
    private long mostHeld;
    private int largestBatch;

    @Override
    public String route() {
        return "dual";
    }

    @Override
    public void send(BatchConverter.Batch batch) {
        largestBatch = Math.max(largestBatch, batch.taken());
        for (ProducerRecord<byte[], byte[]> record : batch.records()) {
            if (Markers.unfit(record.headers()).isPresent()) {
                letters.add(record);
            } else {
                Row row = decoder.decode(record.value(), record.headers()).after();
                Optional.ofNullable(row).ifPresent(written -> bodies.put(written.get(0), written.get(2)));
            }
        }
    }

    @Override
    public void commit(RelayProgress next) {
        progress = next;
        mostHeld = Math.max(mostHeld, topic.fetched() - next.records());
    }

    private void update(int partition, long timestamp, long id, String body) {
        update(partition, timestamp, id, "a", body);
    }

    private void update(int partition, long timestamp, long id, String kind, String body) {
        topic.send(
                partition,
                timestamp,
                "k" + id,
                "{'op': 'u', 'after': {'id': %s, 'kind': '%s', 'body': '%s'}}".formatted(id, kind, body));
    }

    /** One run, from the stored progress. */
    private void runWhile(BooleanSupplier active) {
        var feed = Feeds.of(TopicConfig.Format.DEBEZIUM, Map.of());
        LatestRows rows = committed.latest(Feeds.converter(TABLE, feed, CurrentRows.NONE)::keyOf);
        RecordConverter converter = Feeds.converter(TABLE, feed, rows);
        Lease lease = new Lease() {
            @Override
            public boolean isActive() {
                clock.pass(Duration.ofMillis(100));
                return active.getAsBoolean();
            }

            @Override
            public void worked() {}
        };
        new RelayLoop(
                        topic,
                        waiting -> waiting.handedOver(topic.beginnings()),
                        topic.reader(),
                        new BatchConverter(TABLE, converter, decoder.encoder(), rows),
                        this,
                        confirmed::contains,
                        clock)
                .run(lease, progress, () -> true);
    }

    private void catchUp() {
        runWhile(() -> !progress.reached(topic.ends()));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void theLaterWriteWinsThroughRestartsAndNewPartitions(long seed) {
        topic = new SimulatedTopic(seed);
        Random random = new Random(seed);
        Map<Object, Object> expected = new HashMap<>();
        Runnable produce = () -> {
            long time = topic.ends().values().stream().mapToLong(end -> end).sum();
            long id = random.nextInt(10);
            update(random.nextInt(1 + (int) time / 100), time, id, "at " + time);
            expected.put(id, "at " + time);
        };

        for (int run = 0; run < 20; run++) {
            IntStream.range(0, random.nextInt(30)).forEach(n -> produce.run());
            runWhile(() -> {
                produce.run();
                return random.nextInt(15) > 0;
            });
        }
        catchUp();

        assertThat(letters).isEmpty();
        assertThat(bodies).isEqualTo(expected);
        assertThat(progress.records()).isEqualTo(RelayProgress.behind(Map.of(), topic.ends()));
        assertThat(topic.ends()).hasSizeGreaterThan(2);
    }

    @Test
    void aTopicThatGetsItsFirstIdIsStillTheSame() {
        progress = RelayProgress.before("events", Uuid.ZERO_UUID.toString());
        update(0, 0, 1, "body");

        catchUp();

        assertThat(progress.topicId()).isEqualTo(topic.id());
    }

    @Test
    void anOlderWriteThatArrivesLateIsADeadLetter() {
        update(0, 10, 2, "other");
        update(1, 20, 1, "later");

        runWhile(() -> {
            if (progress.records() == 2 && topic.ends().get(0) == 1) {
                update(0, 15, 1, "older");
                update(0, 15, 2, "late, and in its own partition");
            }
            return progress.records() < 4;
        });

        assertThat(bodies).isEqualTo(Map.of(1L, "later", 2L, "late, and in its own partition"));
        assertThat(letters).singleElement().satisfies(letter -> {
            assertThat(Markers.unfit(letter.headers()).orElseThrow()).contains("events-1@0, whose timestamp is later");
            assertThat(Markers.isOvertaken(letter.headers())).isTrue();
        });
    }

    @Test
    void soItIsAfterARestartAndFromANewPartition() {
        update(0, 20, 1, "later");
        catchUp();
        update(1, 15, 1, "older");
        catchUp();

        assertThat(bodies).isEqualTo(Map.of(1L, "later"));
        assertThat(letters).hasSize(1);
    }

    @Test
    void soItIsWhereTheEarlierReaderHasAppliedTheLaterWrite() {
        update(0, 20, 1, "later");
        update(1, 15, 1, "older");
        progress = progress.handedOver(Map.of(0, 1L, 1, 0L));
        catchUp();

        assertThat(bodies).isEmpty();
        assertThat(letters).hasSize(1);
    }

    @Test
    void twoWritesOfOneInstantHaveNoOrderUnlessTheyShareAPartition() {
        update(0, 20, 1, "one");
        update(1, 20, 1, "other");
        update(0, 20, 2, "first");
        update(0, 19, 2, "second");
        catchUp();

        assertThat(bodies).containsEntry(2L, "second");
        assertThat(letters).hasSize(1);
    }

    @Test
    void aPartitionThatIsFarAheadIsNotFetchedWithoutLimit() {
        topic = new SimulatedTopic(1);
        topic.recordBytes = 4 << 20;
        for (int i = 0; i < 300; i++) {
            update(0, i, i, "early");
            update(1, 1_000 + i, i, "late");
        }
        catchUp();

        assertThat(bodies.values()).hasSize(300).containsOnly("late");
        assertThat(mostHeld).isLessThan(40);
    }

    @Test
    void aValueThatIsLeftOutComesFromTheBatchOrTheWarehouseAndNotFromBeforeADeadLetter() {
        committed.warehouse.addAll(
                List.of(Row.of(1L, "a", "stored"), Row.of(2L, "a", "stale"), Row.of(3L, "a", "stale")));
        update(0, 0, 1, UNCHANGED);
        update(0, 0, 2, "fresh");
        update(0, 0, 2, UNCHANGED);
        update(0, 0, 3, "too long", "fresh");
        update(0, 0, 3, UNCHANGED);
        catchUp();

        assertThat(bodies).isEqualTo(Map.of(1L, "stored", 2L, "fresh"));
        assertThat(letters)
                .extracting(letter -> Markers.subject(letter.headers()).orElseThrow())
                .containsExactly("=3", "=3");
    }

    @Test
    void aNullThatMayStandForALargeValueIsRefusedAfterADeadLetterToo() {
        String update = "{'op': 'u', 'after': {'id': 1, 'body': %s}}";
        topic.send(0, 0, "k1", update.formatted("[" + "0.5,".repeat(500) + "1]"));
        topic.send(0, 0, "k1", update.formatted("null"));
        topic.send(0, 0, "k1", update.formatted("null"));
        catchUp();

        assertThat(bodies.get(1L)).isNotNull();
        assertThat(letters).hasSize(2);
    }

    @Test
    void theInsertOfAChangeOfTheKeyWaitsForItsDeleteInAnotherPartition() {
        committed.warehouse.add(Row.of(1L, "a", "stored"));
        topic.send(0, 0, "k2", "{'op': 'c', 'after': {'id': 2, 'body': '" + UNCHANGED + "'}}")
                .headers()
                .add("__debezium.oldkey", "{\"id\": 1}".getBytes(UTF_8));
        topic.send(1, 1, "k1", "{'op': 'd', 'before': {'id': 1}}")
                .headers()
                .add("__debezium.newkey", "{\"id\": 2}".getBytes(UTF_8));
        catchUp();

        assertThat(bodies).isEqualTo(Map.of(2L, "stored"));
    }

    @Test
    void aBatchEndsOnceItsFilledRowsAreLarge() {
        committed.warehouse.add(Row.of(1L, "a", "x".repeat(7_000_000)));
        IntStream.range(0, 7).forEach(n -> update(0, 0, 1, UNCHANGED));
        catchUp();

        assertThat(largestBatch).isEqualTo(5);
        assertThat(progress.records()).isEqualTo(7);
    }

    @Test
    void recordsThatTwoReadersWroteAreAQuestionUntilItIsAnswered() {
        update(0, 0, 1, "one");
        catchUp();
        progress = progress.overlapping(Map.of(0, 1L));
        update(0, 0, 1, "two");
        catchUp();
        assertThat(progress.question()).contains("up to 1 record twice", "`thaw handover`");

        confirmed.add(progress.question());
        update(0, 0, 1, "three");
        catchUp();

        assertThat(progress.question()).isNull();
    }
}
