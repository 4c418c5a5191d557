package dev.thaw.relay;

import dev.thaw.protocol.progress.RelayProgress;

/** Where the relay's records and its progress go, in one transaction. */
interface RelayOutput {
    /** The topic of the live log for the next batch. Call it between transactions. */
    String route();

    void send(BatchConverter.Batch batch);

    void commit(RelayProgress progress);
}
