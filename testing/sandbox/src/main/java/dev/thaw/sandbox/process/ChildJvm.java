package dev.thaw.sandbox.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.sandbox.SandboxException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A service in a JVM of its own, on this JVM's class path. Its main method calls {@link ChildMain#run}. */
public final class ChildJvm {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(3);

    // Ctrl-C reaches the whole process group. The children ignore it, so the parent can stop their clients first.
    private static final List<String> IGNORING_INTERRUPTS = List.of("/bin/sh", "-c", "trap '' INT; exec \"$@\"", "sh");

    private static final List<String> COMMON_OPTIONS = List.of(
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "-Djava.net.preferIPv4Stack=true",
            "-Dfile.encoding=UTF-8",
            "-Duser.timezone=UTC",
            "-Dorg.slf4j.simpleLogger.logFile=System.err",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSX");

    private final String name;
    private final Class<?> main;
    private final List<String> options;
    private final ServiceSettings settings;
    private volatile @Nullable Process process;

    public ChildJvm(String name, Class<?> main, List<String> options, ServiceSettings settings) {
        this.name = name;
        this.main = main;
        this.options = options;
        this.settings = settings;
    }

    /** Waits for the child of a killed sandbox, which needs a moment to notice, to let go of its data and port. */
    public static void awaitRelease(Path data) {
        try (FileChannel lock = ChildMain.openLock(data)) {
            lock.lock();
        } catch (IOException e) {
            throw new SandboxException("Cannot lock " + data + " (" + e + "). Choose a directory on a local disk.", e);
        }
    }

    public void launch() {
        List<String> command = new ArrayList<>(IGNORING_INTERRUPTS);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(COMMON_OPTIONS);
        command.add("-XX:ErrorFile=" + settings.logs().resolve(name + "-crash.log"));
        command.add("-Djava.io.tmpdir=" + ChildMain.temporaryFiles(settings.data()));
        command.addAll(options);
        command.add(main.getName());
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(Redirect.appendTo(log().toFile()));
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().put("TZ", "UTC");
        try {
            Process started = builder.start();
            process = started;
            settings.writeTo(started.getOutputStream());
        } catch (IOException e) {
            throw new SandboxException("Cannot start Java for " + name + " (" + e + "). See " + log() + ".", e);
        }
    }

    public void awaitReady() {
        BufferedReader output = process().inputReader(UTF_8);
        FutureTask<Boolean> ready = new FutureTask<>(() -> output.lines().anyMatch(ChildMain.READY::equals));
        new Thread(ready, name + "-start").start();
        try {
            if (!ready.get(START_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                throw new SandboxException("The sandbox's " + name + " ended while starting. See " + log() + ".");
            }
        } catch (ExecutionException | TimeoutException e) {
            kill();
            throw new SandboxException("The sandbox's " + name + " did not become ready. See " + log() + ".", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SandboxException("Interrupted while " + name + " was starting. Start the sandbox again.", e);
        }
    }

    public long pid() {
        return process().pid();
    }

    public void kill() {
        process().destroyForcibly().onExit().join();
    }

    public void askToStop() {
        try {
            process().getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void awaitExit() {
        process()
                .onExit()
                .completeOnTimeout(process(), ChildMain.STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
        kill();
    }

    private Process process() {
        return Objects.requireNonNull(process, "not launched");
    }

    private Path log() {
        return settings.logs().resolve(name + ".log");
    }
}
