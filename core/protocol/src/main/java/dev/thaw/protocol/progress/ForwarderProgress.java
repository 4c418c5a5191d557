package dev.thaw.protocol.progress;

import dev.thaw.model.version.Positions;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the forwarder has done. It exists once {@code dual} is sealed.
 *
 * @param marked the revision of the latest cutover whose markers are written
 * @param forwardedTo in {@code dual}: each record before it is either before the seal, or in {@code main}
 */
public record ForwarderProgress(
        long marked,
        Instant sealedAt,
        Positions forwardedTo,
        long records,
        @Nullable Instant lastRecordAt) {
    public ForwarderProgress marking(long revision) {
        return new ForwarderProgress(revision, sealedAt, forwardedTo, records, lastRecordAt);
    }

    public ForwarderProgress forwarding(Positions to, long more, Instant now) {
        return new ForwarderProgress(marked, sealedAt, to, records + more, more > 0 ? now : lastRecordAt);
    }
}
