package dev.thaw.protocol.log;

import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.ProgressStore;
import org.apache.kafka.common.IsolationLevel;

/** Asks where a table's live log ends. */
public record LiveLogEnd(Broker kafka, Topics topics, int partitions, ProgressStore store) {
    /** Where {@code dual} ends now, sealed or not. */
    public Positions ofDual() {
        return new Positions(kafka.ends(topics.dual(), partitions, IsolationLevel.READ_COMMITTED));
    }

    /** Where the live log ends now. Records that wait to be forwarded are not in it yet. */
    public Positions now() {
        // In this order, so that an end in dual is never one past a seal.
        Positions dual = ofDual();
        if (!isSealed()) {
            return dual;
        }
        return new Positions(kafka.ends(topics.main(), partitions, IsolationLevel.READ_COMMITTED).stream()
                .map(offset -> Positions.MAIN + offset)
                .toList());
    }

    public boolean isSealed() {
        return store.getSettled(ProgressStore.FORWARDER).isPresent();
    }
}
