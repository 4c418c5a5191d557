package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.insert.TargetWriter;
import dev.thaw.clickhouse.insert.WindowTable;
import dev.thaw.clickhouse.parts.PartInventory;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.model.control.Phase;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a reader finds under a table's plain name while Thaw fills it. */
class ReadersTest extends ScenarioTest {
    private static final String TOTALS = "SELECT count(), sum(length(note)) FROM $C.orders";

    private void mirror(String settings) {
        it.orders()
                .insertOrders(10)
                .config("tables: [{source: $S.ORDERS, target: $C.orders_versions, view: $C.orders, writers: snowflake,"
                        + " key: [ID], " + settings + "}]");
    }

    @Test
    void theViewFailsUntilTheBackfillHasEndedAndCanBeGivenAnotherName() {
        mirror("");
        it.init();
        assertThat(it.thaw("sql", "clickhouse", it.expand(TOTALS)).exits(1).err())
                .contains("is not ready");

        it.start().awaitPhase(Phase.DUAL_WRITE);
        assertThat(it.clickhouse(TOTALS)).isEqualTo("10\t30");
        assertThat(it.thaw("init").exits(0).out()).contains("was set up already");

        it.clickhouse("CREATE VIEW $C.mine AS SELECT 1");
        String renamed =
                "tables: [{source: $S.ORDERS, target: $C.orders_versions, view: %s, writers: snowflake, key: [ID]}]";
        assertThat(it.config(renamed.formatted("$C.mine")).thaw("init").exits(1).err())
                .contains("choose another `view`");
        it.config(renamed.formatted("$C_readers.orders")).init();
        assertThat(it.clickhouse("SELECT count() FROM $C_readers.orders")).isEqualTo("10");
    }

    @Test
    void aFewMinutesOfATableThatIsSortedByItsKeyHaveTheRowsThatFinalGives() {
        mirror("time: PLACED");
        Table table = it.init().table();
        String insert = "INSERT INTO $C.orders_versions (id, placed, note, _version, _deleted)"
                + " SETTINGS insert_allow_materialized_columns = 1 SELECT c1, toDateTime(c2), c3, c4, c5 FROM values(%s);";
        it.clickhouse(
                "SYSTEM STOP MERGES $C.orders_versions;"
                        + insert.formatted(
                                "(1, 0, 'moves out', 0, 0), (2, 600, 'moves in', 0, 0), (3, 0, 'deleted', 0, 0),"
                                        + " (4, 0, 'tie', 0, 0), (5, 0, 'stays', 0, 0)")
                        + insert.formatted(
                                "(1, 600, 'out', 65536, 0), (2, 0, 'in', 65536, 0), (3, 600, '', 65536, 1), (4, 0, 'last', 0, 0)"));
        Checkpoint checkpoint = new Checkpoint(1, new SourceOffset(Instant.EPOCH, Positions.start(0), ""), 0);

        try (ClickHouse clickhouse = it.context().clickhouse("test")) {
            assertThat(new TargetTable(clickhouse, table)
                            .rows(checkpoint, Slice.of(Minutes.around(List.of(0L))))
                            .toList())
                    .map(write -> write.row().get(2))
                    .containsExactlyInAnyOrder("in", "last", "stays");
        }
    }

    @Test
    void aWindowTableGivesItsRowsOnceAndIsNotUsedUnderAMaterializedView() {
        mirror("orderBy: [PLACED], partitionBy: toYYYYMM(placed)");
        Table table = it.init().table();
        try (ClickHouse clickhouse = it.context().clickhouse("test")) {
            TargetWriter target = new TargetWriter(clickhouse, table);
            String abandoned = target.createWindowTable().orElseThrow().id();
            WindowTable window = target.createWindowTable().orElseThrow();
            assertThat(target.findWindowTable(abandoned)).isEmpty();
            PartInventory before = PartInventory.of(target.parts(), 0);
            for (long id = 0; id < 4; id++) {
                Row row = Row.of(id, Instant.parse("2024-01-01T00:00:00Z").plus(Duration.ofDays(20 * id)), "new");
                RowBinaryWriter batch = new RowBinaryWriter();
                batch.add(table, new Write(table.identityOf(row), row, Version.live(0, id)));
                window.insert(batch);
            }
            assertThat(it.clickhouse("SELECT count() FROM $C.orders_versions")).isEqualTo("0");

            window.moveToTarget();
            target.findWindowTable(window.id()).orElseThrow().moveToTarget();

            assertThat(it.clickhouse("SELECT count() FROM $C.orders_versions")).isEqualTo("4");
            assertThat(before.changeIn(target.parts(), 4)).isEmpty();
            it.clickhouse(
                    "CREATE MATERIALIZED VIEW $C.ids ENGINE = MergeTree ORDER BY id AS SELECT id FROM $C.orders_versions");
            assertThat(target.createWindowTable()).isEmpty();
        }
    }
}
