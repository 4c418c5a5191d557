package dev.thaw.sandbox;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.thaw.sandbox.process.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The layout of a sandbox's directory, and the lock that keeps a second sandbox out of it. */
final class SandboxDirectory implements AutoCloseable {
    // Closing any channel on a file drops the whole process's lock on it, so this JVM must not even try twice.
    private static final Set<Path> CLAIMED = ConcurrentHashMap.newKeySet();

    private static final FileAttribute<?> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

    private final Path root;
    private final FileChannel lock;

    private SandboxDirectory(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    static SandboxDirectory claim(Path directory) {
        try {
            Path root = Files.createDirectories(directory).toRealPath();
            synchronized (CLAIMED) {
                if (CLAIMED.contains(root)) {
                    throw inUse(root);
                }
                FileChannel lock = FileChannel.open(root.resolve("lock"), CREATE, WRITE);
                if (lock.tryLock() == null) {
                    lock.close();
                    throw inUse(root);
                }
                CLAIMED.add(root);
                SandboxDirectory claimed = new SandboxDirectory(root, lock);
                // A sandbox that was killed leaves its file behind, and scripts take the file to mean "ready".
                claimed.removeEnvironment();
                return claimed;
            }
        } catch (IOException e) {
            throw unusable(directory, e);
        }
    }

    Path dataOf(Sandbox.Service service) {
        return subdirectory(service.label());
    }

    Path logs() {
        return subdirectory("logs");
    }

    Path keys() {
        return subdirectory("keys");
    }

    Path accessFile() {
        return root.resolve("access.properties");
    }

    void writeEnvironment(Map<String, String> environment) {
        StringBuilder lines = new StringBuilder();
        environment.forEach((name, value) -> lines.append("export " + name + "=" + forShell(value) + "\n"));
        try {
            PrivateFiles.write(root.resolve("env"), lines.toString());
        } catch (IOException e) {
            throw unusable(root, e);
        }
    }

    private static String forShell(String value) {
        return value.matches("[\\w.:/-]+") ? value : "'" + value.replace("'", "'\\''") + "'";
    }

    void removeEnvironment() {
        try {
            Files.deleteIfExists(root.resolve("env"));
        } catch (IOException e) {
            throw unusable(root, e);
        }
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw unusable(root, e);
        } finally {
            CLAIMED.remove(root);
        }
    }

    private Path subdirectory(String name) {
        try {
            return Files.createDirectories(root.resolve(name), OWNER_ONLY);
        } catch (IOException e) {
            throw unusable(root, e);
        }
    }

    private static SandboxException inUse(Path root) {
        return new SandboxException(
                "Another sandbox is running in " + root + ". Stop it, or choose another directory.");
    }

    private static SandboxException unusable(Path root, IOException cause) {
        return new SandboxException(
                "Cannot keep a sandbox in " + root + " (" + cause + "). Choose a directory that you can write to.",
                cause);
    }
}
