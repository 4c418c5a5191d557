package dev.thaw.bridge.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.bridge.source.CheckpointPlanner.Reach;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.simulated.SimulatedMigration;
import dev.thaw.simulated.SimulatedSession;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CheckpointPlannerTest {
    private static final Duration SETTLE = Duration.ofSeconds(2);
    private static final Duration MARGIN = Duration.ofMillis(100);

    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final SimulatedSession session = it.snowflake.session(it.table);
    private final CheckpointPlanner planner = new CheckpointPlanner(session, SETTLE, it.world::pass);
    private final Instant start = it.world.instant();
    private SourceOffset last;

    @Test
    void theFirstOffsetIsLaterThanTheFirstSightOfTheTableAndHasSettled() {
        next();

        assertThat(last.time()).isAfter(start).isBefore(it.world.instant().minus(SETTLE));
    }

    @Test
    void aTableThatWasSetUpEarlierGetsItsFirstOffsetWithNoWait() {
        it.world.pass(Duration.ofMinutes(1));
        Instant asked = it.world.instant();

        planner.presumeSince(start, session.facts());
        next();

        assertThat(it.world.instant()).isBefore(asked.plus(MARGIN));
        assertThat(last.time()).isAfter(start).isBefore(asked.minus(SETTLE));
    }

    @Test
    void aClockThatIsBehindGivesNoOffsetFromBeforeTheTableWasThere() {
        planner.presumeSince(start.minus(Duration.ofHours(1)), session.facts());
        next();

        assertThat(last.time()).isAfter(it.snowflake.createdAt());
    }

    @Test
    void aTableThatStandsStillNeedsNoQueryUntilItChanges() {
        next();
        it.world.pass(Duration.ofSeconds(10));
        assertThat(next()).isEqualTo(Reach.NOTHING);

        it.writeInSnowflake(it.order(1, "new"));
        it.world.pass(Duration.ofSeconds(10));
        assertThat(next()).isEqualTo(Reach.ALL_CHANGES);
    }

    @Test
    void aChangeAfterALongRestWakesTheWarehouseOnce() {
        next();
        it.writeInSnowflake(it.order(1, "new"));
        it.world.pass(Duration.ofHours(1));
        assertThat(next()).isEqualTo(Reach.ALL_CHANGES);

        it.world.pass(Duration.ofHours(1));
        assertThat(next()).isEqualTo(Reach.NOTHING);
    }

    @Test
    void noOffsetIsCloseToACommitOfTheSink() {
        Random random = new Random(1);
        NavigableSet<Instant> commits = new TreeSet<>();
        List<Instant> offsets = new ArrayList<>();
        for (int i = 1; i <= 200; i++) {
            it.world.pass(Duration.ofMillis(random.nextInt(600)));
            it.snowflake.commit(Map.of(), Positions.of(i, 0));
            commits.add(it.world.instant());
            next();
            offsets.add(last.time());
            assertThat(last.positions()).isEqualTo(it.snowflake.positionsAt(last.time()));
        }

        assertThat(offsets)
                .isSorted()
                .doesNotHaveDuplicates()
                .allMatch(time -> commits.subSet(time.minus(MARGIN), false, time.plus(MARGIN), false)
                        .isEmpty());
    }

    @Test
    void aLongBacklogIsReadInWindowsThatFitInMemory() {
        next();
        for (int i = 1; i <= 20; i++) {
            it.snowflake.commit(Map.of(), Positions.of(i * 10_000L, 0));
            it.world.pass(Duration.ofSeconds(3));
        }

        Reach reach;
        do {
            Positions from = last.positions();
            reach = next();
            assertThat(last.positions().since(from)).isLessThanOrEqualTo(50_000);
        } while (reach == Reach.SOME_CHANGES);
        assertThat(last.positions()).isEqualTo(it.snowflake.positions());
    }

    private Reach next() {
        CheckpointPlanner.Next next = Stream.generate(() -> planner.after(last, session.facts()))
                .limit(100)
                .flatMap(Optional::stream)
                .findFirst()
                .orElseThrow();
        last = next.offset();
        return next.reach();
    }
}
