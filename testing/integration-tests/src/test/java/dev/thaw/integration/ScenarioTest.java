package dev.thaw.integration;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a migration of its own in the shared sandbox. */
abstract class ScenarioTest {
    @TempDir
    Path directory;

    Scenario it;

    @BeforeEach
    void openScenario() {
        it = new Scenario(directory);
    }

    @AfterEach
    void closeScenario() throws Exception {
        it.close();
    }
}
