package dev.thaw.relay.handover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.relay.Feeds;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.simulated.SimulatedClock;
import dev.thaw.simulated.SimulatedTopic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GroupHandoverTest {
    private static final String GROUP = "loader";

    private final SimulatedTopic topic = new SimulatedTopic(0);
    private final SimulatedClock clock = new SimulatedClock();
    private final Set<String> confirmed = new HashSet<>();
    private final List<Object> idsInSnowflake = new ArrayList<>();
    private String difference;
    private long addedToEachId;
    private Handover handover = handover("");
    private RelayProgress progress = RelayProgress.before("events", "id");

    private Handover handover(String key) {
        return new GroupHandover(
                topic,
                GROUP,
                GroupHandover.LONGEST_QUIET,
                loaded(key),
                offsets -> Optional.ofNullable(difference),
                confirmed::contains,
                clock);
    }

    private LoadedRecords loaded(String key) {
        Table table = Tables.of(key, "ID NUMBER(18,0)");
        var feed = Feeds.of(TopicConfig.Format.JSON, Map.of());
        return new LoadedRecords(
                topic,
                new RowSamples(table, feed, Feeds.converter(table, feed, CurrentRows.NONE)::changes),
                rows -> rows.stream()
                        .map(row -> (long) Collections.frequency(
                                idsInSnowflake, row.get(table.columns().size() - 1)))
                        .toList(),
                GroupHandover.LONGEST_QUIET,
                clock);
    }

    @BeforeEach
    void produce() {
        IntStream.range(0, 10).forEach(id -> topic.send(0, 0, "", "{'id': " + id + "}"));
    }

    private void commit(long offset) {
        topic.commits.put(GROUP, Map.of(0, offset));
        look();
    }

    private void look() {
        progress = progress.waiting() == null ? handover.watch(progress) : handover.attempt(progress);
    }

    private void waitOutQuiet() {
        look();
        clock.pass(GroupHandover.LONGEST_QUIET);
        look();
    }

    private void consumeTo(long offset) {
        topic.everJoined.add(GROUP);
        topic.reading.add(GROUP);
        LongStream.range(progress.handedOverAt().getOrDefault(0, 0L), offset)
                .map(id -> id + addedToEachId)
                .filter(id -> !idsInSnowflake.contains(id))
                .forEach(idsInSnowflake::add);
        commit(offset);
        waitOutQuiet();
        assertThat(progress.waiting()).contains("Stop the consumers");
        topic.reading.remove(GROUP);
        waitOutQuiet();
    }

    @Test
    void aGroupWhoseMembersHaveLeftIsTakenOverWithNoQuestion() {
        consumeTo(4);

        assertThat(progress.waiting()).isNull();
        assertThat(progress.next()).isEqualTo(Map.of(0, 4L));
    }

    @Test
    void aGroupThatNeverHadMembersNeedsAnAnswerForTheOffsetsAtWhichItStands() {
        idsInSnowflake.addAll(List.of(0L, 1L));
        commit(2);
        waitOutQuiet();
        assertThat(progress.question()).contains("{0=2}", "`thaw handover`");

        confirmed.add(progress.question());
        idsInSnowflake.add(2L);
        commit(3);
        waitOutQuiet();
        assertThat(progress.hasStarted()).isFalse();

        confirmed.add(progress.question());
        look();
        assertThat(progress.next()).isEqualTo(Map.of(0, 3L));
    }

    @Test
    void soDoesOneThatHadMembersOnceAndIsCommittedToWithoutAny() {
        topic.everJoined.add(GROUP);
        List.of(1L, 2L, 3L).forEach(this::commit);
        waitOutQuiet();

        assertThat(progress.question()).contains("without being a member");
    }

    @Test
    void aJobThatCommitsForAGroupWhichOnceHadMembersPausesTheRelayAtItsNextCommit() {
        topic.everJoined.add(GROUP);
        idsInSnowflake.add(0L);
        commit(1);
        waitOutQuiet();
        assertThat(progress.waiting()).isNull();

        commit(2);
        waitOutQuiet();

        assertThat(progress.question()).contains("without being a member", "{0=2}");
    }

    @Test
    void aConsumerThatTransformsItsRecordsNeedsAnAnswerForThoseThatItHasNotCommitted() {
        addedToEachId = 100;
        idsInSnowflake.add(104L);
        consumeTo(4);
        assertThat(progress.question()).contains("cannot tell whether", "{0=4}");

        consumeTo(10);
        assertThat(progress.waiting()).isNull();
    }

    @Test
    void aRowThatWasWrittenAndNotCommittedHoldsTheHandoverUp() {
        idsInSnowflake.addAll(List.of(3L, 4L, 5L));
        consumeTo(4);
        assertThat(progress.question()).contains("a row like events-0@4");

        commit(6);
        waitOutQuiet();
        assertThat(progress.waiting()).isNull();

        assertThat(progress.next()).isEqualTo(Map.of(0, 6L));
    }

    @Test
    void unlessTheOperatorKnowsItForAnothersOrAKeyKeepsItFromBeingDoubled() {
        idsInSnowflake.add(4L);
        consumeTo(4);
        confirmed.add(progress.question());
        look();
        assertThat(progress.waiting()).isNull();

        confirmed.clear();
        handover = handover("ID");
        progress = RelayProgress.before("events", "id");
        consumeTo(4);
        assertThat(progress.waiting()).isNull();
    }

    @Test
    void soDoesARowThatStartingFromTheEarliestRecordWouldDouble() {
        handover = new EarliestHandover(topic, loaded(""), confirmed::contains);
        idsInSnowflake.add(1L);
        look();
        assertThat(progress.question()).contains("a row like events-0@1");

        idsInSnowflake.clear();
        waitOutQuiet();

        assertThat(progress.next()).isEqualTo(Map.of(0, 0L));
    }

    @Test
    void aConnectorsGroupWaitsForRowsThatDifferToo() {
        difference = "The connector loaded another row.";
        consumeTo(4);
        assertThat(progress.question()).isEqualTo(difference);

        confirmed.add(difference);
        look();

        assertThat(progress.waiting()).isNull();
    }

    @Test
    void aGroupThatComesBackStopsTheRelayAndWhatBothReadIsCounted() {
        consumeTo(2);
        progress = progress.readTo(Map.of(0, 8L), 6, 0, progress.layout());
        idsInSnowflake.addAll(List.of(5L, 6L, 7L));

        consumeTo(5);

        assertThat(progress.next()).isEqualTo(Map.of(0, 8L));
        assertThat(progress.overlap()).contains("up to 3 records twice");
    }

    @Test
    void oneThatComesBackAndWritesWithoutCommittingIsFoundByItsRows() {
        consumeTo(2);
        progress = progress.readTo(Map.of(0, 8L), 6, 0, progress.layout());
        idsInSnowflake.addAll(List.of(2L, 2L));

        consumeTo(2);

        assertThat(progress.question()).contains("a row like events-0@2");
    }
}
