package dev.thaw.snowflake;

import dev.thaw.core.config.Environment;
import dev.thaw.sandbox.LoneSnowflake;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Gives a class of tests a stand-in of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StandInTest {
    private LoneSnowflake standIn;
    Environment environment;

    @BeforeAll
    void start(@TempDir Path directory) throws IOException {
        URI address;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = URI.create("http://127.0.0.1:" + free.getLocalPort());
        }
        standIn = new LoneSnowflake(directory, address, "thaw", "secret");
        environment = new Environment(Map.of(
                "SNOWFLAKE_URL",
                address.toString(),
                "SNOWFLAKE_USER",
                "thaw",
                "SNOWFLAKE_PASSWORD",
                "secret",
                "SNOWFLAKE_WAREHOUSE",
                "SANDBOX_WH"));
    }

    @AfterAll
    void stop() {
        standIn.close();
    }
}
