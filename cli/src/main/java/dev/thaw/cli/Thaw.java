package dev.thaw.cli;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.operations.Context;
import dev.thaw.protocol.Failures;
import dev.thaw.runtime.config.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code thaw} command. */
@Command(
        name = "thaw",
        description = "Moves live tables from Snowflake to ClickHouse over Kafka.",
        footer = "%nExit codes: 0 done or equal, 1 different or refused, 2 wrong usage or config, 3 could not tell.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = Thaw.Release.class,
        subcommands = {
            DemoCommand.class,
            SandboxCommand.class,
            SqlCommand.class,
            PlanCommand.class,
            CheckCommand.class,
            InitCommand.class,
            RunCommand.class,
            ProduceCommand.class,
            StatusCommand.class,
            VerifyCommand.class,
            RepairCommand.class,
            DeadLettersCommand.class,
            HandoverCommand.class,
            RebuildCommand.class,
            CutoverCommand.class,
            RollbackCommand.class,
            EndCommand.Complete.class,
            ReleaseCommand.class,
            EndCommand.Abort.class,
            CleanCommand.class,
            CompareCommand.class,
            BenchCommand.class,
            AdviseCommand.class,
            SupersetCommand.class,
            CompletionCommand.class
        })
public final class Thaw {
    private final Terminal terminal;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The config. Default: thaw.yaml.")
    private Path configFile = Path.of("thaw.yaml");

    @Option(names = "--verbose", scope = ScopeType.INHERIT, description = "Log more, and show stack traces.")
    private boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Thaw(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] arguments) {
        // The Snowflake driver logs here, and not through SLF4J.
        java.util.logging.LogManager.getLogManager().reset();
        if (List.of(arguments).contains("--verbose")) {
            System.setProperty("org.slf4j.simpleLogger.log.dev.thaw", "debug");
        }
        System.exit(run(Terminal.system(), arguments));
    }

    /** Returns the exit code. */
    public static int run(Terminal terminal, String... arguments) {
        Thaw thaw = new Thaw(terminal);
        return new CommandLine(thaw)
                .setOut(terminal.out())
                .setErr(terminal.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Thaw::duration)
                .setExecutionExceptionHandler((failure, command, parsed) -> thaw.report(failure))
                .execute(arguments);
    }

    private static Duration duration(String text) {
        try {
            return Formats.parseDuration(text);
        } catch (IllegalArgumentException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }

    private int report(Exception failure) {
        ThawException explained = Failures.explain(failure);
        printError(explained.getMessage(), failure);
        return explained.kind().exitCode();
    }

    void printError(String message, Exception cause) {
        terminal.err().println(message);
        if (verbose) {
            cause.printStackTrace(terminal.err());
        }
    }

    boolean isVerbose() {
        return verbose;
    }

    Terminal terminal() {
        return terminal;
    }

    Clock clock() {
        return Clock.systemUTC();
    }

    boolean hasConfig() {
        return Files.exists(configFile);
    }

    Config config() {
        return Config.read(configFile, terminal.environment());
    }

    Context connect() {
        return connect(Duration.ZERO);
    }

    Context connect(Duration wait) {
        return Context.open(configFile, terminal.environment(), wait, terminal.err()::println);
    }

    static String release() {
        return String.valueOf(Thaw.class.getPackage().getImplementationVersion());
    }

    static final class Release implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Thaw " + release()};
        }
    }
}
