package dev.thaw.cli;

import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Prints the demo's story. A progress line is redrawn in a terminal, and printed now and then elsewhere. */
final class Narrator {
    private static final Duration PATIENCE = Duration.ofHours(12);
    private static final String ERASE = "\r\033[K";

    private final Terminal terminal;
    private int chapters;

    Narrator(Terminal terminal) {
        this.terminal = terminal;
    }

    void chapter(String title) {
        String heading = ++chapters + ". " + title;
        terminal.out().println("\n" + (terminal.interactive() ? "\033[1m" + heading + "\033[0m" : heading));
    }

    void say(String text) {
        terminal.out().print(text.indent(3));
        terminal.out().flush();
    }

    /** Shows a line until the work is done, and then its last state. */
    void follow(Supplier<String> line, BooleanSupplier done) {
        Duration redraw = Duration.ofMillis(terminal.interactive() ? 150 : 3_000);
        Instant deadline = Instant.now().plus(PATIENCE);
        String shown = "";
        while (!Waiting.until(redraw, done)) {
            String current = line.get();
            if (Instant.now().isAfter(deadline)) {
                throw ThawException.unavailable("The demo is stuck at: " + current);
            }
            if (terminal.interactive()) {
                terminal.out().print(ERASE + "   " + Words.excerpt(current, 74));
                terminal.out().flush();
            } else if (!current.equals(shown)) {
                say(current);
                shown = current;
            }
        }
        String last = line.get();
        if (!last.equals(shown)) {
            terminal.out().print(terminal.interactive() ? ERASE : "");
            say(last);
        }
    }
}
