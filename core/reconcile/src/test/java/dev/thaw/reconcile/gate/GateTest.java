package dev.thaw.reconcile.gate;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.Hazards;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.TargetWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The gate over a ledger, on a clock that the test owns. It starts with everything in order. */
class GateTest {
    private static final GateLimits LIMITS =
            new GateLimits(Duration.ofSeconds(60), Duration.ofMinutes(5), Duration.ofHours(25));
    private static final Table TABLE = Tables.of("ID", "ID NUMBER");
    private static final ControlRecord.Signature AT_START = new ControlRecord.Signature("test", Instant.EPOCH);

    private Instant now = Instant.EPOCH.plus(Duration.ofHours(26));
    private Ledger ledger = Ledger.EMPTY;
    private Checkpoint checkpoint = new Checkpoint(0, new SourceOffset(now, Positions.start(2), ""), 0);
    private BridgeProgress.ForeignWrites foreign = BridgeProgress.ForeignWrites.NONE;
    private String mark = "";
    private Instant targetSeenAt;
    private final Map<RoleName, Instant> starts = new EnumMap<>(RoleName.class);
    private final Set<RoleName> running = EnumSet.allOf(RoleName.class);

    @BeforeEach
    void holdParity() {
        readEqual(Minutes.ALL);
        assertThat(unmet()).containsExactly(Gate.Name.STABLE);
        keepReading(Duration.ofMinutes(5));
        assertThat(unmet()).isEmpty();
    }

    @Test
    void noEvidenceIsAClosedGate() {
        ledger = Ledger.EMPTY;

        assertThat(unmet()).contains(Gate.Name.EQUAL, Gate.Name.FRESH, Gate.Name.LAG);
    }

    @Test
    void oldEvidenceIsAClosedGate() {
        now = now.plusSeconds(60);

        assertThat(unmet()).containsExactly(Gate.Name.EQUAL, Gate.Name.FRESH, Gate.Name.LAG, Gate.Name.STABLE);
    }

    @Test
    void aGapInWatchingRestartsTheWait() {
        now = now.plus(Duration.ofMinutes(8));
        readEqual(Minutes.EMPTY);
        assertThat(unmet()).containsExactly(Gate.Name.STABLE);

        keepReading(Duration.ofMinutes(5));
        assertThat(unmet()).isEmpty();
    }

    @Test
    void aChangeInTheTargetClosesItUntilEverythingIsReadAgain() {
        mark = "changed";
        readEqual(Minutes.around(List.of(7L)));
        assertThat(unmet()).contains(Gate.Name.EQUAL, Gate.Name.TARGET);

        readEqual(Minutes.ALL);
        assertThat(unmet()).isEmpty();
    }

    @Test
    void aReadingThatBeganBeforeADifferenceWasFoundDoesNotClearIt() {
        ParityEvent.Start early = start();
        read(Minutes.ALL, List.of(new ParityEvent.Finding(7, 1, List.of(), true)));

        tell(reading(early, Minutes.ALL, List.of(), 0, null));

        assertThat(unmet()).contains(Gate.Name.EQUAL);
    }

    @Test
    void aSlowReadingOfEverythingClearsNoneOfTheDifferencesThatAreNotListed() {
        ParityEvent.Start early = start();
        List<ParityEvent.Finding> listed = LongStream.range(0, Ledger.LISTED_MINUTES)
                .mapToObj(minute -> new ParityEvent.Finding(minute, 1, List.of(), true))
                .toList();
        tell(reading(start(), Minutes.ALL, listed, 150, null));
        readEqual(Minutes.around(
                LongStream.range(0, Ledger.LISTED_MINUTES).boxed().toList()));

        tell(reading(early, Minutes.ALL, List.of(), 0, null));
        assertThat(ledger.differentMinutes()).isEqualTo(50);

        readEqual(Minutes.ALL);
        assertThat(ledger.differentMinutes()).isZero();
    }

    @Test
    void aSlowReadingOfEverythingDoesNotVouchForRowsThatALaterOneCouldNotCheck() {
        ParityEvent.Start early = start();
        tell(reading(start(), Minutes.EMPTY, List.of(), 0, "Time Travel has ended."));

        tell(reading(early, Minutes.ALL, List.of(), 0, null));
        assertThat(unmet()).contains(Gate.Name.EQUAL);

        readEqual(Minutes.ALL);
        assertThat(unmet()).isEmpty();
    }

    @Test
    void aDifferenceThatOnlyAReadingOfEverythingShowsOutlastsAnotherInItsMinute() {
        read(Minutes.ALL, List.of(new ParityEvent.Finding(7, 1, List.of(), false)));
        read(Minutes.around(List.of(7L)), List.of(new ParityEvent.Finding(7, 1, List.of(), true)));

        readEqual(Minutes.around(List.of(7L)));

        assertThat(unmet()).contains(Gate.Name.EQUAL);
    }

    @Test
    void theLagIsNoLessThanTheTimeSinceSnowflakeWasLastRead() {
        now = now.plusSeconds(45);

        assertThat(assessment().progress()).isEqualTo("Equal, lag 45s");
    }

    @Test
    void aSinkThatHasStartedMustLookAtTheTargetAgain() {
        targetSeenAt = now;
        now = now.plusSeconds(2);
        starts.put(RoleName.SINK_CLICKHOUSE, now);
        readEqual(Minutes.EMPTY);
        assertThat(assessment().state()).isEqualTo(Assessment.State.UNKNOWN);
        assertThat(assessment().next()).isEqualTo("Wait for it to look again.");

        targetSeenAt = now;
        assertThat(unmet()).isEmpty();
    }

    @Test
    void aBridgeThatHasStartedMustTakeALaterCheckpointButAMonitorNeedOnlyReadTheLatest() {
        now = now.plusSeconds(2);
        starts.put(RoleName.PARITY_MONITOR, now);
        assertThat(unmet()).isEmpty();
        checkpoint = new Checkpoint(checkpoint.number() + 1, checkpoint.offset(), 0);
        assertThat(unmet()).contains(Gate.Name.EQUAL);
        readEqual(Minutes.EMPTY);

        now = now.plusSeconds(2);
        starts.put(RoleName.BRIDGE, now);
        assertThat(unmet()).contains(Gate.Name.EQUAL);
        readEqual(Minutes.EMPTY);
        assertThat(unmet()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"BRIDGE", "SINK_CLICKHOUSE", "PARITY_MONITOR"})
    void nothingIsVouchedForWhileARoleThatWatchesIsDown(RoleName role) {
        running.remove(role);

        assertThat(assessment().progress()).isEqualTo("Parity unknown, lag unknown");
        assertThat(assessment().checks())
                .filteredOn(check -> check.mark() == Check.Mark.MET)
                .extracting(Check::name)
                .containsExactly(Gate.Name.BACKFILL);
    }

    @Test
    void aSnowflakeSinkThatIsDownClosesIt() {
        running.remove(RoleName.SINK_SNOWFLAKE);

        assertThat(unmet()).containsExactly(Gate.Name.ROLES);
    }

    @Test
    void aWriteThatStaysUnprovenClosesItAndRestartsTheWait() {
        tell(new ParityEvent.Tally(Positions.of(1, 0), now, Map.of(7L, 1L)));
        keepReading(Duration.ofSeconds(60));
        assertThat(unmet()).containsExactly(Gate.Name.LAG, Gate.Name.STABLE);
        assertThat(ledger.verdict(ledger.latest().get(0))).isEqualTo(Ledger.Verdict.PENDING);

        checkpoint = new Checkpoint(checkpoint.number(), new SourceOffset(now, Positions.of(1, 0), ""), 0);
        readEqual(Minutes.around(List.of(7L)));

        assertThat(unmet()).containsExactly(Gate.Name.STABLE);
    }

    @Test
    void aDifferenceStaysUntilItsOwnMinuteIsReadAgain() {
        read(Minutes.ALL, List.of(new ParityEvent.Finding(7, 1, List.of(), true)));

        readEqual(Minutes.around(List.of(8L)));
        assertThat(unmet()).contains(Gate.Name.EQUAL);
        readEqual(Minutes.around(List.of(7L)));
        assertThat(unmet()).containsExactly(Gate.Name.STABLE);
    }

    @Test
    void aForeignWriteClosesItForAWholeDayAndAnHour() {
        foreign = new BridgeProgress.ForeignWrites(1, now, "42");

        keepReading(Duration.ofHours(24));
        assertThat(unmet()).containsExactly(Gate.Name.QUIET);
        keepReading(Duration.ofHours(1));
        assertThat(unmet()).isEmpty();
    }

    @Test
    void fourYearsOfProvenMinutesTakeNoMoreRoomThanADay() {
        Map<Long, Long> minutes = LongStream.range(0, 1_440).boxed().collect(toMap(minute -> minute, minute -> 1L));
        tell(new ParityEvent.Tally(Positions.of(0, 0), now, minutes));
        int afterADay = VersionedJson.write(ledger).length;

        LongStream.range(1, 1_461)
                .forEach(day -> tell(new ParityEvent.Tally(Positions.of(0, 0), now, Map.of(day * 1_440, 1L))));

        assertThat(VersionedJson.write(ledger).length).isLessThan(afterADay * 11 / 10);
    }

    private void keepReading(Duration duration) {
        for (Instant end = now.plus(duration); now.isBefore(end); ) {
            now = now.plusSeconds(30);
            readEqual(Minutes.EMPTY);
        }
    }

    private void readEqual(Minutes minutes) {
        read(minutes, List.of());
    }

    private void read(Minutes minutes, List<ParityEvent.Finding> found) {
        checkpoint = new Checkpoint(checkpoint.number() + 1, new SourceOffset(now, checkpoint.positions(), ""), 0);
        tell(reading(start(), minutes, found, found.size(), null));
    }

    private ParityEvent.Start start() {
        return new ParityEvent.Start(ledger.readings(), mark);
    }

    private ParityEvent.Reading reading(
            ParityEvent.Start start,
            Minutes minutes,
            List<ParityEvent.Finding> found,
            long different,
            String unchecked) {
        return new ParityEvent.Reading(
                start, checkpoint, checkpoint.positions(), minutes, List.of(), found, different, unchecked);
    }

    private void tell(ParityEvent event) {
        ledger = ledger.apply(event, LIMITS.maxLag());
    }

    private List<Gate.Name> unmet() {
        return Gate.of(evidence(), LIMITS).unmet().stream()
                .map(Gate.Condition::name)
                .toList();
    }

    private Assessment assessment() {
        return TableStatus.of(evidence(), LIMITS).assessment();
    }

    private Evidence evidence() {
        TableControl control = TableControl.of(new ControlRecord.Defined(TABLE, 1, Map.of(), AT_START))
                .apply(
                        1,
                        new ControlRecord.Transition(TABLE.target(), -1, Phase.DUAL_WRITE, List.of(), null, AT_START));
        BridgeProgress bridge = new BridgeProgress(
                new SourceOffset(Instant.EPOCH, Positions.start(2), ""),
                checkpoint,
                null,
                0,
                0,
                0L,
                0,
                0,
                -1,
                foreign,
                null,
                List.of(),
                null);
        Map<RoleName, Health> health =
                running.stream().collect(toMap(role -> role, role -> new Health("", now, now, false, null)));
        return new Evidence(
                now,
                control,
                Evidence.Progress.of(bridge),
                ledger,
                health,
                starts,
                Optional.of(new TargetWatch(mark, "Changed.", 1, requireNonNullElse(targetSeenAt, now), null)),
                Optional.of(new Hazards(now, List.of(), List.of())),
                Optional.empty(),
                List.of(),
                Optional.empty());
    }
}
