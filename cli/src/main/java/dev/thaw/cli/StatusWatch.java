package dev.thaw.cli;

import static dev.thaw.cli.StatusText.safe;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.Formats;
import dev.thaw.monitor.view.Headline;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.TableView;
import dev.thaw.reconcile.gate.Assessment;
import dev.thaw.reconcile.gate.Check;
import dev.thaw.reconcile.gate.TableReport;
import dev.thaw.reconcile.gate.TableStatus;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code status --watch} prints for a snapshot. */
final class StatusWatch {
    private static final int STRIP_MINUTES = 60;
    private static final Map<String, String> SIGNS = Map.ofEntries(
            entry("equal", Style.GOOD.on("=")),
            entry("pending", Style.FAINT.on("·")),
            entry("different", Style.BAD.on("X")),
            entry("unknown", Style.WARNING.on("?")));

    private enum Style {
        PLAIN("0"),
        BOLD("1"),
        FAINT("2"),
        GOOD("32"),
        BAD("1;31"),
        WARNING("1;33");

        private final String code;

        Style(String code) {
            this.code = code;
        }

        String on(String text) {
            return "\033[" + code + "m" + safe(text) + "\033[0m";
        }
    }

    private StatusWatch() {}

    /** Draws over the frame before, so that the terminal does not flicker. */
    static String screen(Snapshot snapshot, Instant now) {
        List<String> lines = new ArrayList<>(List.of(
                Style.FAINT.on(snapshot.name() + " at " + now.truncatedTo(ChronoUnit.SECONDS) + ". Ctrl-C ends this."),
                ""));
        Headline headline = snapshot.headline();
        if (headline == null || snapshot.stale()) {
            lines.add(Style.WARNING.on("? " + unknown(snapshot)));
        } else {
            lines.addAll(headline(headline));
            snapshot.tables().forEach(view -> lines.addAll(table(view.status())));
            headline.remarks().forEach(remark -> lines.addAll(List.of("", Style.FAINT.on(remark))));
        }
        return "\033[H" + lines.stream().map(line -> line + "\033[K\n").collect(joining()) + "\033[J";
    }

    private static List<String> headline(Headline headline) {
        String title = switch (headline.state()) {
            case OPEN, CALM -> Style.GOOD.on("✓ " + headline.title());
            case WAITING -> Style.BOLD.on("… " + headline.title());
            case TROUBLED -> Style.BAD.on("✗ " + headline.title());
            case UNKNOWN -> Style.WARNING.on("? " + headline.title());
        };
        List<String> lines = new ArrayList<>(List.of(title + "  " + safe(headline.summary())));
        for (Headline.Shared shared : headline.troubles()) {
            int others = shared.targets().size() - 1;
            String tables =
                    shared.targets().get(0) + (others == 0 ? "" : " and " + Formats.count(others, "other table"));
            lines.add(Style.BOLD.on(tables + ": ") + safe(shared.trouble().detail()));
            lines.add(Style.BOLD.on("  Next: ") + safe(shared.trouble().next()));
        }
        if (headline.troubles().isEmpty()) {
            lines.add(Style.BOLD.on("Next: ") + safe(headline.next()));
        }
        return lines;
    }

    private static List<String> table(TableReport table) {
        Assessment assessment = table.assessment();
        Style style = switch (assessment.state()) {
            case READY, HEALTHY -> Style.GOOD;
            case WAITING, ENDED -> Style.PLAIN;
            case TROUBLED -> Style.BAD;
            case UNKNOWN -> Style.WARNING;
        };
        List<String> lines = new ArrayList<>(
                List.of("", Style.BOLD.on(StatusText.title(table)) + "  " + style.on(assessment.summary())));
        StatusText.figures(table).forEach(line -> lines.add(safe(line)));
        if (table instanceof TableStatus status) {
            List<TableStatus.MinuteStatus> minutes = status.details().minutes();
            if (!minutes.isEmpty()) {
                lines.add("  Minutes   "
                        + minutes.stream()
                                .skip(Math.max(0, minutes.size() - STRIP_MINUTES))
                                .map(minute -> SIGNS.get(minute.verdict()))
                                .collect(joining()));
            }
            status.details().notes().forEach(note -> lines.add("  Note      " + safe(note)));
            if (status.isBeforeCutover()) {
                assessment.checks().forEach(check -> lines.add(check(check)));
            }
        }
        return lines;
    }

    private static String check(Check check) {
        return switch (check.mark()) {
            case MET -> Style.GOOD.on("  ✓ ") + Style.FAINT.on(check.detail());
            case WAITING -> Style.PLAIN.on("  … " + check.detail());
            case FAILED -> Style.BAD.on("  ✗ ") + Style.PLAIN.on(check.detail());
            case UNKNOWN -> Style.WARNING.on("  ? ") + Style.PLAIN.on(check.detail());
        };
    }

    /** One line for each table, with no escape sequence. */
    static List<String> lines(Snapshot snapshot, Instant now) {
        Stream<String> lines = snapshot.stale()
                ? Stream.of(unknown(snapshot))
                : snapshot.tables().stream().map(TableView::status).map(StatusWatch::line);
        return lines.map(line -> now.truncatedTo(ChronoUnit.SECONDS) + " " + safe(line))
                .toList();
    }

    private static String line(TableReport table) {
        Assessment assessment = table.assessment();
        String figures = table instanceof TableStatus status && status.error() == null ? figures(status) : "";
        return table.source() + " " + StatusText.phase(table) + figures + ". "
                + (assessment.troubles().isEmpty()
                        ? assessment.next()
                        : assessment.troubles().stream()
                                .map(trouble -> trouble.detail() + " " + trouble.next())
                                .collect(joining(" ")));
    }

    private static String figures(TableStatus table) {
        TableStatus.Backfill backfill = table.work().backfill();
        return (backfill == null || backfill.total() + backfill.rows() == 0 ? "" : " " + backfill.count())
                + (!table.isBeforeCutover() ? "" : table.gate().open() ? ", gate open" : ", gate closed")
                + ", " + StatusText.parity(table);
    }

    /** The shape of {@code status --json}. */
    static Map<String, Object> json(Snapshot snapshot) {
        return snapshot.stale()
                ? Map.of("error", unknown(snapshot))
                : Map.of(
                        "tables",
                        snapshot.tables().stream().map(TableView::status).toList());
    }

    private static String unknown(Snapshot snapshot) {
        return "Gate unknown, so treat it as closed. " + requireNonNullElse(snapshot.problem(), "Waiting for Kafka.");
    }
}
