package dev.thaw.sandbox.snowflake.storage;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** The DuckDB database under the stand-in. */
public final class Engine {
    /** A second database, in memory, for temporary tables. */
    static final String SCRATCH = "scratch";

    private final DuckDBConnection root;

    public Engine(Path file) throws SQLException {
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        // The other services need memory too. What does not fit spills to a directory beside the file.
        settings.setProperty("memory_limit", memory / 2 + "B");
        settings.setProperty("checkpoint_threshold", "128MB");
        settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        root = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:" + file, settings);
        JavaFunctions.register(root);
        try (EngineConnection connection = connect()) {
            connection.execute("ATTACH ':memory:' AS " + SCRATCH);
        }
    }

    public EngineConnection connect() {
        try {
            EngineConnection connection = new EngineConnection(root.duplicate());
            // With less than a batch, DuckDB would stand still while the last one is encoded.
            connection.execute("SET streaming_buffer_size = '32MB'");
            return connection;
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }
}
