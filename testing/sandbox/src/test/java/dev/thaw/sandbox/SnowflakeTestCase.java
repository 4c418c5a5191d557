package dev.thaw.sandbox;

import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a session in a database of its own. */
abstract class SnowflakeTestCase {
    SnowflakeClient snowflake;

    @BeforeEach
    void connect() throws SQLException {
        snowflake = SnowflakeClient.inNewDatabase();
    }

    @AfterEach
    void disconnect() throws SQLException {
        snowflake.close();
    }
}
