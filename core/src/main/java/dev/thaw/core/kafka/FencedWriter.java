package dev.thaw.core.kafka;

import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * Writes in Kafka transactions under one transactional id. Opening one fences whichever instance had the id before,
 * and ends the transaction that it left open.
 *
 * <p>After a failure, close it and start again from what was committed: the outcome is not known.
 */
public final class FencedWriter implements AutoCloseable {
    private final KafkaProducer<byte[], byte[]> producer;
    private boolean open;

    public FencedWriter(KafkaClients kafka, String transactionalId) {
        producer = kafka.producer(transactionalId);
        try {
            producer.initTransactions();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        if (!open) {
            producer.beginTransaction();
            open = true;
        }
        return producer.send(record);
    }

    /** Commits all that was sent, together with the progress that it amounts to. */
    public void commit(ProducerRecord<byte[], byte[]> progress) {
        add(progress);
        commit();
    }

    public void commit() {
        producer.commitTransaction();
        open = false;
    }

    /** Readers never see what was sent since the last commit. */
    public void abort() {
        producer.abortTransaction();
        open = false;
    }

    /** Sends a record whose offset does not matter. If it fails, so does the commit. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void add(ProducerRecord<byte[], byte[]> record) {
        send(record);
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(1));
    }
}
