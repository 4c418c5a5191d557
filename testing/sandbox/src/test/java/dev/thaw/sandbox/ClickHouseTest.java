package dev.thaw.sandbox;

import static dev.thaw.sandbox.SharedSandbox.SANDBOX;
import static dev.thaw.sandbox.SharedSandbox.variable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.clickhouse.client.api.Client;
import dev.thaw.sandbox.Sandbox.Service;
import org.junit.jupiter.api.Test;

class ClickHouseTest {
    @Test
    void keepsRowsAndViewsThroughAKill() {
        try (Client client = client(variable("CLICKHOUSE_PASSWORD"))) {
            client.queryAll("CREATE DATABASE other");
            client.queryAll("CREATE TABLE default.kept (n UInt8) ENGINE = MergeTree ORDER BY n");
            client.queryAll("CREATE MATERIALIZED VIEW other.copy ENGINE = MergeTree ORDER BY n AS SELECT n FROM kept");
            client.queryAll("INSERT INTO kept VALUES (1), (2)");
            client.queryAll("SYSTEM FLUSH LOGS");
        }

        SANDBOX.kill(Service.CLICKHOUSE);
        SANDBOX.restart(Service.CLICKHOUSE);

        try (Client client = client(variable("CLICKHOUSE_PASSWORD"))) {
            client.queryAll("INSERT INTO kept VALUES (3)");
            assertThat(count(client, "default.kept")).isEqualTo(3);
            assertThat(count(client, "other.copy")).isEqualTo(3);
        }
        logsQueries();
    }

    @Test
    void logsQueries() {
        try (Client client = client(variable("CLICKHOUSE_PASSWORD"))) {
            client.queryAll("SELECT 'logged'");
            client.queryAll("SYSTEM FLUSH LOGS");
            assertThat(count(client, "system.query_log WHERE query LIKE 'SELECT ''logged''%'"))
                    .isPositive();
        }
    }

    @Test
    void refusesAWrongPassword() {
        try (Client client = client("wrong")) {
            assertThatThrownBy(() -> client.queryAll("SELECT 1")).hasStackTraceContaining("Authentication failed");
        }
    }

    @Test
    void letsTheLibrarysOwnUserReadNothing() {
        try (Client client = client("default", "")) {
            assertThatThrownBy(() -> client.queryAll("SELECT * FROM file('none', LineAsString)"))
                    .hasStackTraceContaining("Not enough privileges");
        }
    }

    private static long count(Client client, String source) {
        return client.queryAll("SELECT count() FROM " + source).get(0).getLong(1);
    }

    private static Client client(String password) {
        return client(variable("CLICKHOUSE_USER"), password);
    }

    private static Client client(String user, String password) {
        return new Client.Builder()
                .addEndpoint(variable("CLICKHOUSE_URL"))
                .setUsername(user)
                .setPassword(password)
                .build();
    }
}
