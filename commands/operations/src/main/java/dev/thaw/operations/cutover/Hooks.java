package dev.thaw.operations.cutover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.table.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs the user's commands round a cutover, in the config's directory, with the tables in {@code THAW_TABLES}. */
record Hooks(Path directory, Environment environment, Consumer<String> progress) {
    /** Stops at the first that fails, and says which. */
    Optional<String> run(List<String> commands, List<Table> tables) {
        String names = tables.stream().map(table -> table.target().toString()).collect(joining(","));
        for (String command : commands) {
            progress.accept("Running the hook: " + command);
            ProcessBuilder builder = new ProcessBuilder("sh", "-c", command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true);
            builder.environment().putAll(environment.variables());
            builder.environment().put("THAW_TABLES", names);
            try {
                Process process = builder.start();
                process.getOutputStream().close();
                process.inputReader(UTF_8).lines().forEach(line -> progress.accept("  " + line));
                if (process.waitFor() != 0) {
                    return Optional.of("The hook `" + command + "` failed with exit code " + process.exitValue() + ".");
                }
            } catch (IOException e) {
                return Optional.of("The hook `" + command + "` could not be started: " + e.getMessage() + ".");
            } catch (InterruptedException e) {
                throw ThawException.interrupted(e);
            }
        }
        return Optional.empty();
    }
}
