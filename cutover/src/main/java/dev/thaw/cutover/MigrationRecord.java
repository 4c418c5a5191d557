package dev.thaw.cutover;

import dev.thaw.core.ThawException;
import dev.thaw.core.Words;
import dev.thaw.core.config.Config;
import dev.thaw.core.control.ControlRecord;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.ForwarderProgress;
import dev.thaw.core.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The Markdown record of a table's migration, written beside the config. */
final class MigrationRecord {
    private MigrationRecord() {}

    static Path write(Config config, Evidence evidence, List<String> removed, List<String> left) {
        TableControl control = evidence.control();
        Table table = control.table();
        StringBuilder text = new StringBuilder("# Migration of " + escape(table + " to " + table.target()) + "\n");
        section(
                text,
                "Summary",
                List.of(
                        "Outcome: " + control.phase(),
                        "Set up at " + control.startedAt() + ", ended at " + control.phaseSince() + ", after "
                                + Words.duration(Duration.between(control.startedAt(), control.phaseSince())),
                        "Rows shipped from Snowflake: "
                                + Words.number(evidence.bridge().shippedRows()),
                        "Writes stored in ClickHouse: "
                                + Words.number(evidence.clickhouse()
                                        .map(ClickHouseProgress::rows)
                                        .orElse(0L)),
                        "Writes made straight in Snowflake: "
                                + Words.number(evidence.bridge().foreignWrites().count()),
                        "Records forwarded after the seal: "
                                + Words.number(evidence.forwarder()
                                        .map(ForwarderProgress::records)
                                        .orElse(0L)),
                        "Dead letters left unresolved: " + Words.number(evidence.deadLetters())));
        for (TableControl.Step step : control.history()) {
            ControlRecord.Transition transition = step.transition();
            List<String> lines =
                    new ArrayList<>(List.of("By " + transition.signature().by() + " at "
                            + transition.signature().at()));
            if (transition.forced() != null) {
                lines.add("Forced, with the reason: " + transition.forced());
            }
            lines.addAll(transition.evidence());
            section(text, "To " + transition.to(), lines);
        }
        section(
                text,
                "Dead letters",
                control.resolutions().stream()
                        .map(resolved -> "%s %s by %s at %s"
                                .formatted(
                                        Words.number(resolved.offsets().size()),
                                        resolved.how(),
                                        resolved.signature().by(),
                                        resolved.signature().at()))
                        .toList());
        section(text, "Removed by Thaw", removed);
        section(text, "Left for you", left);
        Path file = config.directory()
                .resolve(Topics.of(config.name(), table.target()).prefix() + ".record.md");
        try {
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw ThawException.unavailable("The migration has ended, but its record cannot be written to " + file
                    + ". Make the directory writable, and run the command again.");
        }
    }

    private static void section(StringBuilder text, String heading, List<String> lines) {
        if (!lines.isEmpty()) {
            text.append("\n## ").append(heading).append("\n\n");
            lines.forEach(line -> text.append("- ").append(escape(line)).append('\n'));
        }
    }

    /** Reasons, names and keys are users' text, and must not turn into markup. */
    private static String escape(String text) {
        return text.replaceAll("\\s+", " ")
                .replaceAll("[\\\\`*\\[\\]<>&~]|(?<![\\p{Alnum}])_|_(?![\\p{Alnum}])", "\\\\$0");
    }
}
