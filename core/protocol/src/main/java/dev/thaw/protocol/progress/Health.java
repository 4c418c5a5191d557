package dev.thaw.protocol.progress;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a role is doing on one table.
 *
 * @param workedAt when it last finished a step
 * @param problem why it is waiting
 * @param hasHeartbeat whether the {@link Heartbeat} of its instance keeps it fresh. If not, it counts for a few seconds
 */
public record Health(
        String instance,
        Instant at,
        Instant workedAt,
        boolean stopped,
        @Nullable String problem,

        @JsonProperty("takesTurns") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean hasHeartbeat) {
    /** The problem of a role whose process is up and has yet to take the table. Only that process knows, so it is never stored. */
    public static final String STARTING = "Thaw is starting.";

    private static final Duration SILENCE = Duration.ofSeconds(15);

    public Health(String instance, Instant at, Instant workedAt, boolean stopped, @Nullable String problem) {
        this(instance, at, workedAt, stopped, problem, false);
    }

    /** Its own problem comes first. */
    public Health orProblem(@Nullable String other) {
        return problem == null ? new Health(instance, at, workedAt, stopped, other, hasHeartbeat) : this;
    }

    public boolean isRunning(Instant now) {
        return !stopped && at.plus(SILENCE).isAfter(now);
    }
}
