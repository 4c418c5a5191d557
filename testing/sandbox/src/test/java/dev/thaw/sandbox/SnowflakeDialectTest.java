package dev.thaw.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class SnowflakeDialectTest {
    private static SnowflakeClient snowflake;

    @BeforeAll
    static void connect() throws SQLException {
        snowflake = SnowflakeClient.inNewDatabase();
    }

    @AfterAll
    static void disconnect() throws SQLException {
        snowflake.close();
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/answers.txt", delimiter = '→', quoteCharacter = '`')
    void answersAsSnowflakeDoes(String query, String rows) throws SQLException {
        assertThat(snowflake.rows(query)).as(query).containsExactly(rows.split(" ; "));
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/errors.txt", delimiter = '→', quoteCharacter = '`')
    void failsWithSnowflakesCode(String statement, int code) {
        assertThat(snowflake.errorOf(statement)).as(statement).isEqualTo(code);
    }
}
