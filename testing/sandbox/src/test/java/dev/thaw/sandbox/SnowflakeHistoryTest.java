package dev.thaw.sandbox;

import static dev.thaw.sandbox.SharedSandbox.SANDBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.sandbox.Sandbox.Service;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SnowflakeHistoryTest extends SnowflakeTestCase {
    private String start;

    @BeforeEach
    void createTable() throws SQLException {
        snowflake.run(
                "CREATE TABLE t (k INT, v STRING) CHANGE_TRACKING = TRUE",
                "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        start = snowflake.now();
    }

    @Test
    void showsTheNetChange() throws SQLException {
        snowflake.run(
                "UPDATE t SET v = 'x' WHERE k = 1",
                "DELETE FROM t WHERE k = 2",
                "UPDATE t SET v = 'undone' WHERE k = 3",
                "UPDATE t SET v = 'c' WHERE k = 3",
                "INSERT INTO t VALUES (4, 'd'), (5, 'gone')",
                "DELETE FROM t WHERE k = 5");
        String end = snowflake.now();
        snowflake.run("TRUNCATE TABLE t");

        assertThat(changes(start, end))
                .containsExactly("DELETE|TRUE|1|a", "INSERT|TRUE|1|x", "DELETE|FALSE|2|b", "INSERT|FALSE|4|d");
        assertThat(snowflake.rows("SELECT MIN(v) FROM t AT" + start + " UNION ALL SELECT MIN(v) FROM t AT" + end))
                .containsExactly("a", "c");
    }

    @Test
    void goesByTheTimeOfTheCommit() throws SQLException {
        try (SnowflakeClient slow = snowflake.anotherSession()) {
            slow.run("BEGIN", "INSERT INTO t VALUES (4, 'early')");
            snowflake.run("INSERT INTO t VALUES (5, 'late')");
            String middle = snowflake.now();
            String lastChange = snowflake.one("SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('t')");
            slow.run("COMMIT");

            assertThat(changes(start, middle)).containsExactly("INSERT|FALSE|5|late");
            assertThat(changes(middle, snowflake.now())).containsExactly("INSERT|FALSE|4|early");
            assertThat(snowflake.one("SELECT COUNT(*) FROM t AT" + middle)).isEqualTo("4");
            assertThat(snowflake.one("SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('t') > " + lastChange))
                    .isEqualTo("TRUE");
        }
    }

    @Test
    void readsThePastWithTodaysColumns() throws SQLException {
        snowflake.run(
                "ALTER TABLE t ADD COLUMN added INT DEFAULT 7",
                "ALTER TABLE t DROP COLUMN v",
                "ALTER TABLE t RENAME COLUMN k TO id");
        assertThat(snowflake.one("SELECT * FROM t AT" + start + " WHERE id = 1"))
                .isEqualTo("1|7");
    }

    @Test
    void refusesTimesThatItHasNoHistoryFor() throws SQLException {
        assertThat(snowflake.errorOf("SELECT * FROM t AT(OFFSET => -3600)")).isEqualTo(707);
        assertThat(snowflake.errorOf("SELECT * FROM t AT(TIMESTAMP => DATEADD(minute, 1, CURRENT_TIMESTAMP()))"))
                .isEqualTo(708);

        snowflake.run(
                "ALTER TABLE t SET DATA_RETENTION_TIME_IN_DAYS = 0",
                "ALTER TABLE t SET DATA_RETENTION_TIME_IN_DAYS = 1");
        assertThat(snowflake.errorOf("SELECT * FROM t AT" + start)).isEqualTo(707);

        String beforeReplacing = snowflake.now();
        assertThat(snowflake.errorOf("SELECT * FROM t AT" + beforeReplacing)).isZero();
        snowflake.run("CREATE OR REPLACE TABLE t (k INT)");
        assertThat(snowflake.errorOf("SELECT * FROM t AT" + beforeReplacing)).isEqualTo(707);
    }

    @Test
    void needsChangeTrackingForTheWholeRange() throws SQLException {
        String query = "SELECT * FROM t CHANGES(INFORMATION => DEFAULT) AT" + start;
        snowflake.run("ALTER TABLE t SET CHANGE_TRACKING = FALSE");
        assertThat(snowflake.errorOf(query)).isEqualTo(91930);
        snowflake.run("ALTER TABLE t SET CHANGE_TRACKING = TRUE");
        assertThat(snowflake.errorOf(query)).isEqualTo(91930);
    }

    @Test
    void listsNoChangesOfShapesOrOfRowsThatBreakALaterNotNull() throws SQLException {
        String query = "SELECT k FROM t CHANGES(INFORMATION => DEFAULT) AT";
        snowflake.run("UPDATE t SET v = NULL WHERE k = 1");
        String withNull = snowflake.now();
        snowflake.run("UPDATE t SET v = 'filled' WHERE k = 1", "ALTER TABLE t ALTER COLUMN v SET NOT NULL");

        assertThat(snowflake.errorOf(query + withNull)).isEqualTo(100072);
        assertThat(snowflake.errorOf(query + start)).isZero();

        snowflake.run("ALTER TABLE t ADD COLUMN place GEOMETRY");
        assertThat(snowflake.errorOf(query + start)).isEqualTo(91912);
    }

    @Test
    void keepsWhatWasCommittedAndNothingElseThroughAKill() throws SQLException {
        SnowflakeClient doomed = snowflake.anotherSession();
        doomed.run("BEGIN", "UPDATE t SET v = 'lost'");
        snowflake.run("INSERT INTO t VALUES (4, 'd')");

        SANDBOX.kill(Service.SNOWFLAKE);
        SANDBOX.restart(Service.SNOWFLAKE);

        assertThat(doomed.errorOf("COMMIT")).isEqualTo(390111);
        snowflake = snowflake.anotherSession();
        snowflake.run("INSERT INTO t VALUES (5, 'e')", "DELETE FROM t WHERE k = 1");
        assertThat(changes(start, snowflake.now()))
                .containsExactly("DELETE|FALSE|1|a", "INSERT|FALSE|4|d", "INSERT|FALSE|5|e");
    }

    private List<String> changes(String from, String to) throws SQLException {
        return snowflake.rows("""
                SELECT METADATA$ACTION, METADATA$ISUPDATE, k, v FROM t CHANGES(INFORMATION => DEFAULT) AT%s END%s
                ORDER BY k, METADATA$ACTION""".formatted(from, to));
    }
}
