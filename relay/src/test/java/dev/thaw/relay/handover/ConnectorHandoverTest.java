package dev.thaw.relay.handover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.relay.Feeds;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.simulated.SimulatedClock;
import dev.thaw.simulated.SimulatedTopic;
import dev.thaw.snowflake.KafkaConnectorTable.Loaded;
import dev.thaw.snowflake.KafkaConnectorTable.Place;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConnectorHandoverTest implements ConnectorRows {
    private static final Table TABLE = Tables.of("", "RECORD_METADATA VARIANT", "RECORD_CONTENT VARIANT");
    private static final TopicFeed FEED = Feeds.of(TopicConfig.Format.JSON, Map.of());

    private final SimulatedTopic topic = new SimulatedTopic(0);
    private final SimulatedClock clock = new SimulatedClock();
    private final Set<String> confirmed = new HashSet<>();
    private final Map<Place, Row> table = new HashMap<>();
    private final Handover handover = new ConnectorHandover(
            new ConnectorDoubts(
                    topic, this, new RowSamples(TABLE, FEED, Feeds.converter(TABLE, FEED, CurrentRows.NONE)::changes)),
            ConnectorHandover.LONGEST_QUIET,
            this::bridge,
            confirmed::contains,
            clock);
    private RelayProgress progress = RelayProgress.before("events", "id");
    private ForeignWrites foreign = ForeignWrites.NONE;
    private long unplaced;
    private long repeated;
    private int scans;

    @Override
    public Loaded loaded(Map<Integer, Long> since) {
        scans++;
        Map<Integer, Long> next = new TreeMap<>();
        table.keySet().forEach(place -> next.merge(place.partition(), place.offset() + 1, Math::max));
        return new Loaded(next, unplaced, repeated);
    }

    @Override
    public Map<Place, Row> rowsFrom(Map<Integer, Long> offsets) {
        return table;
    }

    private BridgeProgress bridge() {
        Checkpoint now = new Checkpoint(1, new SourceOffset(clock.instant(), Positions.start(2), ""), 0);
        return new BridgeProgress(null, now, null, 1, 0, 0L, 0, 0, -1, foreign, null, List.of(), null);
    }

    @BeforeEach
    void produce() {
        for (int i = 0; i < 6; i++) {
            topic.send(i % 2, 0, "k", "{'b': 1.0, 'a': 'x'}");
        }
    }

    private void load(int partition, long offset) {
        load(partition, offset, "{'key': 'k', 'SnowflakeConnectorPushTime': 5}", "{'a': 'x', 'b': 1}");
    }

    private void load(int partition, long offset, String metadata, String content) {
        table.put(new Place(partition, offset), Row.of(null, metadata.replace('\'', '"'), content.replace('\'', '"')));
        foreign = foreign.plus(new ForeignWrites(1, clock.instant(), null));
    }

    private void look() {
        progress = progress.waiting() == null ? handover.watch(progress) : handover.attempt(progress);
    }

    private void waitOutQuiet() {
        look();
        clock.pass(ConnectorHandover.LONGEST_QUIET);
        look();
    }

    private void confirm(String... words) {
        assertThat(progress.question()).isEqualTo(progress.waiting()).contains(words);
        confirmed.add(progress.question());
        look();
    }

    @Test
    void aQuietTableIsTakenOverAfterItsLastRows() {
        load(0, 0);
        load(1, 1);
        waitOutQuiet();

        assertThat(progress.waiting()).isNull();
        assertThat(progress.next()).isEqualTo(Map.of(0, 1L, 1, 2L));
    }

    @Test
    void withNoOffsetsThereIsNothingToConfirm() {
        unplaced = 3;
        waitOutQuiet();

        assertThat(progress.waiting()).contains("snowflake.metadata.offset.and.partition", "connect-NAME");
        assertThat(progress.question()).isNull();
    }

    @Test
    void eachDoubtNeedsItsOwnAnswer() {
        unplaced = 3;
        load(0, 0);
        topic.commits.put("connect-old", Map.of(0, 2L));
        waitOutQuiet();

        confirm("no offset in 3 rows");
        confirm("no row from the partitions [1]");
        confirm("connect-old has read on to {0=2}");

        assertThat(progress.next()).isEqualTo(Map.of(0, 1L, 1, 0L));
    }

    @Test
    void anotherSinkThatStillRunsAndAPartitionOfTombstonesAreNoDoubt() {
        load(0, 0);
        load(1, 0);
        topic.send(2, 0, "k", null);
        topic.commits.put("connect-s3", topic.ends());
        topic.reading.add("connect-s3");
        waitOutQuiet();

        assertThat(progress.waiting()).isNull();
    }

    @Test
    void offsetsThatTheTopicHasNotReachedAreAnotherTopics() {
        load(0, 0);
        load(1, 99);
        waitOutQuiet();

        assertThat(progress.waiting()).contains("another topic");
    }

    @Test
    void aRowThatTheRelayWouldStoreOtherwiseIsShown() {
        load(0, 0);
        load(1, 0, "{}", "{'a': 'y', 'b': 1}");
        waitOutQuiet();
        assertThat(progress.question())
                .contains("RECORD_CONTENT of events-1@0 as {\"a\":\"y\"", "would store {\"a\":\"x\"");

        load(1, 0, "{'key': {'id': 1}}", "{'a': 'x', 'b': 1}");
        waitOutQuiet();
        confirm("RECORD_METADATA:key of events-1@0 as {\"id\":1}");

        assertThat(progress.waiting()).isNull();
    }

    @Test
    void aConnectorThatComesBackStopsTheRelayAndOtherWritersDoNot() {
        load(0, 0);
        load(1, 0);
        waitOutQuiet();
        progress = progress.readTo(topic.ends(), 4, 0, progress.layout());

        load(0, 1);
        waitOutQuiet();
        waitOutQuiet();
        int before = scans;
        waitOutQuiet();
        assertThat(progress.waiting()).isNull();
        assertThat(scans).isEqualTo(before);

        load(0, 2);
        repeated = 1;
        look();
        assertThat(progress.waiting()).isEqualTo(Handover.CAME_BACK);
        waitOutQuiet();
        assertThat(progress.overlap()).contains("up to 2 records twice");
    }
}
