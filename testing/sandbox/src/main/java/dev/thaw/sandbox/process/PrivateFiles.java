package dev.thaw.sandbox.process;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Files that only their owner can read, and that nobody sees half written. */
public final class PrivateFiles {
    private PrivateFiles() {}

    public static void write(Path file, String text) throws IOException {
        // A temporary file is born with mode 0600.
        Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".draft", null);
        Files.writeString(draft, text, WRITE, DSYNC);
        Files.move(draft, file, ATOMIC_MOVE);
    }
}
