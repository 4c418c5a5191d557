package dev.thaw.protocol.progress;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the ClickHouse sink last saw of changes to the target that it did not make itself.
 *
 * @param mark is different after each such change, and after each time that the sink could not rule one out
 * @param cause why the mark last changed
 * @param looks how often the sink has looked
 * @param problem why it cannot look
 */
public record TargetWatch(
        String mark,
        String cause,
        long looks,
        Instant at,
        @Nullable String problem) {}
