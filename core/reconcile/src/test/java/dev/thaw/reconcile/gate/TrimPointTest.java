package dev.thaw.reconcile.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.reconcile.Findings;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test holds one party back, and all others have come to the end of both logs. */
class TrimPointTest {
    private static final long END = 100;

    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private SinkOffsets swept = new SinkOffsets(Positions.of(END, END), END);
    private Checkpoint shipped = checkpoint(Positions.of(END, END), END);
    private Checkpoint compared = shipped;
    private long deadLetters;

    @BeforeEach
    void endTheBackfill() {
        it.moveTo(Phase.DUAL_WRITE);
    }

    @Test
    void whatTheSweepHasYetToReadStays() {
        swept = new SinkOffsets(Positions.of(10, END), 20);

        assertThat(point()).contains(new TrimPoint(Positions.of(10, END), 20));
    }

    @Test
    void whatTheBridgeHasYetToReadStays() {
        shipped = checkpoint(Positions.of(END, 10), 20);

        assertThat(point()).contains(new TrimPoint(Positions.of(END, 10), 20));
    }

    @Test
    void whatTheMonitorHasYetToCompareStays() {
        compared = checkpoint(Positions.of(10, 30), 20);

        assertThat(point()).contains(new TrimPoint(Positions.of(10, 30), 20));
    }

    @Test
    void beforeTheFirstComparisonOnlyTheBackfillsChunksGo() {
        compared = null;

        assertThat(point()).contains(new TrimPoint(Positions.of(0, 0), 5));
    }

    @Test
    void aDeadLetterKeepsTheLiveLogUntilItIsSettled() {
        deadLetters = 1;
        assertThat(point()).contains(new TrimPoint(Positions.of(0, 0), END));

        it.migration.controlLog().resolve(it.table.target(), List.of(0L), Resolved.DISMISSED);
        assertThat(point()).contains(new TrimPoint(Positions.of(END, END), END));
    }

    @Test
    void nothingGoesBetweenACutoverAndARollback() {
        it.moveTo(Phase.CUT_OVER);
        assertThat(point()).isEmpty();

        it.moveTo(Phase.DUAL_WRITE);
        assertThat(point()).isPresent();
    }

    private static Checkpoint checkpoint(Positions positions, long backlogEnd) {
        return new Checkpoint(1, new SourceOffset(Instant.EPOCH, positions, ""), backlogEnd);
    }

    private Optional<TrimPoint> point() {
        Ledger ledger = compared == null
                ? Ledger.EMPTY
                : Ledger.EMPTY.apply(
                        new Findings()
                                .reading(new ParityEvent.Start(0, ""), compared, compared.positions(), Minutes.ALL),
                        Duration.ofMinutes(1));
        BridgeProgress bridge = new BridgeProgress(
                shipped.offset(), shipped, null, 1, END, 5L, 0, 0, -1, ForeignWrites.NONE, null, List.of(), null);
        ClickHouseProgress sink =
                new ClickHouseProgress(new SinkOffsets(Positions.of(END, END), END), swept, null, 0, deadLetters);
        return TrimPoint.of(new Evidence(
                it.world.instant(),
                it.control(),
                new Evidence.Progress(
                        bridge,
                        Optional.of(sink),
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty()),
                ledger,
                Map.of(),
                Map.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                List.of(),
                Optional.empty()));
    }
}
