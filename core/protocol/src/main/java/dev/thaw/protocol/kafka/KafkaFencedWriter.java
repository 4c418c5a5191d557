package dev.thaw.protocol.kafka;

import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

final class KafkaFencedWriter implements FencedWriter {
    private final KafkaProducer<byte[], byte[]> producer;
    private boolean open;

    KafkaFencedWriter(KafkaProducer<byte[], byte[]> producer) {
        this.producer = producer;
        try {
            producer.initTransactions();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        if (!open) {
            producer.beginTransaction();
            open = true;
        }
        return producer.send(record);
    }

    @Override
    public void commit() {
        producer.commitTransaction();
        open = false;
    }

    @Override
    public void abort() {
        producer.abortTransaction();
        open = false;
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(1));
    }
}
