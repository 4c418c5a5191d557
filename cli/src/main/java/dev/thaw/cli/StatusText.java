package dev.thaw.cli;

import dev.thaw.core.Words;
import dev.thaw.core.control.Phase;
import dev.thaw.core.gate.TableStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A table's status as lines of text. */
final class StatusText {
    private static final int BAR = 30;

    private StatusText() {}

    static List<String> lines(TableStatus table) {
        List<String> lines = new ArrayList<>(List.of(table.source() + " → " + table.target() + ": " + table.phase()));
        TableStatus.Backfill backfill = table.backfill();
        if (backfill != null) {
            lines.add("  Backfill  " + progress(backfill));
        }
        Double lag = table.parityLagSeconds();
        lines.add("  Parity    lag "
                + (lag == null ? "unknown" : Words.duration(Duration.ofMillis(Math.round(lag * 1000)))) + ", "
                + Words.count(table.differentMinutes(), "different minute") + ", "
                + Words.count(table.deadLetters(), "dead letter"));
        if (table.phase() == Phase.BACKFILL || table.phase() == Phase.DUAL_WRITE) {
            lines.add("  Gate      " + (table.gate().open() ? "open" : "closed"));
            table.gate().reasons().forEach(reason -> lines.add("            - " + reason));
        }
        table.notes().forEach(note -> lines.add("  Note      " + note));
        lines.add("  Next      " + table.next());
        return lines;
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
