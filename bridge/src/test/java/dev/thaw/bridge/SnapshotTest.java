package dev.thaw.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.bridge.snapshot.SplitLoader;
import dev.thaw.model.control.Phase;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A snapshot of thirty rows in three splits, of which five rows go into each insert. */
class SnapshotTest {
    private static final int ROWS = 30;
    private static final int RATE = 5;
    private static final int NOTE = 2;
    private static final Instant TOO_FINE_FOR_THE_TARGET = Instant.parse("2024-01-01T00:00:00.000001Z");

    private SimulatedMigration it;
    private SimulatedBridge bridge;

    enum Kind {
        KEYED(SimulatedMigration.ORDERS),
        KEYLESS(SimulatedMigration.ORDERS_WITHOUT_KEY);

        @SuppressWarnings("ImmutableEnumChecker") // A table's lists are never changed.
        final Table table;

        Kind(Table table) {
            this.table = table;
        }
    }

    private void begin(Kind kind) {
        begin(kind, ROWS);
    }

    private void begin(Kind kind, int rows) {
        it = new SimulatedMigration(kind.table);
        bridge = new SimulatedBridge(it);
        bridge.backfillAt(RATE, 10);
        it.writeInSnowflake(it.orders(rows, "old"));
    }

    @Test
    void theViewIsOpenedOnceAllRowsAreThereAndBeforeThePhaseSaysSo() {
        begin(Kind.KEYLESS);

        bridge.runUntil(() -> !bridge.viewOpenedIn.isEmpty());

        assertEachRowIsInsertedOnce();
        assertThat(bridge.viewOpenedIn).containsExactly(Phase.BACKFILL);
        assertThat(it.control().phase()).isEqualTo(Phase.DUAL_WRITE);
    }

    @ParameterizedTest
    @EnumSource
    void theTableIsScannedOnceAndNoRowGoesThroughKafka(Kind kind) {
        begin(kind);

        assertThat(bridge.catchUp()).isEmpty();

        assertEachRowIsInsertedOnce();
        assertThat(bridge.splits.scans()).isOne();
        assertThat(plan().splits()).isEqualTo(3);
        assertThat(it.bridge().shippedRows()).isEqualTo(ROWS);
    }

    @Test
    void anEmptyTableHasNoSplitAndStillGetsItsCheckpoint() {
        begin(Kind.KEYED, 0);

        assertThat(bridge.catchUp()).isEmpty();

        assertThat(plan().splits()).isZero();
        assertThat(plan().state()).isEqualTo(SnapshotPlan.State.OVER);
    }

    @Test
    void equalRowsWithoutAKeyAllArrive() {
        begin(Kind.KEYLESS, 0);
        it.writeInSnowflake(
                Stream.generate(() -> it.order(1, "same")).limit(ROWS).toArray(Row[]::new));

        bridge.catchUp();

        assertThat(it.inClickHouse()).hasSize(ROWS).containsOnly("1 same");
    }

    @Test
    void theRowsKeepToTheRateAndStatusFollowsThem() {
        begin(Kind.KEYED);
        Instant start = it.world.instant();

        bridge.runUntil(
                () -> it.bridge().window() != null && it.bridge().window().done() >= 15);
        assertThat(it.bridge().window().total()).isEqualTo(ROWS);
        bridge.runUntil(() -> it.bridge().checkpoint() != null);

        assertThat(Duration.between(start, it.world.instant())).isGreaterThanOrEqualTo(Duration.ofSeconds(ROWS / RATE));
    }

    @ParameterizedTest
    @EnumSource
    void aRestartWithinASplitReadsOnInTheSameResult(Kind kind) {
        begin(kind);
        stopAfter(15);

        assertThat(bridge.catchUp()).isEmpty();

        assertEachRowIsInsertedOnce();
        assertThat(bridge.splits.scans()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void anInsertThatIsCutShortIsNamedAndThenFinished(Kind kind) {
        begin(kind);
        cutShortTheFourthInsert();

        assertThatThrownBy(bridge::catchUp).hasMessageContaining("Split 2 of 3 has failed, and is tried again");
        assertThat(it.inClickHouse()).hasSizeBetween(16, 19);
        it.world.pass(Duration.ofSeconds(3));

        assertThat(bridge.catchUp()).isEmpty();
        assertEachRowIsInsertedOnce();
    }

    @Test
    void aLostResultIsScannedAgainAtTheSameTimeForTheRowsThatAreMissing() {
        begin(Kind.KEYED);
        cutShortTheFourthInsert();
        assertThatThrownBy(bridge::catchUp).hasMessageContaining("cut short");
        Checkpoint target = plan().target();
        bridge.splits.loseResults();
        it.writeInSnowflake(it.orders(ROWS, "new"));

        bridge.runUntil(() -> it.bridge().checkpoint() != null);

        assertThat(it.bridge().checkpoint().offset()).isEqualTo(target.offset());
        assertThat(it.backlog(0)).isEmpty();
        assertEachRowIsInsertedOnce();
        assertThat(bridge.splits.scans()).isEqualTo(2);
        assertThat(it.bridge().shippedRows()).isEqualTo(ROWS);
        assertThat(bridge.catchUp()).hasSize(ROWS).allMatch(row -> row.endsWith("new"));
    }

    @Test
    void withoutAKeyTheRestOfALostResultIsFoundByComparison() {
        begin(Kind.KEYLESS);
        stopAfter(15);
        bridge.splits.loseResults();

        assertThat(bridge.catchUp()).hasSize(15);

        assertEachRowIsInsertedOnce();
    }

    @Test
    void aComparisonThatFinishesABackfillKeepsToTheRate() {
        begin(Kind.KEYED, 0);
        bridge.backfillAt(2, 10);
        // It ships in bursts, and 34 of these rows fill one.
        Row[] rows = it.orders(41, "x".repeat(500_000));
        it.writeInSnowflake(rows);
        Row first = rows[0];
        it.clickhouse.insert(List.of(new Write(it.table.identityOf(first), first, new Version(0, 0))));
        Instant start = it.world.instant();

        bridge.runUntil(() -> it.bridge().checkpoint() != null);

        assertThat(bridge.splits.scans())
                .as("the scans for a target that had rows")
                .isZero();
        assertThat(it.bridge().shippedRows()).isEqualTo(40);
        assertThat(Duration.between(start, it.world.instant())).isGreaterThanOrEqualTo(Duration.ofSeconds(34 / 2));
    }

    @Test
    void aTableThatIsReplacedMeanwhileEndsInAComparison() {
        begin(Kind.KEYED);
        stopAfter(15);
        it.snowflake.replace(Map.of(1L, it.order(1, "other")));

        bridge.catchUp();

        assertThat(it.inClickHouse()).containsExactly("1 other");
        assertThat(bridge.splits.scans()).isOne();
    }

    @Test
    void ddlThatThawCannotExplainLetsTheSplitsFinishAndIsThenCaughtUpWith() {
        begin(Kind.KEYED);
        stopAfter(15);
        CatalogColumn note = it.snowflake.schema.column(NOTE);
        it.snowflake.schema.set(NOTE, null);
        it.snowflake.schema.add(note, null);

        bridge.runUntil(() -> it.bridge().checkpoint() != null);
        assertEachRowIsInsertedOnce();

        assertThat(bridge.catchUp()).hasSize(ROWS).allMatch(row -> row.endsWith("null"));
    }

    @Test
    void aRenamedColumnFreesTheTargetForItsOwnRenaming() {
        begin(Kind.KEYED);
        stopAfter(15);
        it.snowflake.schema.rename(NOTE, "REMARK");

        assertThatThrownBy(bridge::catchUp).hasMessageContaining("NOTE");

        assertThat(plan().occupiesTarget()).isFalse();
    }

    @Test
    void aNewColumnIsNoticedDuringTheSnapshotAndDoesNotEndIt() {
        begin(Kind.KEYED);
        stopAfter(15);
        it.snowflake.schema.add(CatalogColumn.of("QTY", "NUMBER(9,0)", true), null);

        assertThatThrownBy(bridge::catchUp).hasMessageContaining("QTY");

        assertThat(plan().isOpen()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void aRowThatDoesNotFitIsOneDeadLetterThoughItsInsertIsRepeated(Kind kind) {
        begin(kind);
        bridge.backfillAt(0, 100);
        it.writeInSnowflake(it.order(ROWS, TOO_FINE_FOR_THE_TARGET, "unfit"));
        AtomicInteger inserts = new AtomicInteger();
        it.clickhouse.cutsInsertShort = () -> inserts.incrementAndGet() == 1;

        assertThatThrownBy(bridge::catchUp).hasMessageContaining("Split 1 of 1 has failed");
        it.world.pass(Duration.ofSeconds(3));
        bridge.catchUp();

        assertEachRowIsInsertedOnce();
        assertThat(it.deadLetters()).singleElement().asString().contains("PLACED");
        assertThat(it.bridge().deadLetters()).isOne();
    }

    @Test
    void theDeadLettersOfALostResultAreStillCounted() {
        begin(Kind.KEYED, 0);
        it.writeInSnowflake(IntStream.range(0, ROWS)
                .mapToObj(id -> id % 2 == 0 ? it.order(id, "old") : it.order(id, TOO_FINE_FOR_THE_TARGET, "unfit"))
                .toArray(Row[]::new));
        stopAfter(10);
        int earlier = it.deadLetters().size();
        bridge.splits.loseResults();

        bridge.catchUp();

        assertThat(earlier).isPositive();
        assertThat(it.bridge().deadLetters()).isEqualTo(it.deadLetters().size());
        assertThat(it.inClickHouse()).hasSize(ROWS / 2);
    }

    @ParameterizedTest
    @EnumSource
    void aWorkerWhoseClaimHasLapsedInsertsNothingMore(Kind kind) {
        begin(kind);
        stopAfter(5);

        // It stalls with its rows in hand, for so long that the bridge takes the split over.
        bridge.loader().loadOne(it.leaseUntil(() -> stallWhile(bridge::catchUp)), row -> {});

        assertEachRowIsInsertedOnce();
    }

    @Test
    void aWorkerThatStallsUntilTheTableIsScannedAgainInsertsNothingMore() {
        begin(Kind.KEYED);
        stopAfter(5);
        SplitLoader loader = bridge.loader();
        SplitLoader stalling = new SplitLoader(
                it.table,
                it.topics,
                loader.queue(),
                split -> {
                    bridge.splits.loseResults();
                    bridge.runUntil(() -> plan().scan().pass() == SnapshotPlan.Pass.REPEATED);
                    return loader.fence().apply(split);
                },
                loader.warehouses());

        stalling.loadOne(it.leaseUntil(() -> false), row -> {});
        bridge.catchUp();

        assertEachRowIsInsertedOnce();
    }

    private boolean stallWhile(Runnable others) {
        it.world.pass(Duration.ofMinutes(1));
        others.run();
        return false;
    }

    private void cutShortTheFourthInsert() {
        AtomicInteger inserts = new AtomicInteger();
        it.clickhouse.cutsInsertShort = () -> inserts.incrementAndGet() == 4;
    }

    private void stopAfter(int rows) {
        bridge.runUntil(() -> it.inClickHouse().size() >= rows);
        assertThat(it.bridge().checkpoint()).isNull();
    }

    private SnapshotPlan plan() {
        return it.progress.get(SnapshotPlan.ENTRY).orElseThrow();
    }

    private void assertEachRowIsInsertedOnce() {
        assertThat(it.inClickHouse())
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(it.orders(ROWS, "old")).map(it::text).toList());
        assertThat(it.clickhouse.identities()).hasSize(ROWS).allMatch(identity -> it.clickhouse.inserts(identity) == 1);
    }
}
