package dev.thaw.protocol;

import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.Topics;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Among many tables, a mirror gets its dead-letter topic only with its first dead letter. Most never have one. */
final class DeadLetterCreator implements FencedWriter {
    private final FencedWriter writer;
    private final Broker kafka;
    private final String deadLetters;
    private final String backlog;
    private boolean exists;

    DeadLetterCreator(FencedWriter writer, Broker kafka, Topics topics) {
        this.writer = writer;
        this.kafka = kafka;
        this.deadLetters = topics.deadLetter();
        this.backlog = topics.backlog();
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        if (!exists && record.topic().equals(deadLetters)) {
            if (!kafka.exists(deadLetters)) {
                kafka.createLike(deadLetters, backlog);
            }
            exists = true;
        }
        return writer.send(record);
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
