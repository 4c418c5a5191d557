package dev.thaw.cli;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.role.RoleName;
import dev.thaw.cutover.Context;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Runs roles until stopped. Instances of a role share the tables, and take over from each other.")
final class RunCommand extends Subcommand {
    @Parameters(paramLabel = "ROLE", description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
    private List<RoleName> roles = new ArrayList<>();

    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "Only these tables, by source or target.")
    private List<String> tableNames = new ArrayList<>();

    @Override
    public Integer call() {
        Set<RoleName> names = roles.isEmpty() ? EnumSet.allOf(RoleName.class) : EnumSet.copyOf(roles);
        try (Shutdown shutdown = new Shutdown();
                Context context = thaw.connect();
                Roles running = new Roles(context, names, context.tables(tableNames))) {
            terminal()
                    .err()
                    .println("Running " + names.stream().map(RoleName::toString).collect(joining(", "))
                            + ". See `thaw status`.");
            terminal()
                    .err()
                    .println(
                            names.contains(RoleName.PARITY_MONITOR)
                                    ? "The page is at " + running.address() + ", with /metrics and /health beside it."
                                    : "Metrics are at " + running.address().resolve("metrics")
                                            + ", with /health beside them.");
            shutdown.await();
            terminal().err().println("Stopping.");
        }
        return 0;
    }
}
