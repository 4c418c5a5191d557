package dev.thaw.cli;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.Formats;
import dev.thaw.model.table.Writers;
import dev.thaw.monitor.view.Headline;
import dev.thaw.reconcile.gate.Assessment;
import dev.thaw.reconcile.gate.Check;
import dev.thaw.reconcile.gate.Differences;
import dev.thaw.reconcile.gate.Gate;
import dev.thaw.reconcile.gate.TableReport;
import dev.thaw.reconcile.gate.TableStatus;
import dev.thaw.reconcile.gate.Trouble;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The tables' status as lines of text. */
final class StatusText {

    private static final int LONGEST_LINE = 2_000;

    /** More tables than this are summed up, since nobody reads them all. */
    private static final int LONGEST_LIST = 32;

    private static final int SHOWN_IN_FULL = 5;
    private static final int NAMED = 3;

    private StatusText() {}

    /** With several tables, the headline comes last, where it stays on the screen. */
    static List<String> lines(List<? extends TableReport> tables) {
        List<String> lines = new ArrayList<>();
        if (tables.size() > LONGEST_LIST) {
            lines.addAll(overview(tables));
        } else {
            for (TableReport table : tables) {
                lines.addAll(lines(table));
                if (tables.size() > 1) {
                    lines.add("");
                }
            }
        }
        Headline headline = Headline.of(tables);
        headline.remarks().forEach(remark -> lines.add("Note: " + remark));
        if (tables.size() > 1) {
            lines.addAll(List.of(headline.title() + ". " + headline.summary(), "Next: " + headline.next()));
        }
        return lines.stream().map(StatusText::safe).toList();
    }

    /** The tables that are worst off in full, and then how many are in each state. */
    private static List<String> overview(List<? extends TableReport> tables) {
        List<? extends TableReport> worstFirst = tables.stream()
                .sorted(Comparator.comparing(table -> table.assessment().state()))
                .toList();
        List<String> lines = new ArrayList<>();
        worstFirst.stream()
                .filter(table -> table.assessment().state().compareTo(Assessment.State.READY) < 0)
                .limit(SHOWN_IN_FULL)
                .forEach(table -> {
                    lines.addAll(lines(table));
                    lines.add("");
                });
        Map<String, List<String>> byState = new LinkedHashMap<>();
        worstFirst.forEach(table -> byState.computeIfAbsent(
                        table.assessment().summary().replaceAll("\\d[\\d,.]*", "N"), state -> new ArrayList<>())
                .add(table.target()));
        byState.forEach((state, targets) -> lines.add(String.format(
                Locale.ROOT,
                "%5d  %s: %s%s",
                targets.size(),
                state,
                targets.stream().limit(NAMED).collect(joining(", ")),
                targets.size() > NAMED ? ", …" : "")));
        lines.addAll(List.of("For any table in full, pass --table.", ""));
        return lines;
    }

    private static List<String> lines(TableReport table) {
        Assessment assessment = table.assessment();
        List<String> lines = new ArrayList<>(List.of(title(table)));
        lines.addAll(figures(table));
        if (table instanceof TableStatus status && status.error() == null) {
            if (status.isBeforeCutover()) {
                lines.add("  Gate      " + (status.gate().open() ? "open" : "closed"));
                assessment.checks().stream()
                        .filter(check -> check.mark() == Check.Mark.WAITING || check.mark() == Check.Mark.UNKNOWN)
                        .forEach(check -> lines.add("            - " + check.detail()));
            }
            status.details().notes().forEach(note -> lines.add("  Note      " + note));
        }
        for (Trouble trouble : assessment.troubles()) {
            lines.addAll(List.of("  Trouble   " + trouble.detail(), "  Next      " + trouble.next()));
        }
        if (assessment.troubles().isEmpty()) {
            lines.add("  Next      " + assessment.next());
        }
        return lines;
    }

    static String title(TableReport table) {
        return table.source() + " → " + table.target() + ": " + phase(table);
    }

    static String phase(TableReport table) {
        return table instanceof TableStatus status
                ? status.phase().label(status.mirrored() ? Writers.SNOWFLAKE : Writers.KAFKA)
                : "UNKNOWN";
    }

    static List<String> figures(TableReport table) {
        if (!(table instanceof TableStatus status) || status.error() != null) {
            return List.of();
        }
        List<String> lines = new ArrayList<>();
        Optional.ofNullable(status.work().backfill())
                .ifPresent(backfill -> lines.add("  Backfill  " + backfill.withBar()));
        Optional.ofNullable(status.work().rebuild())
                .ifPresent(rebuild -> lines.add("  Rebuild   " + rebuild.withBar()));
        Optional.ofNullable(status.work().relay()).ifPresent(relay -> lines.add("  Relay     " + relay.text()));
        lines.add("  Parity    " + parity(status));
        return lines;
    }

    /** A count of no different minutes is given only where the evidence can vouch for it. */
    static String parity(TableStatus table) {
        Double lag = table.parity().parityLagSeconds();
        boolean known = table.parity().differentMinutes() > 0
                || table.assessment().checks().stream()
                        .anyMatch(check -> check.name() == Gate.Name.EQUAL && check.mark() == Check.Mark.MET);
        Differences differences = new Differences(
                table.parity().differentMinutes(),
                table.parity().differentRows(),
                table.details().differences());
        return "lag " + (lag == null ? "unknown" : Formats.duration(Duration.ofMillis(Math.round(lag * 1000)))) + ", "
                + (known ? differences.extent() : "differences unknown") + ", "
                + Formats.count(table.counts().deadLetters(), "dead letter");
    }

    /** Keys and values are the users' text, which a terminal must not obey. */
    static String safe(String text) {
        return Formats.excerpt(text, LONGEST_LINE);
    }
}
