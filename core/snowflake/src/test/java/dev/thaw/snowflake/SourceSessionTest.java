package dev.thaw.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.scan.Grouping;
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
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The stand-in's user is in Los Angeles, as Snowflake's is by default. */
class SourceSessionTest extends StandInTest {
    private static final Slice ALL = Slice.of(Minutes.ALL);
    private static final Instant PAID = Instant.parse("2024-03-02T03:00:00Z");

    private Snowflake session;

    @BeforeEach
    void createTable() {
        session = new Snowflake(environment, "test");
        session.execute("CREATE DATABASE IF NOT EXISTS D");
        session.execute("CREATE OR REPLACE SCHEMA D.S");
        session.execute(
                "CREATE TABLE D.S.T (ID NUMBER(9,0), PAID TIMESTAMP_LTZ(3), TAGS ARRAY) CHANGE_TRACKING = TRUE");
        session.execute("INSERT INTO D.S.T SELECT 1, '2024-03-02 03:00:00 +00:00', ARRAY_CONSTRUCT(NULL)");
        session.execute("""
                CREATE VIEW D.S.V CHANGE_TRACKING = TRUE AS
                SELECT ID, PAID, TAGS, PAID::DATE AS DAY, TO_VARCHAR(PAID::DATE) AS LABEL, TO_JSON(TAGS) AS PRINTED FROM T""");
    }

    @AfterEach
    void closeSession() {
        session.execute(
                "ALTER USER UNSET TIMEZONE, DATE_OUTPUT_FORMAT, TIMESTAMP_OUTPUT_FORMAT, WEEK_START, QUERY_TAG");
        session.close();
    }

    @Test
    void everyReadOfAViewGivesWhatItsUserSees() throws SQLException {
        session.execute("ALTER USER SET DATE_OUTPUT_FORMAT = 'DD/MM/YYYY'");
        Table view = define("V", Writers.SNOWFLAKE);
        Row seen = Row.of(1L, PAID, "[null]", LocalDate.of(2024, 3, 1), "01/03/2024", "[undefined]");
        Instant before = session.now();
        ChangeTracking history = new ChangeTracking(session, view, null);
        SourceTable source = new SourceTable(session, view);

        try (ResultSet scanned = ScanResult.scan(afterATable(session), view, before, List.of(), 1)
                .open(0)) {
            scanned.next();
            assertThat(new Row(SnowflakeSql.values(view.columns(), scanned))).isEqualTo(seen);
        }
        assertThat(afterATable(source).rows(before, ALL).toList()).containsExactly(seen);
        assertThat(afterATable(source).find(before, List.of(view.identityOf(seen))))
                .containsValue(seen);
        assertThat(Profile.of(afterATable(session), view.source(), view.columns())
                        .columns()
                        .get(3)
                        .min())
                .isEqualTo(seen.get(3));
        session.execute("DELETE FROM D.S.T");
        assertThat(afterATable(history).changes(before, session.now()).toList())
                .containsExactly(new SourceHistory.Delta(seen, true));
    }

    @Test
    void aChangeOfTheUsersParametersMakesAViewAnotherOneInSessionsThatAreOpen() {
        Table view = define("V", Writers.SNOWFLAKE);
        SourceTable source = new SourceTable(session, view);
        Instant time = session.now();
        String inLosAngeles = createdOn("V");
        var fingerprints = source.fingerprints(time, ALL, new Grouping.ByKey(1));

        session.execute("ALTER USER SET QUERY_TAG = 'harmless'");
        assertThat(createdOn("V")).isEqualTo(inLosAngeles);

        session.execute("ALTER USER SET TIMEZONE = 'Asia/Tokyo'");
        assertThat(source.fingerprints(time, ALL, new Grouping.ByKey(1))).isNotEqualTo(fingerprints);
        assertThat(source.rows(time, ALL).toList().get(0).get(3)).isEqualTo(LocalDate.of(2024, 3, 2));
        String inTokyo = createdOn("V");
        assertThat(inTokyo).isNotEqualTo(inLosAngeles);

        session.execute("ALTER USER SET WEEK_START = 7");
        assertThat(createdOn("V")).isNotEqualTo(inTokyo);
    }

    @Test
    void aTableIsKnownAndHashedAsEverInASessionThatHasReadAView() {
        session.execute("ALTER USER SET TIMESTAMP_OUTPUT_FORMAT = 'DD/MM/YYYY'");
        SourceTable table = new SourceTable(session, define("T", Writers.SNOWFLAKE));
        Instant time = session.now();
        String stored = session.one("SHOW TABLES LIKE 'T' IN SCHEMA D.S", row -> row.getString("created_on"));
        var fingerprints = table.fingerprints(time, ALL, new Grouping.ByKey(1));

        new SourceTable(session, define("V", Writers.SNOWFLAKE)).rows(time, ALL).close();

        assertThat(createdOn("T")).isEqualTo(stored);
        assertThat(table.fingerprints(time, ALL, new Grouping.ByKey(1))).isEqualTo(fingerprints);
    }

    /** Los Angeles was 7:52:58 behind until 1883. */
    @Test
    void aViewsMinutesAreThoseOfUtc() {
        session.execute("UPDATE D.S.T SET PAID = '1850-01-01 00:00:30 +00:00'");
        TableConfig config = config("V", Writers.SNOWFLAKE).sortedBy(List.of("PAID"), "PAID");

        assertThat(new SourceTable(session, define(config)).fingerprints(session.now(), ALL, new Grouping.ByTime(1)))
                .containsOnlyKeys(Minutes.of(LocalDate.of(1850, 1, 1)));
    }

    @Test
    void aDefaultIsWorkedOutInTheUsersZoneOfTheMoment() {
        session.execute("CREATE TABLE D.S.W (ID NUMBER(9,0), PAID TIMESTAMP_LTZ(3))");
        SourceWriter writer = new SourceWriter(session, define("W", Writers.KAFKA), null);
        session.execute(
                "CREATE OR REPLACE TABLE D.S.W (ID NUMBER(9,0), PAID TIMESTAMP_LTZ(3), LOADED TIMESTAMP_NTZ DEFAULT CURRENT_TIMESTAMP())");

        session.execute("ALTER USER SET TIMEZONE = 'Asia/Tokyo'");
        writer.upsert(List.of(Row.of(1L, PAID)));
        session.execute("ALTER USER SET TIMEZONE = 'Pacific/Honolulu'");
        writer.upsert(List.of(Row.of(2L, PAID)));

        String hoursAhead = "ROUND(DATEDIFF(SECOND, SYSDATE(), LOADED) / 3600)";
        assertThat(session.list(
                        "SELECT " + hoursAhead + ", DATE_PART(EPOCH_SECOND, PAID) FROM D.S.W ORDER BY ID",
                        row -> List.of(row.getLong(1), row.getLong(2))))
                .containsExactly(List.of(9L, PAID.getEpochSecond()), List.of(-10L, PAID.getEpochSecond()));
    }

    /** So that no read can profit from the one before it. */
    private <T> T afterATable(T reader) {
        new SourceTable(session, define("T", Writers.SNOWFLAKE))
                .rows(session.now(), ALL)
                .close();
        return reader;
    }

    private String createdOn(String name) {
        return new Catalog(session, SourceName.parse("D.S." + name)).facts().createdOn();
    }

    private Table define(String name, Writers writers) {
        return define(config(name, writers));
    }

    private Table define(TableConfig config) {
        return new Definition(config, new Catalog(session, config.source()).columns())
                .table(2, null, true, Column::targetType);
    }

    private static TableConfig config(String name, Writers writers) {
        return TableConfig.of(
                SourceName.parse("D.S." + name), TargetName.parse("d.t"), writers, List.of("ID"), Map.of());
    }
}
