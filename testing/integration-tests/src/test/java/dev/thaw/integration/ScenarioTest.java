package dev.thaw.integration;

import java.nio.file.Path;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a migration of its own in the shared sandbox. */
abstract class ScenarioTest {
    private static final String WORK_IN_CLICKHOUSE = """
            SELECT 'query', round(elapsed), left(query, 200) FROM system.processes;
            SELECT 'merge', round(elapsed), database, table, progress, is_mutation FROM system.merges;
            SELECT 'mutation', database, table, left(command, 200), latest_fail_reason FROM system.mutations WHERE NOT is_done;
            SELECT metric, value FROM system.metrics WHERE metric LIKE 'Background%Task' AND value > 0""";

    @TempDir
    Path directory;

    Scenario it;

    /** A test that runs out of time says what ClickHouse was doing, since the sandbox is gone when its report is read. */
    @RegisterExtension
    final TestExecutionExceptionHandler onTimeout = (test, failure) -> {
        if (failure instanceof TimeoutException) {
            failure.addSuppressed(new AssertionError(it.thaw("sql", "clickhouse", WORK_IN_CLICKHOUSE)));
        }
        throw failure;
    };

    @BeforeEach
    void openScenario() {
        it = new Scenario(directory);
    }

    @AfterEach
    void closeScenario() throws Exception {
        it.close();
    }
}
