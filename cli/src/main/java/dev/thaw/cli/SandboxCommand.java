package dev.thaw.cli;

import dev.thaw.core.ThawException;
import dev.thaw.sandbox.Sandbox;
import dev.thaw.sandbox.SandboxException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sandbox",
        description = "Runs Kafka, ClickHouse and stand-ins for Snowflake and the registry on loopback, until stopped.")
final class SandboxCommand extends Subcommand {
    @Option(
            names = "--dir",
            required = true,
            paramLabel = "DIR",
            description = "Holds the data, the logs and the env file.")
    private Path directory = Path.of("");

    @Override
    public Integer call() {
        try (Shutdown shutdown = new Shutdown();
                Sandbox sandbox = start(directory)) {
            terminal()
                    .out()
                    .println("The sandbox is ready, with Kafka at "
                            + sandbox.environment().get("KAFKA_BOOTSTRAP_SERVERS") + ". In another shell, run: source "
                            + directory.toAbsolutePath().resolve("env"));
            shutdown.await();
        }
        return 0;
    }

    static Sandbox start(Path directory) {
        try {
            return Sandbox.start(directory);
        } catch (SandboxException e) {
            throw new ThawException(ThawException.Kind.UNAVAILABLE, String.valueOf(e.getMessage()), e);
        }
    }
}
