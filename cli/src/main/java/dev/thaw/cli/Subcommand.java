package dev.thaw.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.ParentCommand;

/** A command under {@code thaw}. It returns its exit code, or throws a {@link ThawException}. */
abstract class Subcommand implements Callable<Integer> {
    @ParentCommand
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    Thaw thaw;

    @Override
    public abstract Integer call();

    Terminal terminal() {
        return thaw.terminal();
    }
}
