package dev.thaw.sandbox;

import static dev.thaw.sandbox.SharedSandbox.DIRECTORY;
import static dev.thaw.sandbox.SharedSandbox.SANDBOX;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.thaw.sandbox.Sandbox.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxTest {
    /** Runs a sandbox in a process that a test can kill. */
    public static void main(String[] args) throws IOException {
        try (Sandbox sandbox = Sandbox.start(Path.of(args[0]))) {
            System.out.println("started");
            System.in.read();
        } catch (SandboxException e) {
            System.out.println(e.getMessage());
        }
    }

    @Test
    void writesItsEnvironmentForItsOwnerOnly() throws IOException {
        Path env = DIRECTORY.resolve("env");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(env)))
                .isEqualTo("rw-------");
        assertThat(Files.readAllLines(env))
                .hasSize(12)
                .contains("export SNOWFLAKE_URL=" + SharedSandbox.variable("SNOWFLAKE_URL"));
        for (Service service : SANDBOX.services()) {
            assertThat(ProcessHandle.of(SANDBOX.pid(service))
                            .orElseThrow()
                            .info()
                            .commandLine()
                            .orElseThrow())
                    .doesNotContain(
                            SharedSandbox.variable("SNOWFLAKE_PASSWORD"),
                            SharedSandbox.variable("CLICKHOUSE_PASSWORD"));
        }
    }

    @Test
    void refusesADirectoryThatIsInUse() throws IOException {
        assertThatThrownBy(() -> Sandbox.start(DIRECTORY)).hasMessageContaining("Another sandbox is running");
        assertThat(firstLine(owner(DIRECTORY).start())).contains("Another sandbox is running");
        assertThat(DIRECTORY.resolve("env")).exists();
    }

    @Test
    void saysInOneLineThatNpmIsMissing(@TempDir Path directory) throws IOException {
        ProcessBuilder owner = owner(directory.resolve("sandbox"));
        owner.environment().put("XDG_CACHE_HOME", directory.toString());
        owner.environment().put("PATH", directory.toString());
        assertThat(firstLine(owner.start())).contains("needs npm", "Install Node.js");
    }

    @Test
    void leavesNothingRunningWhenItsOwnerIsKilled(@TempDir Path directory) throws IOException {
        Process owner = owner(directory).start();
        assertThat(firstLine(owner)).isEqualTo("started");
        List<ProcessHandle> services = owner.children().toList();
        assertThat(services).hasSameSizeAs(SANDBOX.services());

        owner.destroyForcibly();

        // An ended process that nobody has reaped yet counts as alive, but has no command.
        await().until(() ->
                services.stream().allMatch(service -> service.info().command().isEmpty()));
    }

    private static ProcessBuilder owner(Path directory) {
        return new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                SandboxTest.class.getName(),
                directory.toString());
    }

    private static String firstLine(Process process) throws IOException {
        return process.inputReader(UTF_8).readLine();
    }
}
