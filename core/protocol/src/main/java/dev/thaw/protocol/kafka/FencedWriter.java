package dev.thaw.protocol.kafka;

import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * Writes in Kafka transactions under one transactional id. The first record after a commit begins the next transaction.
 *
 * <p>After a failure the outcome is not known. Close the writer, and start again from what was committed.
 */
public interface FencedWriter extends AutoCloseable {
    Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record);

    /** Sends a record whose offset does not matter. If it fails, so does the commit. */
    @SuppressWarnings("FutureReturnValueIgnored")
    default void add(ProducerRecord<byte[], byte[]> record) {
        send(record);
    }

    void commit();

    /** Commits all that was sent, together with the progress that it amounts to. */
    default void commit(ProducerRecord<byte[], byte[]> progress) {
        add(progress);
        commit();
    }

    /** Readers never see what was sent since the last commit. */
    void abort();

    @Override
    void close();
}
