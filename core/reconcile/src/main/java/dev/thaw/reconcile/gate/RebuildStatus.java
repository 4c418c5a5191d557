package dev.thaw.reconcile.gate;

import dev.thaw.model.Formats;
import dev.thaw.protocol.progress.RebuildProgress;
import java.time.Instant;

/**
 * How far a rebuild has come.
 *
 * @param total an estimate
 */
public record RebuildStatus(RebuildProgress.Stage stage, long rows, long total, boolean stopped, String text) {
    public static RebuildStatus of(RebuildProgress rebuild, Instant now) {
        long rows = Math.min(rebuild.rows(), rebuild.total());
        String text = rebuild.stage() == RebuildProgress.Stage.COPYING
                ? Formats.number(rows) + " of about " + Formats.count(rebuild.total(), "row") + " copied."
                : "Catching up, and switching tables.";
        boolean stopped = rebuild.isAbandoned(now);
        return new RebuildStatus(
                rebuild.stage(),
                rows,
                rebuild.total(),
                stopped,
                stopped ? "The rebuild has stopped. Run `thaw rebuild` again." : text);
    }

    public String withBar() {
        return Formats.bar(rows, total) + " " + text;
    }
}
