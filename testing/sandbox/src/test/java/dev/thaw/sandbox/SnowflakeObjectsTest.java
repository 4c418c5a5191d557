package dev.thaw.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** Views, dynamic tables and the rarer types. Where a test says so, the expected value is one that Snowflake's manual prints. */
class SnowflakeObjectsTest extends SnowflakeTestCase {
    @Test
    void ddlMovesLastDdlAndNeitherTheCreationTimeNorTheChangeToken() throws SQLException {
        snowflake.run(
                "CREATE TABLE t (a INT, b INT)", "CREATE VIEW v AS SELECT a FROM t", "INSERT INTO t VALUES (1, 2)");
        String altered =
                "SELECT LAST_DDL > CREATED FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'PUBLIC' ORDER BY TABLE_NAME";
        String token = snowflake.one("SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('t')");
        assertThat(snowflake.rows(altered)).containsExactly("FALSE", "FALSE");

        snowflake.run(
                "ALTER TABLE t DROP COLUMN b",
                "ALTER TABLE t ADD COLUMN b INT",
                "CREATE OR ALTER VIEW v AS SELECT b FROM t");

        assertThat(snowflake.rows(altered)).containsExactly("TRUE", "TRUE");
        assertThat(snowflake.one("SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('t')")).isEqualTo(token);
    }

    @Test
    void printsShapesAsTheManualDoes() throws SQLException {
        snowflake.run(
                "CREATE TABLE places (id INTEGER, g GEOGRAPHY)",
                "INSERT INTO places VALUES (1, 'POINT(-122.35 37.55)'), (2, 'LINESTRING(-124.20 42.00, -120.01 41.99)')");

        assertThat(snowflake.rows("SELECT HEX_ENCODE(ST_ASEWKB(g)) FROM places ORDER BY id"))
                .containsExactly(
                        "0101000020E61000006666666666965EC06666666666C64240",
                        "0102000020E610000002000000CDCCCCCCCC0C5FC00000000000004540713D0AD7A3005EC01F85EB51B8FE4440");
        assertThat(snowflake.one("SELECT HEX_ENCODE(ST_ASEWKB(TO_GEOMETRY('SRID=0;LINESTRING(0.75 0.75, -10 20)')))"))
                .isEqualTo(
                        "01020000200000000002000000000000000000E83F000000000000E83F00000000000024C00000000000003440");
        assertThat(snowflake.errorOf("SELECT TO_GEOGRAPHY('POINT(181 0)')")).isNotZero();
    }

    @Test
    void listsWhatAViewReadsAsTheManualDoesAndOnlyToTheOwnerOfASecureOne() throws SQLException {
        snowflake.run(
                "CREATE TABLE b (n INT)",
                "CREATE TABLE c (n INT)",
                "CREATE SECURE VIEW e AS SELECT b.* FROM b, c WHERE b.n = c.n",
                "CREATE VIEW f AS SELECT e.* FROM e, c WHERE e.n = c.n");
        String references =
                "SELECT referenced_object_name, referenced_object_type FROM TABLE(GET_OBJECT_REFERENCES(DATABASE_NAME => '"
                        + snowflake.database() + "', SCHEMA_NAME => 'public', OBJECT_NAME => 'f'))";

        assertThat(snowflake.rows(references)).containsExactly("B|TABLE", "C|TABLE", "E|VIEW");
        snowflake.run("GRANT ROLE sysadmin TO ROLE analyst", "USE ROLE analyst");
        assertThat(snowflake.errorOf(references)).isEqualTo(3001);
    }

    @Test
    void readsAViewInThePastAndListsTheChangesOfASimpleOneAlone() throws SQLException {
        snowflake.run(
                "CREATE TABLE t (n INT)",
                "INSERT INTO t VALUES (1), (2)",
                "CREATE VIEW odd AS SELECT n FROM t WHERE n % 2 = 1",
                "CREATE VIEW total AS SELECT SUM(n) AS n FROM t");
        String untracked = snowflake.now();
        snowflake.run("ALTER VIEW odd SET CHANGE_TRACKING = TRUE");
        String start = snowflake.now();
        snowflake.run("UPDATE t SET n = n + 2");
        String changes = "SELECT METADATA$ACTION, n FROM odd CHANGES(INFORMATION => DEFAULT) AT";

        assertThat(snowflake.one("SELECT n FROM total AT" + start)).isEqualTo("3");
        assertThat(snowflake.rows(changes + start + " ORDER BY 1")).containsExactly("DELETE|1", "INSERT|3");
        assertThat(snowflake.errorOf(changes + untracked)).isEqualTo(91930);
        assertThat(snowflake.errorOf("ALTER VIEW total SET CHANGE_TRACKING = TRUE"))
                .isNotZero();
    }

    @Test
    void aSwapTakesEachTablesHistoryAlong() throws SQLException {
        snowflake.run(
                "CREATE TABLE a (id INT IDENTITY(10, 5), n INT)",
                "INSERT INTO a (n) VALUES (1), (2)",
                "CREATE TABLE b (id INT, n INT)");
        String before = snowflake.now();

        snowflake.run("ALTER TABLE a SWAP WITH b");

        assertThat(snowflake.rows("SELECT id FROM b AT" + before + " ORDER BY id"))
                .containsExactly("10", "15");
        assertThat(snowflake.rows("SELECT id FROM a")).isEmpty();
    }

    @Test
    void aDynamicTableChangesOnlyByARefresh() throws SQLException {
        snowflake.run(
                "CREATE TABLE t (n INT)",
                "CREATE DYNAMIC TABLE d TARGET_LAG = '1 hour' WAREHOUSE = w AS SELECT COUNT(*) AS n FROM t",
                "INSERT INTO t VALUES (7)");

        assertThat(snowflake.errorOf("DELETE FROM d")).isNotZero();
        assertThat(snowflake.one("SELECT n FROM d")).isEqualTo("0");
        snowflake.run("ALTER DYNAMIC TABLE d REFRESH");
        assertThat(snowflake.one("SELECT n FROM d")).isEqualTo("1");
    }

    @Test
    void theGraphOfDynamicTablesListsAViewAndNotWhatThatReads() throws SQLException {
        snowflake.run(
                "CREATE TABLE t (n INT)",
                "CREATE VIEW v AS SELECT n FROM t",
                "CREATE DYNAMIC TABLE d TARGET_LAG = '1 hour' WAREHOUSE = w AS SELECT n FROM v");

        assertThat(snowflake.rows("""
                SELECT f.value:kind::VARCHAR, f.value:name::VARCHAR
                FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_GRAPH_HISTORY()) g, LATERAL FLATTEN(INPUT => g.inputs) f
                WHERE g.database_name = CURRENT_DATABASE()""")).containsExactly("VIEW|" + snowflake.database() + ".PUBLIC.V");
    }

    @Test
    void aStructuredValueOrAVectorNeedsACastThatFitsItsShape() throws SQLException {
        snowflake.run("CREATE TABLE t (o OBJECT(str VARCHAR(9) NOT NULL, num NUMBER))");

        assertThat(snowflake.one("DESCRIBE TABLE t"))
                .startsWith("O|OBJECT(str VARCHAR(9) NOT NULL, num NUMBER(38,0))|");
        assertThat(snowflake.errorOf("INSERT INTO t SELECT {'str': 'test', 'num': 1}"))
                .isEqualTo(2023);
        assertThat(snowflake.errorOf("SELECT {'str': 'test'}::OBJECT(str VARCHAR, num NUMBER)"))
                .isNotZero();
        assertThat(snowflake.errorOf("SELECT [1, 2]::VECTOR(FLOAT, 3)")).isNotZero();
        assertThat(snowflake.errorOf("SELECT TO_JSON([1]::ARRAY(NUMBER))")).isNotZero();
        assertThat(snowflake.one(
                        "SELECT ARRAY_TO_STRING(TRANSFORM([1, 2]::VECTOR(INT, 2)::ARRAY, x -> x::INT * 2), '-')"))
                .isEqualTo("2-4");
    }
}
