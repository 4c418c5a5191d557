package dev.thaw.protocol;

import dev.thaw.core.ThawException;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Creates a mirror's dead-letter topic with its first dead letter. */
final class DeadLetterCreator implements FencedWriter {
    private final FencedWriter writer;
    private final Broker kafka;
    private final ProgressStore store;
    private final String deadLetters;
    private final String backlog;
    private boolean exists;

    DeadLetterCreator(FencedWriter writer, Broker kafka, Topics topics, ProgressStore store) {
        this.writer = writer;
        this.kafka = kafka;
        this.store = store;
        this.deadLetters = topics.deadLetter();
        this.backlog = topics.backlog();
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        if (!exists && record.topic().equals(deadLetters)) {
            if (!kafka.exists(deadLetters)) {
                requireNoEarlierLetter();
                kafka.createLike(deadLetters, backlog);
            }
            exists = true;
        }
        return writer.send(record);
    }

    /** A letter's id is its offset, so in a new topic it could get the id of one that is already resolved. */
    private void requireNoEarlierLetter() {
        long letters =
                store.get(ProgressStore.BRIDGE).map(BridgeProgress::deadLetters).orElse(0L)
                        + store.get(ProgressStore.CLICKHOUSE)
                                .map(ClickHouseProgress::deadLetters)
                                .orElse(0L);
        if (letters > 0) {
            throw ThawException.refused("The topic " + deadLetters
                    + " was deleted, with its dead letters. See docs/failures.md for the way on.");
        }
    }

    @Override
    public void commit() {
        writer.commit();
    }

    @Override
    public void abort() {
        writer.abort();
    }

    @Override
    public void close() {
        writer.close();
    }
}
