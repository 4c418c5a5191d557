package dev.thaw.operations;

import java.time.Instant;

/**
 * How long a command waits for the roles.
 *
 * @param outlastsTrouble whether it goes on waiting while a role is down or failing
 */
public record WaitLimit(Instant deadline, boolean outlastsTrouble) {}
