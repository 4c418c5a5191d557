package dev.thaw.relay.handover;

import dev.thaw.protocol.progress.RelayProgress;

/** Finds the offsets from which the relay has to read, once whatever fed Snowflake until now has stopped. */
public interface Handover {
    String CAME_BACK = "Its earlier reader is at work again. Stop it.";

    /** Returns the progress, either handed over or with what it still waits for. */
    RelayProgress attempt(RelayProgress progress);

    /** Returns the progress of a relay that is reading, which waits again if the earlier reader has come back. */
    default RelayProgress watch(RelayProgress progress) {
        return progress;
    }
}
