package dev.thaw.cli;

import dev.thaw.cutover.Wait;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How long a command waits for the roles to catch up. */
final class Patience {
    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "How long to wait for the roles to catch up. Default: 5m, unless one is down or failing.")
    private @Nullable Duration wait;

    Wait start() {
        return wait == null ? Wait.whileWorking(Duration.ofMinutes(5)) : Wait.upTo(wait);
    }
}
