package dev.thaw.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScanResultTest extends StandInTest {
    private static final int ROWS = 200_000;
    private static final int PART_ROWS = 40_000;

    private Snowflake session;
    private Table table;
    private Instant filled;

    /** The key has the name that a scan gives the second column, and is stored in descending order. */
    @BeforeEach
    void createTable() {
        session = new Snowflake(environment, "test");
        session.execute("CREATE DATABASE IF NOT EXISTS D");
        session.execute("CREATE SCHEMA IF NOT EXISTS D.S");
        String key = StagedFile.columnName(1).toUpperCase(Locale.ROOT);
        session.execute(
                "CREATE TABLE IF NOT EXISTS D.S.T AS SELECT (%s - SEQ8())::NUMBER(18,0) AS %s, MD5(SEQ8()::VARCHAR) AS NOTE FROM TABLE(GENERATOR(ROWCOUNT => %s))"
                        .formatted(ROWS, key, ROWS));
        TableConfig config = TableConfig.of(
                SourceName.parse("D.S.T"), TargetName.parse("d.t"), Writers.SNOWFLAKE, List.of(key), Map.of());
        table = new Definition(config, new Catalog(session, config.source()).columns())
                .table(2, null, true, Column::targetType);
        filled = session.now();
    }

    @AfterEach
    void closeSession() {
        session.close();
    }

    @Test
    void anotherSessionReadsThePartsThatTheFirstHasLeft() throws SQLException {
        ScanResult first;
        try (Snowflake ended = new Snowflake(environment, "test")) {
            first = ScanResult.scan(ended, table, filled, List.of(), PART_ROWS);
        }
        ScanResult second =
                ScanResult.reopen(session, first.queryId(), PART_ROWS).orElseThrow();

        assertThat(first.rows()).hasSizeGreaterThan(2).isEqualTo(second.rows());
        assertThat(first.digest()).isEqualTo(second.digest());
        List<Long> keys = new ArrayList<>();
        for (int part = 0; part < first.rows().size(); part++) {
            List<Long> ofPart = keys(part % 2 == 0 ? first : second, part);
            assertThat((long) ofPart.size()).isEqualTo(first.rows().get(part));
            keys.addAll(ofPart);
        }
        assertThat(keys.stream().sorted().toList())
                .isEqualTo(LongStream.rangeClosed(1, ROWS).boxed().toList());
    }

    @Test
    void aResultOfFewerThanTwoPartsIsOne() {
        assertThat(ScanResult.scan(session, table, filled, List.of(), ROWS / 2 + 1)
                        .rows())
                .containsExactly((long) ROWS);
    }

    @Test
    void theSameRowsInAnotherOrderHaveAnotherDigest() throws SQLException {
        ScanResult unsorted = ScanResult.scan(session, table, filled, List.of(), PART_ROWS);
        ScanResult sorted = ScanResult.scan(session, table, filled, table.identityColumns(), PART_ROWS);

        assertThat(keys(sorted, 0)).startsWith(1L, 2L, 3L);
        assertThat(sorted.digest()).isNotEqualTo(unsorted.digest());
    }

    @Test
    void aResultThatIsGoneIsNoFailure() {
        assertThat(ScanResult.reopen(session, UUID.randomUUID().toString(), PART_ROWS))
                .isEmpty();
    }

    private List<Long> keys(ScanResult result, int part) throws SQLException {
        List<Long> keys = new ArrayList<>();
        try (ResultSet rows = result.open(part)) {
            while (rows.next()) {
                keys.add(rows.getLong(1));
            }
        }
        return keys;
    }
}
