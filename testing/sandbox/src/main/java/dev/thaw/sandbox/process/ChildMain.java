package dev.thaw.sandbox.process;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.file.PathUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The child's half of {@link ChildJvm}: reads the settings, starts the service, says so, and runs until standard input
 * ends. The operating system ends it when the parent dies, so no way of killing the parent leaves a child behind.
 */
public final class ChildMain {
    static final String READY = "ready";
    static final Duration STOP_TIMEOUT = Duration.ofSeconds(15);

    private static final Logger LOG = LoggerFactory.getLogger(ChildMain.class);

    /** Starts a service and returns, once it answers requests, the way to stop it. */
    @FunctionalInterface
    public interface Starter {
        AutoCloseable start(ServiceSettings settings) throws Exception;
    }

    private ChildMain() {}

    public static void run(Starter starter) {
        PrintStream parent = System.out;
        System.setOut(System.err);
        try {
            serve(starter, ServiceSettings.readFrom(System.in), parent);
        } catch (Exception | LinkageError e) {
            LOG.error("The service failed", e);
        }
        exit(1);
    }

    static Path temporaryFiles(Path data) {
        return data.resolve("tmp");
    }

    static FileChannel openLock(Path data) throws IOException {
        return FileChannel.open(data.resolve("process.lock"), CREATE, WRITE);
    }

    private static void serve(Starter starter, ServiceSettings settings, PrintStream parent) throws Exception {
        CompletableFuture<Void> dismissed = CompletableFuture.runAsync(ChildMain::awaitEndOfInput, daemon -> {
            Thread thread = new Thread(daemon, "parent-watch");
            thread.setDaemon(true);
            thread.start();
        });
        try (FileChannel lock = openLock(settings.data())) {
            lock.lock();
            clearTemporaryFiles(settings.data());
            AutoCloseable service = starter.start(settings);
            parent.println(READY);
            parent.flush();
            dismissed.join();
            service.close();
            // The lock has to last as long as the process holds its port and files.
            exit(0);
        }
    }

    /** Native libraries are unpacked there on every start. */
    private static void clearTemporaryFiles(Path data) throws IOException {
        PathUtils.cleanDirectory(Files.createDirectories(temporaryFiles(data)));
    }

    /** The JVM's own ways out run the destructors of native libraries, which crash or hang under a live engine. */
    private static void exit(int status) {
        NativeLibrary.getInstance(Platform.C_LIBRARY_NAME).getFunction("_exit").invokeVoid(new Object[] {status});
    }

    private static void awaitEndOfInput() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            LOG.warn("Lost the parent process", e);
        }
        // Covers a service that hangs while it starts or stops.
        CompletableFuture.delayedExecutor(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS, Runnable::run)
                .execute(() -> exit(1));
    }
}
