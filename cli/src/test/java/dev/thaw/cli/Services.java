package dev.thaw.cli;

import dev.thaw.core.config.Environment;
import dev.thaw.sandbox.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** The sandbox that the tests share. It starts on first use, and stops with the JVM. */
final class Services {
    private static Environment environment;

    private Services() {}

    static synchronized Environment environment() {
        if (environment == null) {
            try {
                Path directory = Path.of("target", "sandbox").toAbsolutePath();
                Utils.delete(directory.toFile());
                Sandbox sandbox = Sandbox.start(directory);
                Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
                environment = new Environment(sandbox.environment());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return environment;
    }
}
