package dev.thaw.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.version.Positions;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import org.junit.jupiter.api.Test;

class SweeperTest {
    private static final Positions SNAPSHOT = Positions.of(5);

    @Test
    void duringTheBackfillARoundReadsNothing() {
        assertThat(Sweeper.startOfRound(at(20, 10), at(30, 40), SNAPSHOT, null)).isEqualTo(at(30, 40));
        assertThat(Sweeper.startOfRound(at(20, 10), at(30, 40), SNAPSHOT, 41L)).isEqualTo(at(30, 40));
    }

    @Test
    void theRoundThatPassesItsEndReadsEveryWriteSinceTheSnapshot() {
        assertThat(Sweeper.startOfRound(at(20, 39), at(30, 40), SNAPSHOT, 40L)).isEqualTo(at(5, 40));
        assertThat(Sweeper.startOfRound(at(20, 10), at(30, 50), SNAPSHOT, 40L)).isEqualTo(at(5, 40));
    }

    @Test
    void laterRoundsReadTheBridgesRowsToo() {
        assertThat(Sweeper.startOfRound(at(20, 40), at(30, 50), SNAPSHOT, 40L)).isEqualTo(at(20, 40));
    }

    private static SinkOffsets at(long position, long backlog) {
        return new SinkOffsets(Positions.of(position), backlog);
    }
}
