package dev.thaw.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;

class SnowflakeDriverTest extends SnowflakeTestCase {
    @Test
    void refusesAWrongPassword() {
        assertThatThrownBy(() -> SnowflakeClient.connect(Map.of("password", "wrong")))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(390100));
    }

    @Test
    void takesSessionParametersAtLoginAndLater() throws SQLException {
        try (Connection connection = SnowflakeClient.connect(Map.of("TIMEZONE", "UTC", "LOCK_TIMEOUT", "5"))) {
            SnowflakeClient client = new SnowflakeClient(connection, "");
            assertThat(client.one("SELECT TO_TIMESTAMP_LTZ(0)::VARCHAR")).isEqualTo("1970-01-01 00:00:00.000 Z");
            client.run("ALTER SESSION SET TIMEZONE = 'Asia/Tokyo', QUERY_TAG = 'x' USE_CACHED_RESULT = FALSE");
            assertThat(client.one("SELECT TO_TIMESTAMP_LTZ(0)")).isEqualTo("1970-01-01 09:00:00.000 +0900");
            assertThat(connection.isValid(5)).isTrue();
        }
    }

    @Test
    void returnsEveryTypeExactly() throws SQLException {
        snowflake.run("""
                CREATE TABLE t (n NUMBER(38,2), i INT, f DOUBLE, s STRING, b BINARY, yes BOOLEAN, d DATE, t TIME(3),
                  ntz TIMESTAMP, ltz TIMESTAMP_LTZ, tz TIMESTAMP_TZ, v VARIANT, o OBJECT, a ARRAY)""", """
                INSERT INTO t SELECT '-999999999999999999999999999999999999.99', -1, '0.1', 'é', '00ff', TRUE, '9999-12-31',
                  '01:02:03', '9999-12-31 23:59:59.999999999', '1969-12-31 23:59:59.000000001 +00:00',
                  '2024-01-01 00:00:00.5 -03:30', PARSE_JSON('{"a":[1]}'), {}, []""", "INSERT INTO t (n) VALUES (NULL)");
        try (Statement statement = snowflake.connection().createStatement();
                ResultSet row = statement.executeQuery("SELECT * FROM t ORDER BY n")) {
            List<String> types = new ArrayList<>();
            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                types.add(row.getMetaData().getColumnTypeName(i));
            }
            assertThat(String.join(" ", types))
                    .isEqualTo(
                            "NUMBER NUMBER DOUBLE VARCHAR BINARY BOOLEAN DATE TIME TIMESTAMPNTZ TIMESTAMPLTZ TIMESTAMPTZ VARIANT OBJECT ARRAY");

            row.next();
            Calendar utc = Calendar.getInstance(TimeZone.getTimeZone("UTC"));
            assertThat(row.getBigDecimal("N")).isEqualTo(new BigDecimal("-999999999999999999999999999999999999.99"));
            assertThat(row.getObject("I")).isEqualTo(-1L);
            assertThat(row.getDouble("F")).isEqualTo(0.1);
            assertThat(row.getString("S")).isEqualTo("é");
            assertThat(row.getBytes("B")).containsExactly(0, -1);
            assertThat(row.getBoolean("YES")).isTrue();
            assertThat(row.getString("D")).isEqualTo("9999-12-31");
            assertThat(row.getString("T")).isEqualTo("01:02:03");
            assertThat(row.getTimestamp("NTZ", utc).toInstant())
                    .isEqualTo(Instant.parse("9999-12-31T23:59:59.999999999Z"));
            assertThat(row.getTimestamp("LTZ").toInstant()).isEqualTo(Instant.parse("1969-12-31T23:59:59.000000001Z"));
            assertThat(row.getString("TZ")).isEqualTo("2024-01-01 00:00:00.500 -0330");
            assertThat(row.getString("V")).isEqualTo("{\n  \"a\": [\n    1\n  ]\n}");

            row.next();
            for (int i = 1; i <= types.size(); i++) {
                assertThat(row.getObject(i)).isNull();
            }
        }
    }

    @Test
    void sendsALargeResultInOrderedChunks() throws SQLException {
        try (Statement statement = snowflake.connection().createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT SEQ8()::INT n, UUID_STRING() FROM TABLE(GENERATOR(ROWCOUNT => 100000)) ORDER BY n DESC")) {
            long expected = 100_000;
            while (rows.next() && rows.getLong(1) == expected - 1) {
                expected--;
            }
            assertThat(expected).isZero();
        }
        assertThat(snowflake.rows("SELECT 1 WHERE FALSE")).isEmpty();
    }

    @Test
    void bindsABatchAsArraysAndKeepsEmptyTextApartFromNull() throws SQLException {
        snowflake.run("CREATE TEMPORARY TABLE stage (k VARCHAR, v VARCHAR)");
        try (PreparedStatement insert = snowflake.connection().prepareStatement("INSERT INTO stage VALUES (?, ?)")) {
            for (int i = 0; i < 5_000; i++) {
                insert.setString(1, "é😀" + i);
                insert.setString(2, i % 2 == 0 ? null : "");
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).hasSize(5_000).containsOnly(1);
        }
        assertThat(snowflake.one("SELECT MIN(k), COUNT_IF(v = ''), COUNT_IF(v IS NULL) FROM stage"))
                .isEqualTo("é😀0|2500|2500");
    }

    @Test
    void bindsValuesOfOtherTypes() throws SQLException {
        try (PreparedStatement query = snowflake
                .connection()
                .prepareStatement("SELECT ? || ' ' || ? || ' ' || ? || ' ' || DATE_PART(EPOCH_SECOND, ?)")) {
            query.setBigDecimal(1, new BigDecimal("1.5"));
            query.setBoolean(2, true);
            query.setBytes(3, new byte[] {1});
            query.setTimestamp(4, new Timestamp(5_000));
            ResultSet row = query.executeQuery();
            row.next();
            assertThat(row.getString(1)).isEqualTo("1.5 true 01 5");
        }
    }

    @Test
    void cancelsARunningQueryAndGoesOn() throws SQLException {
        try (Statement statement = snowflake.connection().createStatement()) {
            statement.setQueryTimeout(1);
            assertThatThrownBy(() ->
                            statement.executeQuery("SELECT MAX(RANDOM()) FROM TABLE(GENERATOR(ROWCOUNT => 1e13))"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            e -> assertThat(e.getErrorCode()).isEqualTo(604));
        }
        assertThat(snowflake.one("SELECT 1")).isEqualTo("1");
    }

    @Test
    void refusesAStatementOfOverAMegabyte() {
        assertThatThrownBy(() -> snowflake.run("SELECT '" + "x".repeat(1 << 20) + "'"))
                .hasMessageContaining("1 MB");
    }

    @Test
    void logsTheTextOfEachStatement() throws SQLException {
        snowflake.rows("SELECT 'for the log', ?", "bound value");
        assertThat(SharedSandbox.DIRECTORY.resolve("logs/snowflake-statements.jsonl"))
                .content()
                .contains("\"sql\":\"SELECT 'for the log', ?\"")
                .doesNotContain("bound value");
    }
}
