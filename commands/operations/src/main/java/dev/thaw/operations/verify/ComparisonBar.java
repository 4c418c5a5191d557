package dev.thaw.operations.verify;

import dev.thaw.model.Formats;
import dev.thaw.model.table.Table;
import dev.thaw.reconcile.Comparison;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

/** Says how far a long comparison has come, and how long the rest should take at the rate so far. */
record ComparisonBar(Table table, Clock clock, Instant begun, Consumer<String> lines)
        implements Consumer<Comparison.Progress> {
    @Override
    public void accept(Comparison.Progress progress) {
        lines.accept(table + " " + text(progress, Duration.between(begun, clock.instant())));
    }

    static String text(Comparison.Progress progress, Duration elapsed) {
        long done = progress.rows();
        String left = done == 0
                ? ""
                : ", about "
                        + Formats.duration(
                                elapsed.multipliedBy(progress.total() - done).dividedBy(done)) + " left";
        return Formats.bar(done, progress.total()) + " " + Formats.number(done) + " of about "
                + Formats.count(progress.total(), "row") + " compared" + left + ".";
    }
}
