package dev.thaw.operations.cutover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Runs the user's commands round a cutover, in the config's directory, with the tables in {@code THAW_TABLES}. */
final class Hooks {
    private Hooks() {}

    /** Stops at the first that fails, and says which. */
    static Optional<String> run(Context context, List<String> commands, List<Table> tables) {
        String names = tables.stream().map(table -> table.target().toString()).collect(joining(","));
        for (String command : commands) {
            context.say("Running the hook: " + command);
            ProcessBuilder builder = new ProcessBuilder("sh", "-c", command)
                    .directory(context.directory().toFile())
                    .redirectErrorStream(true);
            builder.environment().putAll(context.environment().variables());
            builder.environment().put("THAW_TABLES", names);
            try {
                Process process = builder.start();
                process.getOutputStream().close();
                process.inputReader(UTF_8).lines().forEach(line -> context.say("  " + line));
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
