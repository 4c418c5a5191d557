package dev.thaw.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How the sink stores a mirror's windows. */
class WholeWindowsTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.MIRRORED_ORDERS);
    private final SimulatedSink sink = new SimulatedSink(it);
    private final List<Integer> seen = new ArrayList<>();

    @BeforeEach
    void migrate() {
        sink.batchRows = 3;
        sink.migrate();
        it.clickhouse.reader = () -> seen.add(it.inClickHouse().size());
    }

    /** One chunk for each row, as one window. */
    private void shipWindow(int rows) {
        Stream.of(it.orders(rows, "new")).forEach(it::ship);
    }

    /** Puts the bridge's last checkpoint back, so that all that it has shipped since belongs to none. */
    private void reopen(Checkpoint last, BridgeProgress.Offsets... abandoned) {
        BridgeProgress now = it.bridge();
        it.progress.post(
                ProgressStore.BRIDGE,
                new BridgeProgress(
                        now.first(),
                        last,
                        null,
                        now.issued(),
                        now.backlogEnd(),
                        now.backfillEnd(),
                        0,
                        0,
                        -1,
                        ForeignWrites.NONE,
                        null,
                        List.of(abandoned),
                        null));
    }

    @Test
    void aWindowWaitsUntilItsCheckpointIsComplete() {
        Checkpoint last = it.bridge().checkpoint();
        shipWindow(2);
        Checkpoint next = it.bridge().checkpoint();
        reopen(last);
        sink.runFor(Duration.ofSeconds(5), () -> {});
        assertThat(seen).isEmpty();

        reopen(next);
        sink.catchUp();

        assertThat(seen).containsExactly(2);
        assertThat(it.clickhouse.movedWindows).isZero();
    }

    @Test
    void abandonedChunksAreNeverStored() {
        shipWindow(2);
        var abandoned = new BridgeProgress.Offsets(0, it.bridge().backlogEnd());
        reopen(it.ship(it.order(7, "kept")), abandoned);

        sink.catchUp();

        assertThat(it.inClickHouse()).containsExactly("7 kept");
    }

    @Test
    void aLargeWindowThatIsCutShortShowsNothingAndIsStoredOnceByTheNextRun() {
        shipWindow(20);
        sink.runUntil(() -> it.clickhouse.windows.values().stream().anyMatch(rows -> rows.size() > 5));
        assertThat(seen).isEmpty();

        sink.catchUp();

        assertThat(seen).containsExactly(20);
        assertThat(it.clickhouse.windows).isEmpty();
    }

    @Test
    void aMoveWhoseAnswerIsLostIsNotStoredAgain() {
        shipWindow(20);
        it.clickhouse.cutsInsertShort = () -> true;
        assertThatThrownBy(sink::catchUp).hasMessageContaining("answer was lost");
        it.clickhouse.cutsInsertShort = () -> false;

        sink.catchUp();

        assertThat(it.clickhouse.identities()).hasSize(20).allMatch(row -> it.clickhouse.inserts(row) == 1);
        assertThat(sink.progress().rows()).isEqualTo(20);
    }
}
