package dev.thaw.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SnowflakeCatalogTest extends SnowflakeTestCase {
    @Test
    void describesATable() throws SQLException {
        snowflake.run("""
                CREATE TRANSIENT TABLE "Odd" (id INTEGER NOT NULL PRIMARY KEY, "é" VARCHAR(3) DEFAULT 'x' COMMENT 'why',
                  at DATETIME(3) DEFAULT CURRENT_TIMESTAMP(), place GEOGRAPHY)
                CLUSTER BY (DATE_TRUNC('month', at)) CHANGE_TRACKING = TRUE DATA_RETENTION_TIME_IN_DAYS = 1 COMMENT = 'c'
                """, "INSERT INTO \"Odd\" (id) VALUES (1)");

        assertThat(snowflake.rows("DESCRIBE TABLE \"Odd\""))
                .containsExactly(
                        "ID|NUMBER(38,0)|COLUMN|N|null|Y|N|null|null|null|null",
                        "é|VARCHAR(3)|COLUMN|Y|'x'|N|N|null|null|why|null",
                        "AT|TIMESTAMP_NTZ(3)|COLUMN|Y|CURRENT_TIMESTAMP()|N|N|null|null|null|null",
                        "PLACE|GEOGRAPHY|COLUMN|Y|null|N|N|null|null|null|null");
        assertThat(snowflake.one("SHOW TABLES LIKE 'o_d' IN SCHEMA " + snowflake.database() + ".PUBLIC"))
                .contains("|Odd|" + snowflake.database() + "|PUBLIC|TRANSIENT|c|LINEAR(DATE_TRUNC('month', at))|1|")
                .contains("|SYSADMIN|1|ON|ON|");
        assertThat(snowflake.one("SELECT table_name, row_count FROM information_schema.tables"))
                .isEqualTo("Odd|1");
        assertThat(snowflake.one("SELECT column_name FROM information_schema.columns WHERE data_type = 'TEXT'"))
                .isEqualTo("é");
        assertThat(snowflake.rows("SHOW SCHEMAS IN DATABASE")).hasSize(2);
        assertThat(snowflake.rows("SHOW DATABASES LIKE '" + snowflake.database() + "'"))
                .hasSize(1);
    }

    @Test
    void keepsTemporaryTablesToTheirSession() throws SQLException {
        snowflake.run("CREATE TABLE t AS SELECT 'shared' x", "CREATE TEMPORARY TABLE t AS SELECT 'own' x");
        try (SnowflakeClient other = snowflake.anotherSession()) {
            assertThat(snowflake.one("SELECT x FROM t")).isEqualTo("own");
            snowflake.run("TRUNCATE TABLE t", "INSERT INTO t VALUES ('new')");
            assertThat(snowflake.one("SELECT x FROM t")).isEqualTo("new");
            assertThat(other.one("SELECT x FROM t")).isEqualTo("shared");
        }
    }

    @Test
    void createsReplacesAndDrops() throws SQLException {
        snowflake.run("CREATE SCHEMA s", "CREATE TABLE t AS SELECT 1 x", "CREATE VIEW v AS SELECT x FROM t");
        assertThat(snowflake.errorOf("CREATE TABLE t (y INT)")).isEqualTo(2002);
        snowflake.run(
                "CREATE TABLE IF NOT EXISTS t (y INT)",
                "CREATE OR REPLACE TABLE t AS SELECT x + 1 x FROM t",
                "USE SCHEMA public");
        assertThat(snowflake.one("SELECT x FROM s.v")).isEqualTo("2");
        snowflake.run("DROP SCHEMA s", "CREATE SCHEMA s", "DROP TABLE IF EXISTS t");
        assertThat(snowflake.errorOf("SELECT * FROM s.t")).isEqualTo(2003);
    }

    @Test
    void recordsPolicies() throws SQLException {
        String references = """
                SELECT POLICY_NAME, POLICY_KIND, REF_COLUMN_NAME FROM TABLE(%s.INFORMATION_SCHEMA.POLICY_REFERENCES(
                  REF_ENTITY_NAME => '"PUBLIC"."T"', REF_ENTITY_DOMAIN => 'TABLE'))""".formatted(snowflake.database());
        snowflake.run(
                "CREATE TABLE t (x STRING)",
                "CREATE MASKING POLICY m AS (v STRING) RETURNS STRING -> '***'",
                "CREATE ROW ACCESS POLICY r AS (v STRING) RETURNS BOOLEAN -> TRUE",
                "ALTER TABLE t MODIFY COLUMN x SET MASKING POLICY m",
                "ALTER TABLE t ADD ROW ACCESS POLICY r ON (x)");
        assertThat(snowflake.rows(references)).containsExactly("M|MASKING_POLICY|X", "R|ROW_ACCESS_POLICY|null");

        snowflake.run("ALTER TABLE t ALTER COLUMN x UNSET MASKING POLICY", "ALTER TABLE t DROP ROW ACCESS POLICY r");
        assertThat(snowflake.rows(references)).isEmpty();
    }

    @Test
    void aRoleHasWhatWasGrantedAndOnlyAnOwnerAltersOrReplaces() throws SQLException {
        String usage = " ON DATABASE " + snowflake.database() + " TO ROLE clerk";
        snowflake.run(
                "CREATE TABLE t (x INT)",
                "CREATE VIEW v AS SELECT x FROM t",
                "GRANT USAGE" + usage,
                "GRANT USAGE ON SCHEMA public TO ROLE clerk",
                "GRANT SELECT ON VIEW v TO ROLE clerk",
                "USE ROLE clerk");
        assertThat(snowflake.errorOf("SELECT * FROM t")).isEqualTo(2003);
        assertThat(snowflake.rows("SHOW TABLES")).isEmpty();
        assertThat(snowflake.errorOf("SELECT * FROM v")).isEqualTo(606);

        snowflake.run(
                "USE ROLE sysadmin",
                "GRANT USAGE ON WAREHOUSE sandbox_wh TO ROLE clerk",
                "GRANT INSERT ON TABLE t TO ROLE clerk",
                "USE ROLE clerk");
        assertThat(snowflake.errorOf("SELECT * FROM v")).isZero();
        for (String denied : List.of(
                "SELECT * FROM t",
                "DELETE FROM t",
                "ALTER TABLE t SET CHANGE_TRACKING = TRUE",
                "DROP TABLE t",
                "CREATE TABLE u (x INT)",
                "GRANT SELECT ON TABLE t TO ROLE clerk")) {
            assertThat(snowflake.errorOf(denied)).as(denied).isEqualTo(3001);
        }

        snowflake.run("USE ROLE sysadmin", "CREATE OR REPLACE TABLE t (x INT)", "USE ROLE clerk");
        assertThat(snowflake.errorOf("INSERT INTO t VALUES (1)")).isEqualTo(2003);

        snowflake.run(
                "USE ROLE sysadmin",
                "GRANT INSERT ON FUTURE TABLES IN SCHEMA public TO ROLE clerk",
                "CREATE OR REPLACE TABLE t (x INT)",
                "USE ROLE clerk");
        assertThat(snowflake.errorOf("INSERT INTO t VALUES (1)")).isZero();
    }
}
