package dev.thaw.operations;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.queries.compare.Report;
import dev.thaw.queries.compare.ReportText;
import dev.thaw.queries.compare.Suite;
import dev.thaw.queries.compare.SuiteRunner;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The suites of {@code gate.suites}, which must pass before a table leaves Snowflake. They run once, however many tables ask. */
public final class Suites {
    private static final int SHOWN = 10;

    private final Context context;
    private final String command;
    private @Nullable List<String> evidence;
    private @Nullable ThawException refusal;

    public Suites(Context context, String command) {
        this.context = context;
        this.command = command;
    }

    /** Returns a line of evidence for each, or refuses the command. */
    public List<String> pass() {
        if (refusal != null) {
            throw refusal;
        } else if (evidence == null) {
            evidence = context.config().gateSettings().suites().stream()
                    .map(context.configFile()::resolveSibling)
                    .map(this::pass)
                    .toList();
        }
        return evidence;
    }

    private String pass(Path file) {
        Suite suite = new Suite(file, context.environment());
        try (SuiteRunner runner = new SuiteRunner(suite, context.environment(), context.name() + ":" + command)) {
            Report report = runner.compare(context.progress());
            if (!report.passed()) {
                refusal = ThawException.refused(
                        "`" + command + "` is refused by the suite " + file + ". " + report.summary()
                                + " `thaw compare` gives the whole report."
                                + ReportText.inBrief(report).stream()
                                        .limit(SHOWN)
                                        .map(line -> "\n  - " + line)
                                        .collect(joining()));
                throw refusal;
            }
            return "The suite " + file.getFileName() + " was run. " + report.summary();
        }
    }
}
