package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.snowflake.Catalog;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import dev.thaw.warehouse.snowflake.SourceTable;
import dev.thaw.warehouse.snowflake.SourceWriter;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SourceWriterTest extends ScenarioTest {
    @Test
    void aBrokenConstraintChangesNothingAndLeavesTheSessionUsable() {
        Table table = it.orders().insertOrders(1).init().table();
        Snowflake session = it.closeLater(new Snowflake(it.environment, "test"));
        Catalog catalog = new Catalog(session, table.source());
        assertThat(catalog.hasCheckConstraints()).isFalse();
        it.snowflake("ALTER TABLE $S.ORDERS ADD CONSTRAINT POLITE CHECK (NOTE <> 'rude') ENABLE NOVALIDATE");
        assertThat(catalog.hasCheckConstraints()).isTrue();
        SourceWriter writer = new SourceWriter(session, table);
        PositionTable positions = new PositionTable(session, it.name, table);
        Positions start = positions.read();
        Positions next = start.with(0, 2);
        Write good = write(table, 1, "kind");
        Write bad = write(table, 0, "rude");

        assertThatThrownBy(() -> writer.apply(List.of(good, bad), positions, start, next))
                .isInstanceOfSatisfying(
                        SnowflakeException.class,
                        e -> assertThat(e.isConstraintViolation()).isTrue());
        assertThat(writer.refusal(List.of(bad)))
                .hasValueSatisfying(reason -> assertThat(reason).contains("POLITE"));
        assertThat(writer.refusal(List.of(good))).isEmpty();
        assertThat(positions.read()).isEqualTo(start);
        assertThat(catalog.facts().rows()).isEqualTo(1);

        writer.apply(List.of(good), positions, start, next);
        assertThat(it.snowflake("SELECT NOTE FROM $S.ORDERS ORDER BY ID")).containsSubsequence("old", "kind");
        it.snowflake("ALTER TABLE $S.ORDERS DROP CONSTRAINT POLITE");
        assertThat(writer.refusal(List.of(bad))).isEmpty();
        it.snowflake("DROP SCHEMA $S");
        assertThat(catalog.findFacts()).isEmpty();
    }

    @Test
    void textsStayExactInABatchThatIsLargeEnoughToBeStaged() {
        Table table = it.orders().init().table();
        Snowflake session = it.closeLater(new Snowflake(it.environment, "test"));
        SourceWriter writer = new SourceWriter(session, table);
        List<String> notes =
                Arrays.asList("\\N", "a\rb", "\r", "\r\n", "", null, ",", "\"", "\uFEFFx", " \\", "\u0301😀");
        List<Row> rows = IntStream.range(0, 17_000)
                .mapToObj(id -> Row.of((long) id, Instant.EPOCH, notes.get(id % notes.size())))
                .toList();

        writer.insert(rows);

        assertThat(new SourceTable(session, table).snapshot(session.now(), 0).toList())
                .isEqualTo(rows);
    }

    private static Write write(Table table, long id, String note) {
        Row row = Row.of(id, Instant.EPOCH, note);
        return new Write(table.identityOf(row), row, new Version(0, 0));
    }
}
