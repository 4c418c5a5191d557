package dev.thaw.sandbox;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** One sandbox for all test classes, since starting it is most of what a test costs. */
final class SharedSandbox {
    static final Path DIRECTORY = temporaryDirectory();
    static final Sandbox SANDBOX = Sandbox.start(DIRECTORY);

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(SharedSandbox::remove));
    }

    private SharedSandbox() {}

    static String variable(String name) {
        return SANDBOX.environment().get(name);
    }

    private static Path temporaryDirectory() {
        try {
            return Files.createTempDirectory("thaw-sandbox");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void remove() {
        SANDBOX.close();
        try {
            Utils.delete(DIRECTORY.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
