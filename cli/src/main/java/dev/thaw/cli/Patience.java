package dev.thaw.cli;

import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Option;

/** How long a command waits for the roles to catch up. */
final class Patience {
    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "How long to wait for the roles to catch up. Default: 5m.")
    private Duration wait = Duration.ofMinutes(5);

    Instant deadline() {
        return Instant.now().plus(wait);
    }
}
