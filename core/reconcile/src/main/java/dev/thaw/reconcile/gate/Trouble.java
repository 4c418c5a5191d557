package dev.thaw.reconcile.gate;

import dev.thaw.protocol.progress.Health;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Something about a table that the operator has to look into.
 *
 * @param summary a few words
 * @param detail what was seen
 * @param next what to do about it
 */
public record Trouble(String summary, String detail, String next) {
    /** It passes by itself. */
    public static final Trouble STARTING =
            new Trouble("Starting", Health.STARTING, "Wait for the roles to take up the table.");

    /** Thaw's messages give the cause, and then the step as an imperative. */
    private static final Pattern STEP =
            Pattern.compile("(?<=[.)] )(Ask|If that is|If those are|Check|Choose|Give|Grant|Move|Protect|Put|Raise"
                    + "|Remove|Restore|Run|See|Set|Start|Undo|Upgrade|Wait)[ :]");

    /** @param otherwise the next step if the message names none */
    static Trouble of(String summary, String message, String otherwise) {
        Matcher step = STEP.matcher(message);
        return step.find()
                ? new Trouble(summary, message.substring(0, step.start()).strip(), message.substring(step.start()))
                : new Trouble(summary, message, otherwise);
    }
}
