package dev.thaw.operations.complete;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.reconcile.gate.Evidence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The Markdown record of a table's migration, written beside the config. */
final class MigrationRecord {
    private MigrationRecord() {}

    static void write(Path file, Evidence evidence, List<String> removed, List<String> left) {
        TableControl control = evidence.control();
        Table table = control.table();
        StringBuilder text = new StringBuilder("# Migration of " + escape(table + " to " + table.target()) + "\n");
        Duration took = Duration.between(control.startedAt(), control.phaseSince());
        BridgeProgress bridge = evidence.bridge();
        List<String> summary = List.of(
                "Outcome: " + control.phase(),
                "Set up at " + control.startedAt() + ", ended at " + control.phaseSince() + ", after "
                        + Formats.duration(took),
                "Rows shipped from Snowflake: " + Formats.number(bridge.shippedRows()),
                "Writes stored in ClickHouse: " + Formats.number(evidence.storedRows()),
                "Writes made straight in Snowflake: "
                        + Formats.number(bridge.foreignWrites().count()),
                "Records forwarded after the seal: " + Formats.number(evidence.forwardedRecords()),
                "Dead letters left unresolved: " + Formats.number(evidence.deadLetters()));
        section(text, "Summary", summary);
        for (TableControl.Step step : control.history()) {
            ControlRecord.Transition transition = step.transition();
            List<String> lines = new ArrayList<>(List.of("By " + signed(transition.signature())));
            if (transition.forced() != null) {
                lines.add("Forced, with the reason: " + transition.forced());
            }
            lines.addAll(transition.evidence());
            section(text, "To " + transition.to(), lines);
        }
        section(
                text,
                "Dead letters",
                control.resolutions().stream().map(MigrationRecord::resolution).toList());
        section(text, "Removed by Thaw", removed);
        section(text, "Left for you", left);
        try {
            Files.writeString(file, text);
        } catch (IOException e) {
            throw ThawException.unavailable("The migration has ended, but its record cannot be written to " + file
                    + ". Make the directory writable, and run the command again.");
        }
    }

    private static String resolution(Resolved resolved) {
        return Formats.number(resolved.offsets().size()) + " " + resolved.how() + " by " + signed(resolved.signature());
    }

    private static String signed(ControlRecord.Signature signature) {
        return signature.by() + " at " + signature.at();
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
