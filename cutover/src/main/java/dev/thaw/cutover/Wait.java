package dev.thaw.cutover;

import java.time.Duration;
import java.time.Instant;

/**
 * How long a command waits for the roles.
 *
 * @param outlastsTrouble whether it goes on waiting while a role is down or failing
 */
public record Wait(Instant deadline, boolean outlastsTrouble) {

    /** As long as the user asked for, whatever happens meanwhile. */
    public static Wait upTo(Duration limit) {
        return new Wait(Instant.now().plus(limit), true);
    }

    /** Ends early once a role has been in trouble for a while, so that one broken table holds no other up for long. */
    public static Wait whileWorking(Duration limit) {
        return new Wait(Instant.now().plus(limit), false);
    }
}
