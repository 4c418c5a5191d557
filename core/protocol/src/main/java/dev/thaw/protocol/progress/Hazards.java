package dev.thaw.protocol.progress;

import java.time.Instant;
import java.util.List;

/**
 * What could make the migration lose or miscount rows later, as the monitor last found it.
 *
 * @param found each with its next step
 * @param remarks risks that are allowed
 */
public record Hazards(Instant at, List<String> found, List<String> remarks) {}
