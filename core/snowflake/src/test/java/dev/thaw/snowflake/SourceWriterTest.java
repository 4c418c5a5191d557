package dev.thaw.snowflake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SourceWriterTest extends StandInTest {
    private Snowflake session;
    private Table table;

    @BeforeEach
    void createTable() {
        session = new Snowflake(environment, "test");
        session.execute("CREATE DATABASE IF NOT EXISTS D");
        session.execute("CREATE OR REPLACE SCHEMA D.S");
        session.execute(
                "CREATE OR REPLACE TABLE D.S.ORDERS (ID NUMBER(18,0) NOT NULL, PLACED TIMESTAMP_NTZ(3) NOT NULL, NOTE VARCHAR(100))");
        SourceName name = SourceName.parse("D.S.ORDERS");
        TableConfig config = TableConfig.of(name, TargetName.parse("d.orders"), Writers.KAFKA, List.of("ID"), Map.of())
                .sortedBy(List.of("PLACED"), null);
        table = new Definition(config, new Catalog(session, name).columns()).table(2, null, true, Column::targetType);
    }

    @AfterEach
    void closeSession() {
        session.close();
    }

    @Test
    void aBrokenConstraintChangesNothingAndLeavesTheSessionUsable() {
        session.execute("INSERT INTO D.S.ORDERS VALUES (0, '2024-01-01', 'old')");
        Catalog catalog = new Catalog(session, table.source());
        assertThat(catalog.hasCheckConstraints()).isFalse();
        session.execute("ALTER TABLE D.S.ORDERS ADD CONSTRAINT POLITE CHECK (NOTE <> 'rude') ENABLE NOVALIDATE");
        assertThat(catalog.hasCheckConstraints()).isTrue();

        PositionTable positions = new PositionTable(session, "test", table);
        positions.missingStatements(1).forEach(session::execute);
        SourceWriter writer = new SourceWriter(session, table, positions);
        Positions start = positions.read();
        Positions next = start.with(0, 2);
        Write good = write(1, "kind");
        Write bad = write(0, "rude");

        assertThatThrownBy(() -> writer.apply(List.of(good, bad), start, next))
                .isInstanceOfSatisfying(
                        SnowflakeException.class,
                        e -> assertThat(e.isConstraintViolation()).isTrue());
        assertThat(writer.refusal(List.of(bad)))
                .hasValueSatisfying(reason -> assertThat(reason).contains("POLITE"));
        assertThat(writer.refusal(List.of(good))).isEmpty();
        assertThat(positions.read()).isEqualTo(start);
        assertThat(catalog.facts().rows()).isEqualTo(1);

        writer.apply(List.of(good), start, next);
        assertThat(session.query("SELECT NOTE FROM D.S.ORDERS ORDER BY ID", row -> row.getString(1))
                        .toList())
                .containsSubsequence("old", "kind");
        session.execute("ALTER TABLE D.S.ORDERS DROP CONSTRAINT POLITE");
        assertThat(writer.refusal(List.of(bad))).isEmpty();

        session.execute("DROP SCHEMA D.S");
        assertThat(catalog.findFacts()).isEmpty();
    }

    @Test
    void textsStayExactInABatchThatIsLargeEnoughToBeStaged() {
        List<String> notes =
                Arrays.asList("\\N", "a\rb", "\r", "\r\n", "", null, ",", "\"", "\uFEFFx", " \\", "\u0301😀");
        List<Row> rows = IntStream.range(0, 17_000)
                .mapToObj(id -> Row.of((long) id, Instant.EPOCH, notes.get(id % notes.size())))
                .toList();

        new SourceWriter(session, table, null).insert(rows);

        assertThat(new SourceTable(session, table)
                        .rows(session.now(), Slice.of(Minutes.ALL)).toList().stream()
                                .sorted(Comparator.comparing(row -> (Long) row.get(0))))
                .isEqualTo(rows);
    }

    @Test
    void ofAKeyInSeveralPartsTheLastWriteCounts() {
        session.execute("INSERT INTO D.S.ORDERS VALUES (1, '1970-01-01', 'old'), (2, '1970-01-01', 'old')");

        applyInParts(
                List.of(write(1, "first"), delete(2), write(3, "first"), write(4, "first")),
                List.of(write(1, "second"), write(2, "back"), delete(3)));

        assertThat(rows("NOTE")).containsExactly("1 second", "2 back", "4 first");
    }

    @Test
    void aKeyThatAnyPartDeletesLosesItsSkippedValues() {
        session.execute("ALTER TABLE D.S.ORDERS ADD COLUMN SECRET VARCHAR");
        session.execute(
                "INSERT INTO D.S.ORDERS SELECT column1, '1970-01-01', 'old', 'kept' FROM VALUES (1), (2), (3), (4)");
        TableConfig config = TableConfig.of(
                table.source(),
                table.target(),
                Writers.KAFKA,
                List.of("ID"),
                Map.of("SECRET", TableConfig.ColumnConfig.SKIPPED));
        table = new Definition(config, new Catalog(session, table.source()).columns())
                .table(2, null, true, Column::targetType);

        applyInParts(
                List.of(write(1, "a"), delete(2), write(3, "a"), delete(4), write(4, "a")),
                List.of(write(1, "b"), write(2, "b"), delete(3), delete(4), write(4, "b")));

        assertThat(rows("NOTE || ' ' || COALESCE(SECRET, 'lost')")).containsExactly("1 b kept", "2 b lost", "4 b lost");
    }

    /** The eleventh part has to sort after the second, and a batch may end with nothing. */
    private void applyInParts(List<Write> second, List<Write> eleventh) {
        PositionTable positions = new PositionTable(session, "test", table);
        positions.missingStatements(1).forEach(session::execute);
        SourceWriter writer = new SourceWriter(session, table, positions);
        for (int part = 1; part <= 11; part++) {
            writer.stage(part == 2 ? second : part == 11 ? eleventh : List.of());
        }
        Positions start = positions.read();
        writer.apply(List.of(), start, start.with(0, start.at(0) + 1));
    }

    private List<String> rows(String value) {
        return session.list(
                "SELECT ID, " + value + " FROM D.S.ORDERS ORDER BY ID", row -> row.getLong(1) + " " + row.getString(2));
    }

    private Write delete(long id) {
        return new Write(write(id, "").identity(), null, new Version(0, 0));
    }

    private Write write(long id, String note) {
        Row row = Row.of(id, Instant.EPOCH, note);
        return new Write(table.identityOf(row), row, new Version(0, 0));
    }
}
