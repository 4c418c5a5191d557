package dev.thaw.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.Words;
import dev.thaw.core.gate.TableStatus;
import dev.thaw.monitor.view.Headline;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.TableView;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code status --watch} prints for a snapshot. */
final class StatusWatch {
    private static final int STRIP_MINUTES = 60;
    private static final int LONGEST_LINE = 600;
    private static final Map<String, String> SIGNS =
            Map.of("equal", Style.GOOD.on("="), "pending", Style.FAINT.on("·"), "different", Style.BAD.on("X"));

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
        }
        return "\033[H" + lines.stream().map(line -> line + "\033[K\n").collect(joining()) + "\033[J";
    }

    private static List<String> headline(Headline headline) {
        boolean good = headline.state() == Headline.State.OPEN || headline.state() == Headline.State.CALM;
        List<String> lines = new ArrayList<>(List.of(
                good ? Style.GOOD.on("✓ " + headline.title()) : Style.BAD.on("✗ " + headline.title()),
                Style.BOLD.on("Next: ") + safe(headline.next()),
                ""));
        headline.conditions()
                .forEach(condition -> lines.add(
                        condition.met()
                                ? Style.GOOD.on("  ✓ ") + Style.FAINT.on(condition.detail())
                                : Style.BAD.on("  ✗ ") + Style.PLAIN.on(condition.detail())));
        return lines;
    }

    private static List<String> table(TableStatus table) {
        List<String> lines = new ArrayList<>(List.of("", Style.BOLD.on(StatusText.title(table))));
        StatusText.figures(table).forEach(line -> lines.add(safe(line)));
        List<TableStatus.MinuteStatus> minutes = table.minutes();
        if (!minutes.isEmpty()) {
            lines.add("  Minutes   "
                    + minutes.stream()
                            .skip(Math.max(0, minutes.size() - STRIP_MINUTES))
                            .map(minute -> SIGNS.get(minute.verdict()))
                            .collect(joining()));
        }
        table.notes().forEach(note -> lines.add("  Note      " + safe(note)));
        return lines;
    }

    /** One line for each table, with no escape sequence. */
    static List<String> lines(Snapshot snapshot, Instant now) {
        Stream<String> lines = snapshot.stale()
                ? Stream.of(unknown(snapshot))
                : snapshot.tables().stream().map(TableView::status).map(StatusWatch::line);
        return lines.map(line -> now.truncatedTo(ChronoUnit.SECONDS) + " " + safe(line))
                .toList();
    }

    private static String line(TableStatus table) {
        TableStatus.Backfill backfill = table.backfill();
        return table.source() + " " + table.phase()
                + (backfill == null
                        ? ""
                        : " " + Words.number(backfill.rows()) + " of " + Words.count(backfill.total(), "row"))
                + (!table.isBeforeCutover() ? "" : table.gate().open() ? ", gate open" : ", gate closed")
                + ", " + StatusText.parity(table) + ". " + table.next();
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

    private static String safe(String text) {
        return Words.excerpt(text, LONGEST_LINE);
    }
}
