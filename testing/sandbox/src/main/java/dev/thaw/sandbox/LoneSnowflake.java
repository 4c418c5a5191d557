package dev.thaw.sandbox;

import dev.thaw.sandbox.process.ChildJvm;
import dev.thaw.sandbox.process.ServiceSettings;
import dev.thaw.sandbox.snowflake.wire.SnowflakeServer;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/** The Snowflake stand-in alone, at an address of the caller's choice, for where the other services are real. */
public final class LoneSnowflake implements AutoCloseable {
    private final SandboxDirectory directory;
    private final ChildJvm child;

    /** Returns when it is ready. */
    public LoneSnowflake(Path root, URI address, String user, String password) {
        directory = SandboxDirectory.claim(root);
        Path data = directory.dataOf(Sandbox.Service.SNOWFLAKE);
        ServiceSettings settings = new ServiceSettings(
                data,
                directory.logs(),
                address.getPort(),
                user,
                password,
                Map.of(SnowflakeServer.HOST, address.getHost()));
        child = new ChildJvm("snowflake", SnowflakeServer.class, SnowflakeServer.JVM_OPTIONS, settings);
        try {
            ChildJvm.awaitRelease(data);
            child.launch();
            child.awaitReady();
        } catch (RuntimeException e) {
            directory.close();
            throw e;
        }
    }

    @Override
    public void close() {
        try (directory) {
            child.askToStop();
            child.awaitExit();
        }
    }
}
