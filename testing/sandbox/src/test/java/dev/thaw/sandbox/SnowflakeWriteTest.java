package dev.thaw.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SnowflakeWriteTest extends SnowflakeTestCase {
    private static final String MERGE = """
            MERGE INTO t USING (SELECT column1 k, column2 v, column3::BOOLEAN deleted FROM VALUES %s) s ON t.k = s.k
            WHEN MATCHED AND s.deleted THEN DELETE
            WHEN MATCHED THEN UPDATE SET v = s.v
            WHEN NOT MATCHED AND NOT s.deleted THEN INSERT (k, v) VALUES (s.k, s.v)""";

    @BeforeEach
    void createTable() throws SQLException {
        snowflake.run(
                "CREATE TABLE t (k INT NOT NULL PRIMARY KEY, v VARCHAR(3) DEFAULT 'new')",
                "INSERT INTO t VALUES (1, 'a'), (2, DEFAULT)");
    }

    @Test
    void mergesByClause() throws SQLException {
        assertThat(snowflake.one(
                        MERGE.formatted("(1, 'x', 'true'), (2, 'y', 'false'), (3, 'z', 'false'), (4, '', 'true')")))
                .isEqualTo("3");
        assertThat(snowflake.rows("SELECT * FROM t ORDER BY k")).containsExactly("2|y", "3|z");
    }

    @Test
    void insertsEveryUnmatchedDuplicateButFailsOnDuplicateMatches() throws SQLException {
        assertThat(snowflake.one(MERGE.formatted("(3, 'x', 'false'), (3, 'y', 'false')")))
                .isEqualTo("2");
        assertThat(snowflake.errorOf(MERGE.formatted("(1, 'x', 'false'), (1, 'y', 'false')")))
                .isEqualTo(100090);
        assertThat(snowflake.rows("SELECT * FROM t ORDER BY k, v")).containsExactly("1|a", "2|new", "3|x", "3|y");
    }

    @Test
    void countsUpdatedAndDeletedRows() throws SQLException {
        assertThat(snowflake.one("UPDATE t SET v = ? WHERE k = ?", "b", "9")).isEqualTo("0");
        assertThat(snowflake.one("UPDATE t SET k = k + 10, v = k WHERE k = ?", "1"))
                .isEqualTo("1");
        assertThat(snowflake.one("UPDATE t SET v = column2 FROM VALUES (2, 'c'), (2, 'c') WHERE k = column1"))
                .isEqualTo("1");
        assertThat(snowflake.rows("SELECT * FROM t ORDER BY k")).containsExactly("2|c", "11|1");
        assertThat(snowflake.one("INSERT INTO t SELECT 2, 'd' WHERE NOT EXISTS (SELECT 1 FROM t WHERE k = 2)"))
                .isEqualTo("0");
        assertThat(snowflake.one("DELETE FROM t WHERE k IN (SELECT MAX(k) FROM t)"))
                .isEqualTo("1");
    }

    @Test
    void enforcesLengthsAndNotNullButNoKeys() throws SQLException {
        assertThat(snowflake.errorOf("INSERT INTO t VALUES (3, 'ok'), (4, 'long')"))
                .isEqualTo(100078);
        assertThat(snowflake.errorOf("UPDATE t SET k = NULL")).isEqualTo(100072);
        snowflake.run("INSERT INTO t VALUES (1, 'ééé')");
        assertThat(snowflake.rows("SELECT * FROM t ORDER BY k, v")).containsExactly("1|a", "1|ééé", "2|new");
    }

    @Test
    void takesNoTextForAVariant() throws SQLException {
        snowflake.run("CREATE TABLE documents (v VARIANT)");
        assertThat(snowflake.errorOf("INSERT INTO documents VALUES ('{}')")).isEqualTo(2023);
        assertThat(snowflake.one("INSERT INTO documents SELECT PARSE_JSON(column1) FROM VALUES (?)", "{}"))
                .isEqualTo("1");
    }
}
