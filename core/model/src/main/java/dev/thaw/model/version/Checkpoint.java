package dev.thaw.model.version;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;

/**
 * A source offset that the bridge has shipped up to, or is shipping up to. It is the bridge's watermark, it gives bridged
 * rows their place in the order of writes, and it is where the warehouses are compared.
 *
 * @param backlogEnd the offset after the last backlog record that belongs to it or to an earlier one
 */
public record Checkpoint(
        long number, @JsonProperty("moment") SourceOffset offset, long backlogEnd) {
    /** The version of a row bridged at this checkpoint. No write that the checkpoint includes has a later one. */
    public Version version(int partition) {
        return Version.of(positions().at(partition), number, partition);
    }

    /** The version of all rows of a snapshot. It is below each partition's, so that no key's partition has to be worked out. */
    public Version snapshotVersion() {
        return Version.of(0, number, 0);
    }

    public Instant time() {
        return offset.time();
    }

    public Positions positions() {
        return offset.positions();
    }

    /** For a table that has not changed up to that time. */
    public Checkpoint standingUntil(Instant later) {
        return new Checkpoint(number, offset.standingUntil(later), backlogEnd);
    }

    public Checkpoint endingAt(long end) {
        return new Checkpoint(number, offset, end);
    }
}
