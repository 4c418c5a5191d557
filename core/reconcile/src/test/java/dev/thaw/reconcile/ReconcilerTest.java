package dev.thaw.reconcile;

import static dev.thaw.simulated.SimulatedMigration.ELSEWHERE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Row;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** ClickHouse is held against Snowflake at a checkpoint, and against the live log after it. */
class ReconcilerTest {
    private static final int ROWS = 100;

    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final List<Write> repairs = new ArrayList<>();
    private Checkpoint checkpoint;

    @BeforeEach
    void migrate() {
        it.writeInSnowflake(it.orders(ROWS, "old"));
        checkpoint = it.ship(it.orders(ROWS, "old"));
        it.storeInClickHouse();
    }

    @Test
    void equalTablesCostNoRow() {
        Findings findings = compare(comparison -> {});

        assertThat(findings.total()).isZero();
        assertThat(findings.rows()).isEqualTo(ROWS);
        assertThat(findings.fetchedRows()).isZero();
    }

    @Test
    void onlyTheMinutesThatDifferAreFetchedAndTheRepairsMendThem() {
        damage(it.order(5, "old"), it.order(5, "damaged"));
        damage(it.order(50, "old"), null);
        insert(it.order(200, "foreign"), new Version(0, 0));

        assertThat(compare(comparison -> {}).fetchedRows()).isEqualTo(2);
        assertThat(differences()).containsExactly("CHANGED 5", "EXTRA 200", "MISSING 50");

        it.clickhouse.insert(repairs);
        assertThat(differences()).isEmpty();
    }

    @Test
    void writesOnEitherSideAfterTheCheckpointAreNoDifference() {
        it.upsert(it.order(1, "kafka"));
        it.delete(it.order(2, "old"));
        it.upsert(it.order(3, ELSEWHERE, "moved"));
        it.upsert(it.order(200, "new"));
        it.storeInClickHouse();
        it.writeInSnowflake(it.order(4, "job"));

        assertThat(differences()).isEmpty();
    }

    @Test
    void aLaterWriteIsHeldAgainstItsRecord() {
        it.upsert(it.order(1, "kafka"));
        it.upsert(it.order(200, "new"));
        it.storeInClickHouse();
        damage(it.order(1, "kafka"), it.order(1, "damaged"));
        damage(it.order(200, "new"), null);

        assertThat(differences()).containsExactly("CHANGED 1", "MISSING 200");
        assertThat(repairs).map(write -> it.text(write.row())).containsOnly("1 kafka", "200 new");
    }

    @Test
    void aRowWithAVersionThatKafkaNeverHadIsForged() {
        insert(it.order(1, "forged"), Version.live(0, 1_000));

        assertThat(differences()).containsExactly("FORGED 1");
        assertThat(repairs).isEmpty();
    }

    @Test
    void aLostTombstoneIsFoundThoughNoRowShows() {
        it.delete(it.order(200, "never written"));
        it.storeInClickHouse();
        damage(it.order(200, ""), null);

        assertThat(differences()).containsExactly("LOST_DELETE 200");
    }

    @Test
    void aRowThatTheSweepShouldHaveEndedIsStale() {
        Row moved = it.order(1, ELSEWHERE, "moved");
        insert(moved, it.upsert(moved));

        assertThat(differences()).containsExactly("STALE 1");
    }

    @Test
    void rowsThatWereReadAfterAColumnWasReplacedAreNoEvidence() {
        CatalogColumn note = it.snowflake.schema.column(2);
        it.snowflake.schema.set(2, null);
        it.snowflake.schema.add(note, null);

        assertThatThrownBy(this::differences).hasMessageContaining("was altered or replaced");
        assertThat(repairs).isEmpty();
    }

    @Test
    void slicesCoverEveryRowAndReportTheirProgress() {
        Row[] daily = LongStream.range(ROWS, 2 * ROWS)
                .mapToObj(id -> it.order(id, ELSEWHERE.plus(Duration.ofDays(id)), "daily"))
                .toArray(Row[]::new);
        it.writeInSnowflake(daily);
        checkpoint = it.ship(daily);
        it.storeInClickHouse();
        Stream.of(daily[0], daily[50], daily[51], daily[99]).forEach(row -> damage(row, null));
        List<Long> shown = new ArrayList<>();

        Findings findings =
                compare(comparison -> comparison.inSlicesOf(48).reportTo(progress -> shown.add(progress.rows())));

        assertThat(findings.rows()).isEqualTo(2 * ROWS);
        assertThat(findings.examples()).map(Difference::key).containsExactlyInAnyOrder("100", "150", "151", "199");
        assertThat(shown).containsExactly(0L, 48L, 96L);
    }

    private void damage(Row row, Row into) {
        it.clickhouse.mutate(it.table.identityOf(row), into);
    }

    private void insert(Row row, Version version) {
        it.clickhouse.insert(List.of(new Write(it.table.identityOf(row), row, version)));
    }

    private List<String> differences() {
        return compare(comparison -> {}).examples().stream()
                .map(found -> found.kind() + " " + found.key())
                .sorted()
                .toList();
    }

    /** Under the next checkpoint number, as a repair does. */
    private Findings compare(Consumer<Comparison> settings) {
        checkpoint = new Checkpoint(checkpoint.number() + 1, checkpoint.offset(), checkpoint.backlogEnd());
        repairs.clear();
        try (Reconciler reconciler =
                new Reconciler(it.migration, it.control(), it.snowflake.session(it.table), it.clickhouse)) {
            Comparison comparison = reconciler.at(checkpoint).repairWith(repairs::add);
            settings.accept(comparison);
            return comparison.everything(it.logEnd()).findings();
        }
    }
}
