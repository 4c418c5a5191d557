package dev.thaw.protocol.progress;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A role's heartbeat for one table.
 *
 * @param workedAt when it last finished a step
 * @param problem why it is waiting
 * @param takesTurns whether it is written only when it changes, and the {@link Standby} of its instance keeps it fresh
 */
public record Health(
        String instance,
        Instant at,
        Instant workedAt,
        boolean stopped,
        @Nullable String problem,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean takesTurns) {
    /** The problem of a role whose process is up and has yet to take the table. Only that process knows, so it is never stored. */
    public static final String STARTING = "Thaw is starting.";

    private static final Duration SILENCE = Duration.ofSeconds(15);

    public Health(String instance, Instant at, Instant workedAt, boolean stopped, @Nullable String problem) {
        this(instance, at, workedAt, stopped, problem, false);
    }

    public boolean isRunning(Instant now) {
        return !stopped && at.plus(SILENCE).isAfter(now);
    }
}
