package dev.thaw.core.log;

import java.time.Instant;

/**
 * A moment that the bridge has taken up: the watermark, the place of bridged rows in the order of writes, and the point
 * of comparison.
 *
 * @param backlogEnd the offset after the last backlog record that belongs to it or to an earlier one
 */
public record Checkpoint(long number, Moment moment, long backlogEnd) {
    /** The version of a row bridged at this checkpoint. No write that the checkpoint includes has a later one. */
    public Version version(int partition) {
        return Version.of(positions().at(partition), number, partition);
    }

    public Instant time() {
        return moment.time();
    }

    public Positions positions() {
        return moment.positions();
    }

    public Checkpoint endingAt(long offset) {
        return new Checkpoint(number, moment, offset);
    }
}
