package dev.thaw.taxi;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import java.io.PrintWriter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Prints the demo's story. A progress line is redrawn in a terminal, and printed now and then elsewhere. */
public final class Narrator {
    private static final Duration LONGEST_STEP = Duration.ofHours(12);
    private static final String ERASE = "\r\033[K";

    private final PrintWriter out;
    private final boolean interactive;
    private final Clock clock;
    private int chapters;

    public Narrator(PrintWriter out, boolean interactive, Clock clock) {
        this.out = out;
        this.interactive = interactive;
        this.clock = clock;
    }

    public void chapter(String title) {
        String heading = ++chapters + ". " + title;
        out.println("\n" + (interactive ? "\033[1m" + heading + "\033[0m" : heading));
    }

    public void say(String text) {
        out.print(text.indent(3));
        out.flush();
    }

    /** Shows a line until the work is done, and then its last state. */
    void follow(Supplier<String> line, BooleanSupplier done) {
        Duration redraw = Duration.ofMillis(interactive ? 150 : 3_000);
        Instant deadline = clock.instant().plus(LONGEST_STEP);
        String shown = "";
        while (!Waiting.until(redraw, done)) {
            String current = line.get();
            if (clock.instant().isAfter(deadline)) {
                throw ThawException.unavailable("The demo is stuck at: " + current);
            }
            if (interactive) {
                out.print(ERASE + "   " + Formats.excerpt(current, 74));
                out.flush();
            } else if (!current.equals(shown)) {
                say(current);
                shown = current;
            }
        }
        String last = line.get();
        if (!last.equals(shown)) {
            out.print(interactive ? ERASE : "");
            say(last);
        }
    }
}
