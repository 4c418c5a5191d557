package dev.thaw.cli;

import dev.thaw.core.Words;
import dev.thaw.core.gate.TableStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A table's status as lines of text. */
final class StatusText {
    private static final int BAR = 30;

    private StatusText() {}

    static List<String> lines(TableStatus table) {
        List<String> lines = new ArrayList<>(List.of(title(table)));
        lines.addAll(figures(table));
        if (table.isBeforeCutover()) {
            lines.add("  Gate      " + (table.gate().open() ? "open" : "closed"));
            table.gate().reasons().forEach(reason -> lines.add("            - " + reason));
        }
        table.notes().forEach(note -> lines.add("  Note      " + note));
        lines.add("  Next      " + table.next());
        return lines;
    }

    static String title(TableStatus table) {
        return table.source() + " → " + table.target() + ": " + table.phase();
    }

    static List<String> figures(TableStatus table) {
        TableStatus.Backfill backfill = table.backfill();
        String parity = "  Parity    " + parity(table);
        return backfill == null ? List.of(parity) : List.of("  Backfill  " + progress(backfill), parity);
    }

    static String parity(TableStatus table) {
        Double lag = table.parityLagSeconds();
        return "lag " + (lag == null ? "unknown" : Words.duration(Duration.ofMillis(Math.round(lag * 1000)))) + ", "
                + Words.count(table.differentMinutes(), "different minute") + ", "
                + Words.count(table.deadLetters(), "dead letter");
    }

    static String progress(TableStatus.Backfill backfill) {
        Long left = backfill.secondsLeft();
        return bar(backfill.rows(), backfill.total())
                + (left == null ? "" : ", " + Words.duration(Duration.ofSeconds(left)) + " left");
    }

    static String bar(long done, long total) {
        int filled = total == 0 ? 0 : (int) (BAR * Math.min(done, total) / total);
        return "█".repeat(filled) + "░".repeat(BAR - filled) + " " + Words.number(done) + " of "
                + Words.count(total, "row");
    }
}
