package dev.thaw.cli;

import dev.thaw.core.Words;
import dev.thaw.core.gate.Assessment;
import dev.thaw.core.gate.Check;
import dev.thaw.core.gate.Gate;
import dev.thaw.core.gate.TableReport;
import dev.thaw.core.gate.TableStatus;
import dev.thaw.core.gate.Trouble;
import dev.thaw.monitor.view.Headline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The tables' status as lines of text. */
final class StatusText {
    private static final int BAR = 30;
    private static final int LONGEST_LINE = 2_000;

    private StatusText() {}

    /** With several tables, the headline comes last, where it stays on the screen. */
    static List<String> lines(List<? extends TableReport> tables) {
        List<String> lines = new ArrayList<>();
        for (TableReport table : tables) {
            lines.addAll(lines(table));
            if (tables.size() > 1) {
                lines.add("");
            }
        }
        Headline headline = Headline.of(tables);
        headline.remarks().forEach(remark -> lines.add("Note: " + remark));
        if (tables.size() > 1) {
            lines.addAll(List.of(headline.title() + ". " + headline.summary(), "Next: " + headline.next()));
        }
        return lines.stream().map(StatusText::safe).toList();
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
            status.notes().forEach(note -> lines.add("  Note      " + note));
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
        return table instanceof TableStatus status ? status.phase().toString() : "UNKNOWN";
    }

    static List<String> figures(TableReport table) {
        if (!(table instanceof TableStatus status) || status.error() != null) {
            return List.of();
        }
        TableStatus.Backfill backfill = status.backfill();
        String parity = "  Parity    " + parity(status);
        return backfill == null ? List.of(parity) : List.of("  Backfill  " + progress(backfill), parity);
    }

    /** A count of no different minutes is given only where the evidence can vouch for it. */
    static String parity(TableStatus table) {
        Double lag = table.parityLagSeconds();
        boolean known = table.differentMinutes() > 0
                || table.assessment().checks().stream()
                        .anyMatch(check -> check.name() == Gate.Name.EQUAL && check.mark() == Check.Mark.MET);
        return "lag " + (lag == null ? "unknown" : Words.duration(Duration.ofMillis(Math.round(lag * 1000)))) + ", "
                + (known ? Words.count(table.differentMinutes(), "different minute") : "differences unknown") + ", "
                + Words.count(table.deadLetters(), "dead letter");
    }

    static String progress(TableStatus.Backfill backfill) {
        return backfill.total() == 0 ? backfill.toString() : blocks(backfill.rows(), backfill.total()) + " " + backfill;
    }

    static String bar(long done, long total) {
        return blocks(done, total) + " " + Words.number(done) + " of " + Words.count(total, "row");
    }

    private static String blocks(long done, long total) {
        int filled = total == 0 ? 0 : (int) (BAR * Math.min(done, total) / total);
        return "█".repeat(filled) + "░".repeat(BAR - filled);
    }

    /** Keys and values are the users' text, which a terminal must not obey. */
    static String safe(String text) {
        return Words.excerpt(text, LONGEST_LINE);
    }
}
